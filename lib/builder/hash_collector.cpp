#include "builder/hash_collector.hpp"

#include <numeric>
#include <utility>

#include "hash/mix.hpp"
#include "set/summary_kernels.hpp"

namespace bloomline::detail {
namespace {

constexpr std::size_t kMinLogCapacity = 12;

// From this many distinct hashes on, the sketch fits within kMaxBytesPerKey.
constexpr std::size_t kMinKeptSketchCount = 896;

// Up to this many entries, an exact count is faster than a sketch.
constexpr std::size_t kMaxUnsketchedCount = 128;

// Six standard errors above kMaxExactCount.
constexpr std::size_t kMaxEstimateForExactCount = kMaxExactCount + kMaxExactCount / 10;

// A set above this size does not stay in L2.
constexpr std::size_t kMinPrefetchedSetBytes = std::size_t{256} << 10;

// For a caller that has a sketch on the stack.
constexpr std::size_t kShortSpanSize = 64;

// A bitmap needs no mixing and has no false positive, which is worth about four times the memory of
// a Bloom filter. One that fits L1 is the fastest form for any number of keys.
constexpr std::uint64_t kMaxBitmapBitsPerKey = 48;
constexpr std::uint64_t kMaxCachedBitmapBits = std::uint64_t{8} * 32 << 10;

HashSpan drop_front(const HashSpan& hashes, std::size_t count) {
  return {offset_bytes(hashes.data, count * sizeof(std::uint64_t)), hashes.count - count};
}

// LSD radix sort on the offsets from the smallest hash, so a narrow range takes few passes.
void sort_hashes(std::pmr::vector<std::int64_t>& hashes, const HashBounds& bounds) {
  constexpr int kDigitBits = 11;
  constexpr std::size_t kDigitCount = std::size_t{1} << kDigitBits;
  if (hashes.size() < kDigitCount) {
    std::ranges::sort(hashes);
    return;
  }
  std::pmr::vector<std::int64_t> sorted(hashes.size(), hashes.get_allocator());
  for (int shift = 0; shift < std::bit_width(bounds.get_span()); shift += kDigitBits) {
    const auto get_digit = [&](std::int64_t hash) {
      return (HashBounds{bounds.min_hash, hash}.get_span() >> shift) % kDigitCount;
    };
    std::array<std::size_t, kDigitCount> offsets{};
    for (const std::int64_t hash : hashes) ++offsets[get_digit(hash)];
    std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), std::size_t{0});
    for (const std::int64_t hash : hashes) sorted[offsets[get_digit(hash)]++] = hash;
    hashes.swap(sorted);
  }
}

}  // namespace

HashCollector::~HashCollector() {
  free_sketch();
  if (bitmap_ != nullptr) make_allocator(memory_).delete_object(bitmap_);
}

void HashCollector::free_sketch() noexcept {
  if (sketch_ != nullptr) make_allocator(memory_).delete_object(std::exchange(sketch_, nullptr));
}

HashSpan HashCollector::add(HashSpan hashes, bool is_sketched) {
  if (sketch_ != nullptr) {
    const HashSpan window = log_.get_window();
    sketch_->add_hashes(window.data, window.count);
    if (!is_sketched) sketch_->add_hashes(hashes.data, hashes.count);
  }
  while (bitmap_ == nullptr) {
    hashes = drop_front(
        hashes, set_.get_capacity() != 0 ? insert_hashes(set_, hashes) : log_.append(hashes));
    if (hashes.count == 0) return hashes;
    if (!try_grow(hashes)) break;
  }
  return try_add_to_bitmap(hashes) ? HashSpan{} : hashes;
}

// Later hashes may extend the bounds at either end, so the bitmap spans twice the limit. Whether
// they fit then does not depend on which came first.
bool HashCollector::try_add_to_bitmap(const HashSpan& pending) {
  HashBounds bounds = find_summary_kernels().find_bounds(pending);
  if (!is_dense(bounds, std::nullopt)) return false;  // Sparse keys need no pass over the log.
  bounds.extend(find_bounds());
  if (!is_dense(bounds, std::nullopt)) return false;
  if (bitmap_ == nullptr) {
    free_sketch();
    const auto margin = static_cast<std::int64_t>(get_bitmap_span_limit());
    auto* const bitmap = make_allocator(memory_).new_object<RangeBitmap>(
        HashBounds{std::max(bounds.max_hash, INT64_MIN + margin) - margin,
                   std::min(bounds.min_hash, INT64_MAX - margin) + margin},
        memory_);
    add_to(*bitmap);
    bitmap_ = bitmap;
    set_ = {};
    log_.clear();
  }
  bitmap_->add_hashes(pending);
  bitmap_bounds_ = bounds;
  return true;
}

