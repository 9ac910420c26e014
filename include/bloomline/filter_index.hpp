// A skip index over thousands of filters.
#pragma once

#include "bloomline/filter.hpp"

namespace bloomline {

/// Holds the bits of many filters transposed, so that a key reads k rows instead of one block of
/// every filter. Its results are exactly those of a loop over the filters.
///
/// It is an immutable copy, with no stored form. Its memory is the size of the largest filter times
/// the number of filters rounded up to a multiple of 64. From 2 MiB on, the default allocation is
/// whole huge pages. Any number of threads may use it at once. One that was moved from may only be
/// assigned to or destroyed.
class BLOOMLINE_API FilterIndex {
 public:
  /// Copies `filters`, a contiguous range of `FilterView` or `Filter`, into `memory` (see
  /// `Options::memory`). Throws `incompatible`, naming the filter, unless all have one seed,
  /// layout, `k` and key normalization, and each size divides the largest. A filter that
  /// `passes_all()` is always accepted.
  template <detail::RangeOf<FilterView, Filter> R>
  [[nodiscard]] static FilterIndex from_filters(const R& filters,
                                                std::pmr::memory_resource* memory = nullptr) {
    return {detail::make_filter_list(filters), memory};
  }

  /// Copies the index into the same memory resource.
  FilterIndex(const FilterIndex& other);
  FilterIndex(FilterIndex&& other) noexcept;
  FilterIndex& operator=(const FilterIndex& other);
  FilterIndex& operator=(FilterIndex&& other) noexcept;
  ~FilterIndex();

  /// Writes the indices of the filters that may hold `key` to `filter_indices`, ascending, and
  /// returns how many. Later entries up to `get_filter_count()` may be overwritten. Throws if
  /// `filter_indices` has fewer entries than that.
  template <Key K>
  [[nodiscard]] std::size_t select_filters(const K& key,
                                           std::span<std::uint32_t> filter_indices) const {
    return select_for_hash(hash(key), filter_indices);
  }
  std::size_t select_filters(detail::MutableCharArray auto&&,
                             std::span<std::uint32_t>) const = delete;

  /// Selects the filters that may hold at least one of `keys`, as for `IN`. With no keys it selects
  /// none. A null row matches every filter under `Nulls::pass`, and none under `Nulls::miss`.
  /// `filter_indices` is as for `select_filters`, and must not overlap the keys.
  [[nodiscard]] std::size_t select_filters_any(const Column& keys,
                                               std::span<std::uint32_t> filter_indices) const;

  /// Selects the filters that may hold every one of `keys`, as for the tokens of a phrase. With no
  /// keys it selects all. A null row is treated as in `select_filters_any`.
  [[nodiscard]] std::size_t select_filters_all(const Column& keys,
                                               std::span<std::uint32_t> filter_indices) const;

  /// Returns the number of filters.
  [[nodiscard]] std::size_t get_filter_count() const noexcept { return filter_count_; }

  /// Returns the memory of the transposed bits.
  [[nodiscard]] std::size_t size_bytes() const noexcept;

 private:
  FilterIndex(const detail::FilterList& filters, std::pmr::memory_resource* memory);
  [[nodiscard]] std::size_t select_for_hash(std::uint64_t hash,
                                            std::span<std::uint32_t> filter_indices) const;

  detail::FilterData prototype_;  // The settings and block count of the largest filter.
  std::size_t filter_count_;
  std::pmr::memory_resource* memory_;
  std::uint64_t* rows_ = nullptr;  // Owned. Row r holds bit r of every filter.
};

}  // namespace bloomline
