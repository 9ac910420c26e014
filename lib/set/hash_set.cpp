#include "set/hash_set.hpp"

#include <utility>

#include "base/memory.hpp"
#include "base/stack_array.hpp"

namespace bloomline::detail {

HashSet::HashSet(std::size_t min_capacity, std::pmr::memory_resource* memory)
    : memory_(memory), bucket_count_(ceil_div(min_capacity, kMaxMeanLoad)) {
  assert(min_capacity != 0);
  buckets_ = reinterpret_cast<Bucket*>(allocate_zeros(get_memory_bytes(), memory));
}

HashSet::~HashSet() {
  if (buckets_ != nullptr) free_bytes(buckets_, get_memory_bytes(), memory_);
}

void HashSet::swap(HashSet& other) noexcept {
  std::swap(memory_, other.memory_);
  std::swap(buckets_, other.buckets_);
  std::swap(bucket_count_, other.bucket_count_);
  std::swap(entry_count_, other.entry_count_);
}

// Copying whole buckets and advancing by the used slots needs no branch for each slot.
void HashSet::for_each_span(HashVisitor visit, std::size_t max_span_size) const {
  assert(max_span_size >= kSlotsPerBucket);
  const std::span hashes(BLOOMLINE_STACK_ARRAY(std::uint64_t, max_span_size), max_span_size);
  std::size_t count = 0;
  for (const Bucket& bucket : std::span(buckets_, bucket_count_)) {
    if (count + kSlotsPerBucket > hashes.size()) visit({hashes.data(), std::exchange(count, 0)});
    std::memcpy(&hashes[count], bucket.slots.data(), sizeof bucket.slots);
    count += bucket.get_used_count();
  }
  if (count != 0) visit({hashes.data(), count});
}

}  // namespace bloomline::detail