std::uint64_t HashCollector::get_bitmap_span_limit() const noexcept {
  static_assert(2 * kMaxBitmapBitsPerKey / 8 <= kMaxBytesPerKey / 2);
  return kMaxBitmapBitsPerKey * std::min(max_count_, kMaxBitmapSpan / 2 / kMaxBitmapBitsPerKey);
}

bool HashCollector::is_dense(const HashBounds& bounds, std::optional<std::uint64_t> count) const {
  return bounds.get_span() <
         (count ? std::clamp(*count * kMaxBitmapBitsPerKey, kMaxCachedBitmapBits, kMaxBitmapSpan)
                : get_bitmap_span_limit());
}

bool HashCollector::merge_sketch(const HashCollector& other) {
  if (other.sketch_ == nullptr || other.seed_ != seed_ || bitmap_ != nullptr) return false;
  if (sketch_ == nullptr) {
    sketch_ = make_allocator(memory_).new_object<HyperLogLog>(compute_sketch({}));
  }
  const HashSpan window = other.log_.get_window();
  merged_entry_count_ = get_entry_count() + other.get_entry_count();
  sketch_->merge(*other.sketch_);
  sketch_->add_hashes(window.data, window.count);
  return true;
}

bool HashCollector::try_grow(const HashSpan& pending) {
  // Chosen keys can raise an estimate without limit, so the entries bound it.
  std::uint64_t count =
      std::min<std::uint64_t>(estimate_for_growth(pending),
                              std::max(get_entry_count() + pending.count, merged_entry_count_));
  // A build compares the limit with estimate_count(), so near the limit only that decides.
  if (count > max_count_ && (count / 2 > max_count_ || estimate_count(pending) > max_count_)) {
    return false;
  }
  // The exact count guarantees progress, however low the estimate is.
  count = std::max<std::uint64_t>(std::min(count, max_count_), last_exact_count_);

  if (set_.get_capacity() != 0) {
    last_exact_count_ = set_.get_entry_count();
    set_.for_each_span([&](HashSpan hashes) {
      while ((hashes = drop_front(hashes, log_.append(hashes))).count != 0) {
        log_.grow(last_exact_count_);
      }
    });
    set_ = {};
  } else if (log_.get_entry_count() <= count + count / 5) {
    log_.grow(std::max<std::size_t>(kMinLogCapacity, count + count / 2));
  } else {
    move_log_to_set(count);
  }
  return true;
}

// The two containers together reach kMaxBytesPerKey, so the sketch is copied to the stack.
void HashCollector::move_log_to_set(std::size_t expected_count) {
  std::optional<HyperLogLog> sketch;
  if (sketch_ != nullptr) sketch = *sketch_;
  free_sketch();
  set_ = copy_to_set({}, expected_count, memory_);
  log_.clear();
  if (sketch) sketch_ = make_allocator(memory_).new_object<HyperLogLog>(*sketch);
}

std::uint64_t HashCollector::estimate_for_growth(const HashSpan& pending) {
  if (sketch_ != nullptr) return sketch_->estimate_count();
  const std::size_t entry_count = get_entry_count() + pending.count;
  if (entry_count <= kMaxUnsketchedCount) return count_exactly(pending, entry_count);
  return estimate_and_keep_sketch(pending);
}

std::uint64_t HashCollector::estimate_and_keep_sketch(const HashSpan& pending) {
  const HyperLogLog sketch = compute_sketch(pending);
  const std::uint64_t count = sketch.estimate_count();
  if (count >= kMinKeptSketchCount) {
    sketch_ = make_allocator(memory_).new_object<HyperLogLog>(sketch);
  }
  return count;
}

std::uint64_t HashCollector::estimate_by_sketch(const HashSpan& pending) const {
  return compute_sketch(pending).estimate_count();
}

HyperLogLog HashCollector::compute_sketch(const HashSpan& pending) const {
  HyperLogLog sketch = sketch_ != nullptr ? *sketch_ : HyperLogLog(seed_);
  const auto add_span = [&](const HashSpan& span) { sketch.add_hashes(span.data, span.count); };
  if (sketch_ != nullptr) {
    add_span(log_.get_window());
  } else {
    for_each_span(add_span, kShortSpanSize);
  }
  add_span(pending);
  return sketch;
}

std::uint64_t HashCollector::estimate_count(const HashSpan& pending) const {
  // So few entries leave half of the registers zero, which keeps any estimate below the limit.
  const std::size_t entry_count = get_entry_count() + pending.count;
  if (entry_count <= HyperLogLog::kRegisterCount / 2) return count_exactly(pending, entry_count);
  const std::uint64_t estimate = estimate_by_sketch(pending);
  // Only chosen keys give such an estimate, which must not size a filter.
  if (estimate / 2 > std::max(entry_count, merged_entry_count_)) {
    return count_exactly(pending, entry_count);
  }
  if (estimate > kMaxEstimateForExactCount) return estimate;
  const std::uint64_t count = count_exactly(pending, estimate);
  return count <= kMaxExactCount ? count : std::max<std::uint64_t>(estimate, kMaxExactCount + 1);
}

