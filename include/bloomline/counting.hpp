// The filter that supports removal, and its view. The members that they share with `Filter` and
// `FilterView` are declared in detail/native_filter_base.hpp and its base.
#pragma once

#include "bloomline/detail/native_filter_base.hpp"
#include "bloomline/stored_info.hpp"

namespace bloomline {

class CountingFilter;

/// Probes the bytes of a `CountingFilter` in place, at any alignment, and fastest when they start
/// on a multiple of 64. The bytes must outlive the view, and must not change during a call. Any
/// number of threads may use a view at once.
class CountingFilterView : public detail::NativeViewBase<CountingFilterView, Kind::counting> {
 public:
  using NativeViewBase::NativeViewBase;

  /// Views `filter`, until it is next resized, assigned, moved or destroyed.
  CountingFilterView(const CountingFilter& filter BLOOMLINE_LIFETIME_BOUND) noexcept;

  /// Returns what `CountingFilter::stuck_counters` does, from all the blocks.
  [[nodiscard]] std::uint64_t stuck_counters() const noexcept {
    return detail::count_stuck_counters(data_);
  }
};

/// A filter that supports removal: the default layout, with a 4-bit counter for each four bits.
///
/// Counts are exact. A key that was added n times stays until it is removed n times, and after any
/// matched adds and removes the filter equals one built from the remaining keys. Counts above 15
/// are kept in an overflow table, which adds allocate from `Options::memory`. If that allocation
/// fails, or a count passes 2^32, the counter saturates: it stays at 15, so it never causes a false
/// negative. `clear` frees the table.
///
/// Remove only keys that you added. Removing a false positive takes counts from other keys, which
/// may then check absent, and no counting filter can detect that.
///
/// It is a value, and one that was moved from passes every key. Any number of threads may make
/// const calls at once, and a non-const call needs exclusive access.
class CountingFilter
    : public detail::NativeOwnerBase<CountingFilter, CountingFilterView, Kind::counting> {
 public:
  /// Copies the filter that `view` shows into `memory` (see `Options::memory`).
  explicit CountingFilter(const View& view, std::pmr::memory_resource* memory = nullptr)
      : NativeOwnerBase(detail::FilterStorage(detail::Access::get_data(view), memory)) {}

  /// Removes `key` once. Returns false, and changes nothing, if it checks absent.
  template <Key K>
  bool remove(const K& key) noexcept {
    return detail::remove_hash(data_, hash(key));
  }
  bool remove(detail::MutableCharArray auto&&) = delete;

  /// Calls `remove` on each row of `keys` that is not null, and returns how many were removed.
  std::size_t remove_batch(const Column& keys) { return detail::remove_column(data_, keys.data()); }

  /// Adds the counts of `other`. Throws `incompatible` for another size, seed, `k` or key
  /// normalization. The sizing target has the larger key count and the larger FPR of the two.
  void merge(const View& other) { detail::merge_counters(data_, detail::Access::get_data(other)); }

  /// Returns how many of the `2 * size_bytes()` counters are stuck at 15, from all the blocks.
  /// Counters at 15 are stuck in a filter from `over_blocks` or from stored format version 1.
  [[nodiscard]] std::uint64_t stuck_counters() const noexcept {
    return detail::count_stuck_counters(data_);
  }

  /// Returns the memory of the overflow table, which is not part of `size_bytes()`. It is at most
  /// 650 bytes for each block that has had a counter at 15, plus 200 bytes.
  [[nodiscard]] std::size_t get_overflow_bytes() const noexcept {
    return detail::get_overflow_bytes(data_);
  }

  // For the library's own use.
  explicit CountingFilter(detail::FilterStorage storage) noexcept
      : NativeOwnerBase(std::move(storage)) {}
};

inline CountingFilterView::CountingFilterView(const CountingFilter& filter) noexcept
    : NativeViewBase(detail::Access::get_data(filter)) {}

}  // namespace bloomline
