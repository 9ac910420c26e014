// Builds a filter for a number of keys that is not known in advance.
#pragma once

#include "bloomline/filter.hpp"

namespace bloomline {

namespace detail {
class HashCollector;
}

/// Collects keys, and then makes one `Filter` of the right size for the distinct ones.
///
/// It holds the keys' hashes, in at most about 24 bytes for each distinct key, plus a constant
/// under 300 bytes. An empty builder allocates nothing. The filter depends only on the set of keys:
/// not on their order, their repeats, or how they were split between merged builders.
///
/// If an add or a merge throws `std::bad_alloc`, the builder gives up, so it never yields a partial
/// filter. It is a value, and one that was moved from has given up. Any number of threads may make
/// const calls at once, and a non-const call needs exclusive access.
class BLOOMLINE_API FilterBuilder {
 public:
  /// Makes an empty builder for a filter with `fpr` and `options`. The builder and the filter use
  /// `options.memory`. Once `estimate_count()` would exceed `max_bytes / 24`, the builder gives
  /// up: it frees its memory, and `build_filter` returns a filter that passes every key. Throws as
  /// `Filter::for_fpr` does.
  explicit FilterBuilder(double fpr, const Options& options = {},
                         std::uint64_t max_bytes = kNoByteLimit);

  /// Copies the keys and the settings of `other`.
  FilterBuilder(const FilterBuilder& other);
  FilterBuilder(FilterBuilder&& other) noexcept;
  FilterBuilder& operator=(const FilterBuilder& other);
  FilterBuilder& operator=(FilterBuilder&& other) noexcept;
  ~FilterBuilder();

  /// Adds `key`.
  template <Key K>
  void add(const K& key) {
    const std::uint64_t key_hash = hash(key);
    add_hashes(&key_hash, 1);
  }
  void add(detail::MutableCharArray auto&&) = delete;

  /// Adds the rows of `keys` that are not null.
  void add_batch(const Column& keys);

  /// Adds the keys of `other`, whatever its settings. If `other` has given up, so does this
  /// builder.
  void merge(const FilterBuilder& other);

  /// Makes a filter that holds every key, and leaves the builder as it is. Up to 8,192 distinct
  /// keys, it is `Filter::for_fpr` of exactly their number. Above that the number is estimated by
  /// HyperLogLog, the filter is about 3% larger, and its `estimate_fpr()` is verified to meet the
  /// FPR. Throws as `Filter::for_fpr` does.
  [[nodiscard]] Filter build_filter() const;

  /// Returns the number of distinct keys: exact up to 8,192, and above that with a standard error
  /// of 1.6%. It is 0 once the builder has given up.
  [[nodiscard]] std::uint64_t estimate_count() const noexcept;

  /// Returns whether the builder has given up.
  [[nodiscard]] bool passes_all() const noexcept { return has_given_up_; }

  /// Returns the memory that the builder has allocated.
  [[nodiscard]] std::size_t get_memory_bytes() const noexcept;

  /// Returns the hashes of all keys, in no order and with some repeats, to move a builder between
  /// processes: `add_batch` of them restores it. It is empty once the builder has given up.
  [[nodiscard]] std::vector<std::uint64_t> copy_hashes() const;

  /// Frees the memory, and makes `build_filter` return a filter that passes every key.
  void give_up() noexcept;

  /// Removes every key, frees the memory, and resets a builder that has given up.
  void clear() noexcept;

 private:
  void add_hashes(const void* hashes, std::size_t count);

  double fpr_;
  Options options_;
  std::uint64_t max_bytes_;
  detail::HashCollector* collector_ = nullptr;  // Owned. It is allocated for the first key.
  bool has_given_up_ = false;
};

}  // namespace bloomline