std::optional<std::uint64_t> HashCollector::count_within_limit() const {
  if (bitmap_ != nullptr) return std::nullopt;
  const std::uint64_t count = estimate_count();
  return count <= max_count_ ? std::optional(count) : std::nullopt;
}

std::uint64_t HashCollector::count_exactly(const HashSpan& pending,
                                           std::size_t expected_count) const {
  const std::size_t entry_count = get_entry_count() + pending.count;
  if (entry_count <= 1 || bitmap_ != nullptr) return entry_count;
  // It holds a set for kMaxUnsketchedCount entries, so that a small builder counts on the stack.
  alignas(kBlockBytes) std::array<std::byte, 2048> buffer;
  std::pmr::monotonic_buffer_resource memory(buffer.data(), buffer.size(),
                                             get_resource_or_default(memory_));
  // At a lower load, fewer probes leave their first bucket, which is unpredictable.
  return copy_to_set(pending, expected_count + expected_count / 3, &memory).get_entry_count();
}

HashSet HashCollector::copy_to_set(const HashSpan& pending, std::size_t expected_count,
                                   std::pmr::memory_resource* memory) const {
  // The margin is four standard errors of the estimate.
  for (std::size_t capacity = expected_count + expected_count / 16 + 1;; capacity *= 2) {
    HashSet set(capacity, memory);
    bool has_capacity = true;
    const auto insert_span = [&](const HashSpan& hashes) {
      has_capacity = has_capacity && insert_hashes(set, hashes) == hashes.count;
    };
    for_each_span(insert_span, kShortSpanSize);
    insert_span(pending);
    if (has_capacity) return set;
  }
}

std::size_t HashCollector::insert_hashes(HashSet& set, const HashSpan& hashes) const noexcept {
  // Each collector has its own order. With a shared one, a merge would insert hashes sorted by
  // bucket, which forms one long cluster and takes quadratic time.
  const auto get_position = [salt = mix64(reinterpret_cast<std::uintptr_t>(this))](
                                std::uint64_t hash) { return mix_fibonacci(hash ^ salt); };
  const auto insert_hash = [&](std::size_t /*index*/, std::uint64_t hash) {
    if (set.is_full()) return set.contains(hash, get_position(hash));
    set.insert(hash, get_position(hash));
    return true;
  };
  if (set.get_memory_bytes() < kMinPrefetchedSetBytes) {
    return visit_with_prefetch(hashes, [](std::uint64_t) {}, insert_hash);
  }
  return visit_with_prefetch(
      hashes, [&](std::uint64_t hash) { set.prefetch(get_position(hash)); }, insert_hash);
}

void HashCollector::for_each_span(HashVisitor visit, std::size_t max_span_size) const {
  if (bitmap_ != nullptr) bitmap_->for_each_span(visit, max_span_size);
  set_.for_each_span(visit, max_span_size);
  log_.for_each_span(visit);
}

void HashCollector::add_to(const FilterData& filter) const {
  for_each_span([&](const HashSpan& hashes) { get_kernels(filter).add(filter, hashes); });
}

void HashCollector::add_to(RangeBitmap& bitmap) const {
  for_each_span([&](const HashSpan& hashes) { bitmap.add_hashes(hashes); });
}

HashBounds HashCollector::find_bounds() const {
  if (bitmap_ != nullptr) return bitmap_bounds_;
  const SummaryKernels& kernels = find_summary_kernels();
  HashBounds bounds;
  for_each_span([&](const HashSpan& hashes) { bounds.extend(kernels.find_bounds(hashes)); });
  return bounds;
}

std::pmr::vector<std::int64_t> HashCollector::copy_sorted_hashes() const {
  std::pmr::vector<std::int64_t> sorted(get_resource_or_default(memory_));
  sorted.reserve(get_entry_count());
  for_each_span([&](const HashSpan& hashes) {
    sorted.append_range(std::span(static_cast<const std::int64_t*>(hashes.data), hashes.count));
  });
  sort_hashes(sorted, find_bounds());
  sorted.erase(std::ranges::unique(sorted).begin(), sorted.end());
  return sorted;
}

std::size_t HashCollector::get_entry_count() const noexcept {
  if (bitmap_ != nullptr) return bitmap_->count_hashes();
  return set_.get_entry_count() + log_.get_entry_count();
}

std::size_t HashCollector::get_memory_bytes() const noexcept {
  return sizeof(HashCollector) + set_.get_memory_bytes() + log_.get_memory_bytes() +
         (sketch_ != nullptr ? sizeof(HyperLogLog) : 0) +
         (bitmap_ != nullptr ? sizeof(RangeBitmap) + bitmap_->get_memory_bytes() : 0);
}

}  // namespace bloomline::detail
