// The keys of a FilterBuilder.
#pragma once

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
// The hashes are either all in a set or all in a log. The set comes first, and doubles up to
// kMaxExactCount. From then on a sketch counts them, and they alternate: a full set moves to the
// log, where an add is only a copy, and a log with too many repeats moves to a set.
class HashCollector {
 public:
  explicit HashCollector(const Options& options) noexcept
      : memory_(options.memory), seed_(options.seed), log_(memory_) {}
  HashCollector(const HashCollector&) = delete;
  HashCollector& operator=(const HashCollector&) = delete;
  ~HashCollector();

  // Returns false as soon as estimate_count() would exceed `max_count`. After that, and after
  // std::bad_alloc, hashes are missing and the collector may only be destroyed.
  [[nodiscard]] bool add(const HashSpan& hashes, std::uint64_t max_count);

  // Visits every hash at least once.
  void for_each_span(HashVisitor visit) const;

  // It depends only on the set of hashes, and never decreases.
  [[nodiscard]] std::uint64_t estimate_count() const noexcept;
  [[nodiscard]] std::size_t get_entry_count() const noexcept;
  [[nodiscard]] std::size_t get_memory_bytes() const noexcept;

 private:
  void reset_set(std::size_t capacity);
  // Stops before a new hash that does not fit, and returns how many it consumed.
  std::size_t insert_into_set(const HashSpan& hashes);
  void double_set();
  void start_sketch();
  // Returns how many of `hashes` the limit on repeats admits.
  std::size_t append_to_log(const HashSpan& hashes);
  void move_set_to_log();
  void move_log_to_set();

  std::pmr::memory_resource* memory_;
  std::uint64_t seed_;
  HashSet set_;
  std::size_t set_capacity_ = 0;
  std::uint64_t set_salt_ = 0;
  HashLog log_;
  HyperLogLog* sketch_ = nullptr;     // Owned. Null up to kMaxExactCount distinct hashes.
  std::size_t last_exact_count_ = 0;  // When the set last moved to the log.
};

}  // namespace bloomline::detail
