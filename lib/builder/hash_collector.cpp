#include "builder/hash_collector.hpp"

#include <algorithm>

#include "base/bits.hpp"
#include "hash/mix.hpp"

namespace bloomline::detail {
namespace {

constexpr std::size_t kMinSetCapacity = 8;

// An entry takes 8 bytes in the log and 12 in the set that replaces it. So 7 entries for every 6
// distinct hashes peak just below kMaxBytesPerKey.
constexpr std::size_t get_max_log_entries(std::size_t distinct_count) {
  return distinct_count + distinct_count / 6;
}

HashSpan drop_front(const HashSpan& hashes, std::size_t count) {
  return {offset_bytes(hashes.data, count * sizeof(std::uint64_t)), hashes.count - count};
}

}  // namespace

HashCollector::~HashCollector() {
  if (sketch_ != nullptr) make_allocator(memory_).delete_object(sketch_);
}

bool HashCollector::add(const HashSpan& hashes, std::uint64_t max_count) {
  HashSpan pending{hashes.data, hashes.count};
  if (sketch_ == nullptr && set_capacity_ == 0) reset_set(kMinSetCapacity);
  while (sketch_ == nullptr) {
    pending = drop_front(pending, insert_into_set(pending));
    if (pending.count == 0) return set_.get_entry_count() <= max_count;
    // The set is full, and the first pending hash is new.
    if (set_.get_entry_count() >= max_count) return false;
    if (set_capacity_ < kMaxExactCount) {
      double_set();
    } else {
      start_sketch();
    }
  }

  sketch_->add_hashes(pending.data, pending.count);
  if (estimate_count() > max_count) return false;
  while (pending.count != 0) {
    if (set_capacity_ != 0) {
      pending = drop_front(pending, insert_into_set(pending));
      if (pending.count != 0) move_set_to_log();
    } else {
      pending = drop_front(pending, append_to_log(pending));
      if (pending.count != 0) move_log_to_set();
    }
  }
  return true;
}

void HashCollector::reset_set(std::size_t capacity) {
  set_ = {};
  set_ = HashSet(capacity, memory_);
  set_capacity_ = capacity;
  // Each table has its own order. With a shared one, a merge would insert hashes sorted by bucket,
  // which forms one long cluster and takes quadratic time.
  set_salt_ = mix64(combine_hashes(reinterpret_cast<std::uintptr_t>(this), capacity));
}

std::size_t HashCollector::insert_into_set(const HashSpan& hashes) {
  const auto get_position = [salt = set_salt_](std::uint64_t hash) {
    return mix_fibonacci(hash ^ salt);
  };
  return visit_with_prefetch(
      hashes, [&](std::uint64_t hash) { set_.prefetch(get_position(hash)); },
      [&](std::size_t, std::uint64_t hash) {
        if (set_.get_entry_count() == set_capacity_) return set_.contains(hash, get_position(hash));
        set_.insert(hash, get_position(hash));
        return true;
      });
}

// The hashes move through the stack, so that the two tables are never allocated together.
[[gnu::noinline]] void HashCollector::double_set() {
  std::array<std::uint64_t, kMaxExactCount / 2> hashes;
  std::size_t count = 0;
  set_.for_each_span([&](const HashSpan& span) {
    std::memcpy(&hashes[count], span.data, span.count * sizeof(std::uint64_t));
    count += span.count;
  });
  reset_set(2 * count);
  insert_into_set({hashes.data(), count});
}

void HashCollector::start_sketch() {
  sketch_ = make_allocator(memory_).new_object<HyperLogLog>(seed_);
  set_.for_each_span([&](const HashSpan& span) { sketch_->add_hashes(span.data, span.count); });
}

std::size_t HashCollector::append_to_log(const HashSpan& hashes) {
  // The exact count guarantees progress, however low the estimate is.
  const std::size_t max_entry_count =
      get_max_log_entries(std::max<std::size_t>(estimate_count(), last_exact_count_));
  const std::size_t count = std::min(hashes.count, max_entry_count - log_.get_entry_count());
  log_.append({hashes.data, count}, max_entry_count);
  return count;
}

void HashCollector::move_set_to_log() {
  last_exact_count_ = set_.get_entry_count();
  set_.for_each_span([&](const HashSpan& span) { append_to_log(span); });
  set_ = {};
  set_capacity_ = 0;
}

void HashCollector::move_log_to_set() {
  reset_set(log_.get_entry_count());
  log_.for_each_span([&](const HashSpan& span) { insert_into_set(span); });
  log_.clear();
}

void HashCollector::for_each_span(HashVisitor visit) const {
  set_.for_each_span(visit);
  log_.for_each_span(visit);
}

std::uint64_t HashCollector::estimate_count() const noexcept {
  if (sketch_ == nullptr) return set_.get_entry_count();
  return std::max<std::uint64_t>(sketch_->estimate_count(), kMaxExactCount + 1);
}

std::size_t HashCollector::get_entry_count() const noexcept {
  return set_.get_entry_count() + log_.get_entry_count();
}

std::size_t HashCollector::get_memory_bytes() const noexcept {
  return sizeof(HashCollector) + set_.get_memory_bytes() + log_.get_memory_bytes() +
         (sketch_ != nullptr ? sizeof(HyperLogLog) : 0);
}

}  // namespace bloomline::detail
