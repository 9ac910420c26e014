// The keys of a FilterBuilder, while they fit its byte limit.
#pragma once

#include <optional>
#include <vector>

#include "base/memory.hpp"
#include "bloomline/detail/hyperloglog.hpp"
#include "builder/hash_log.hpp"
#include "set/range_bitmap.hpp"

namespace bloomline::detail {

// Up to this many distinct hashes are counted exactly.
inline constexpr std::size_t kMaxExactCount = 8192;

// The memory for each distinct hash, also while the hashes move between containers.
inline constexpr std::uint64_t kMaxBytesPerKey = 24;

// Holds every hash that it was given, in memory proportional to the distinct ones.
//
// The hashes are either all in a log, where an add is only a copy, or all in a set. When that
// container is full, an estimate of the distinct count decides: a log with few repeats grows, a log
// with many moves to a set, and a set moves back to a log. Either container takes at most half of
// kMaxBytesPerKey.
//
// Past `max_count`, dense hashes move to a bitmap of that same size, and stay there.
class HashCollector {
 public:
  HashCollector(const Options& options, std::uint64_t max_count) noexcept
      : memory_(options.memory), seed_(options.seed), max_count_(max_count), log_(memory_) {}
  HashCollector(const HashCollector&) = delete;
  HashCollector& operator=(const HashCollector&) = delete;
  ~HashCollector();

  // Adds `hashes`, and returns those for which it has no capacity, because estimate_count() would
  // exceed `max_count` and they are not dense. After that, and after std::bad_alloc, it may only be
  // read or destroyed. `is_sketched` says that merge_sketch has counted them.
  [[nodiscard]] HashSpan add(HashSpan hashes, bool is_sketched);

  // Counts the hashes of `other` ahead of their add, if that is cheap. Returns whether it did.
  bool merge_sketch(const HashCollector& other);

  // Another way to add. Its entries are used up when the collector must decide something.
  [[nodiscard]] HashCursor& get_cursor() noexcept { return log_.get_cursor(); }

  // Visits every hash at least once. See HashSet::for_each_span for `max_span_size`.
  void for_each_span(HashVisitor visit, std::size_t max_span_size = kDefaultSpanSize) const;
  void add_to(const FilterData& filter) const;
  void add_to(RangeBitmap& bitmap) const;
  [[nodiscard]] HashBounds find_bounds() const;
  // Returns the distinct hashes in ascending order.
  [[nodiscard]] std::pmr::vector<std::int64_t> copy_sorted_hashes() const;

  // Counts the hashes together with `pending`. It depends only on that set, and never decreases.
  [[nodiscard]] std::uint64_t estimate_count(const HashSpan& pending = {}) const;
  // Returns estimate_count(), or nothing if that exceeds `max_count`.
  [[nodiscard]] std::optional<std::uint64_t> count_within_limit() const;
  // Returns whether a bitmap is the best form for hashes with `bounds`. `count` is the result of
  // count_within_limit().
  [[nodiscard]] bool is_dense(const HashBounds& bounds, std::optional<std::uint64_t> count) const;
  [[nodiscard]] std::size_t get_entry_count() const noexcept;
  [[nodiscard]] std::size_t get_memory_bytes() const noexcept;

 private:
  // Returns false if the count with `pending` exceeds max_count_.
  bool try_grow(const HashSpan& pending);
  // Returns false if the hashes with `pending` are not dense.
  bool try_add_to_bitmap(const HashSpan& pending);
  [[nodiscard]] std::uint64_t get_bitmap_span_limit() const noexcept;
  void free_sketch() noexcept;
  std::uint64_t estimate_for_growth(const HashSpan& pending);

  // These hold a sketch or a set on the stack. They are not inlined, so that it holds only one.
  [[gnu::noinline]] void move_log_to_set(std::size_t expected_count);
  [[gnu::noinline]] std::uint64_t estimate_and_keep_sketch(const HashSpan& pending);
  [[nodiscard, gnu::noinline]] std::uint64_t estimate_by_sketch(const HashSpan& pending) const;
  [[nodiscard, gnu::noinline]] std::uint64_t count_exactly(const HashSpan& pending,
                                                           std::size_t expected_count) const;

  [[nodiscard]] HyperLogLog compute_sketch(const HashSpan& pending) const;
  [[nodiscard]] HashSet copy_to_set(const HashSpan& pending, std::size_t expected_count,
                                    std::pmr::memory_resource* memory) const;
  // Stops before a new hash that does not fit, and returns how many it consumed.
  std::size_t insert_hashes(HashSet& set, const HashSpan& hashes) const noexcept;

  std::pmr::memory_resource* memory_;
  std::uint64_t seed_;
  std::uint64_t max_count_;
  HashLog log_;
  HashSet set_;
  RangeBitmap* bitmap_ = nullptr;  // Owned. It has a margin around `bitmap_bounds_`.
  HashBounds bitmap_bounds_;
  // Owned. It lacks only the log's window. It is null while its 4 KiB would break the memory bound.
  HyperLogLog* sketch_ = nullptr;
  std::size_t merged_entry_count_ = 0;  // Of both collectors, at the last merge_sketch.
  std::size_t last_exact_count_ = 0;    // When the set last moved to the log.
};

}  // namespace bloomline::detail
