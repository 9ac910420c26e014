// The keys of a FilterBuilder, until it reaches its byte limit.
#pragma once

#include <vector>

#include "base/memory.hpp"
#include "bloomline/detail/hyperloglog.hpp"
#include "builder/hash_log.hpp"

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
class HashCollector {
 public:
  HashCollector(const Options& options, std::uint64_t max_count) noexcept
      : memory_(options.memory), seed_(options.seed), max_count_(max_count), log_(memory_) {}
  HashCollector(const HashCollector&) = delete;
  HashCollector& operator=(const HashCollector&) = delete;
  ~HashCollector();

  // Adds `hashes`, and returns those for which it has no room because estimate_count() would exceed
  // `max_count`. After that, and after std::bad_alloc, it may only be read or destroyed.
  // `is_sketched` says that merge_sketch has counted them.
  [[nodiscard]] HashSpan add(HashSpan hashes, bool is_sketched);

  // Counts the hashes of `other` ahead of their add, if that is cheap. Returns whether it did.
  bool merge_sketch(const HashCollector& other);

  // Another way to add. Its entries are used up when the collector must decide something.
  [[nodiscard]] HashCursor& get_cursor() noexcept { return log_.get_cursor(); }

  // Visits every hash at least once.
  void for_each_span(HashVisitor visit) const;
  void add_to(const FilterData& filter) const;
  [[nodiscard]] HashBounds find_bounds() const;
  // Returns the distinct hashes in ascending order.
  [[nodiscard]] std::pmr::vector<std::int64_t> copy_sorted_hashes() const;

  // Counts the hashes together with `pending`. It depends only on that set, and never decreases.
  [[nodiscard]] std::uint64_t estimate_count(const HashSpan& pending = {}) const;
  [[nodiscard]] std::size_t get_entry_count() const noexcept;
  [[nodiscard]] std::size_t get_memory_bytes() const noexcept;

 private:
  // Returns false if the count with `pending` exceeds max_count_.
  bool make_room(const HashSpan& pending);
  std::uint64_t estimate_for_growth(const HashSpan& pending);
  // Like for_each_span, with a smaller buffer, for a caller that has a sketch on the stack.
  void for_each_short_span(HashVisitor visit) const;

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
  // Owned. It lacks only the log's window. It is null while its 4 KiB would break the memory bound.
  HyperLogLog* sketch_ = nullptr;
  std::size_t merged_entry_count_ = 0;  // Of both collectors, at the last merge_sketch.
  std::size_t last_exact_count_ = 0;    // When the set last moved to the log.
};

}  // namespace bloomline::detail
