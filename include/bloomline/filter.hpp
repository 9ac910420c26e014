// The blocked Bloom filter, and its view. The members that they share with other classes, such as
// `for_fpr`, `add` and `check`, are declared in detail/native_filter_base.hpp and its base.
#pragma once

#include "bloomline/detail/native_filter_base.hpp"
#include "bloomline/stored_info.hpp"

namespace bloomline {

class Filter;

/// Probes the bytes of a `Filter` in place, at any alignment, and fastest when they start on a
/// multiple of 64. The bytes must outlive the view, and must not change during a call. Any number
/// of threads may use a view at once.
class FilterView : public detail::NativeViewBase<FilterView, Kind::blocked> {
 public:
  using NativeViewBase::NativeViewBase;

  /// Views `filter`, until it is next resized, assigned, moved or destroyed.
  FilterView(const Filter& filter BLOOMLINE_LIFETIME_BOUND) noexcept;

  /// Returns what `Filter::serialize_compact` does.
  [[nodiscard]] std::vector<std::byte> serialize_compact() const {
    return detail::copy_to_vector([this](auto sink) { detail::write_compact(data_, sink); },
                                  detail::get_compact_size(data_));
  }

  /// Writes the compact form to `buffer`, and returns its length. Throws if `buffer` is shorter.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::size_t serialize_compact(std::span<std::byte> buffer) const {
    const std::size_t size = detail::get_compact_size(data_);
    detail::copy_to_buffer([this](auto sink) { detail::write_compact(data_, sink); }, size, buffer);
    return size;
  }
};

/// A Bloom filter in which one 64-byte block holds all k bits of a key. docs/format.md specifies
/// its stored form.
///
/// A filter is a value: it copies, moves and compares. One that was moved from passes every key.
///
/// Any number of threads may make const calls at once, and a non-const call needs exclusive access.
/// The calls that end in `_concurrent` are the exception: they may run beside one another, and
/// beside no other call that reads or writes the blocks.
///
/// A batch has any length and alignment. Batch calls allocate nothing. A call with up to 64 keys
/// uses at most 8 KiB of stack, and any call at most 32 KiB.
class Filter : public detail::NativeOwnerBase<Filter, FilterView, Kind::blocked> {
 public:
  /// Copies the filter that `view` shows into `memory` (see `Options::memory`).
  explicit Filter(const View& view, std::pmr::memory_resource* memory = nullptr)
      : NativeOwnerBase(detail::FilterStorage(detail::Access::get_data(view), memory)) {}

  /// Makes a filter that passes every key, and allocates nothing. It represents a part of a build
  /// whose keys are unknown: merged with any filter, of any seed, shape or layout, the result
  /// passes every key.
  [[nodiscard]] static Filter pass_all() {
    return Filter(detail::FilterStorage::make_pass_all(
        detail::describe_filter(detail::get_family<Kind::blocked>(), {kBlockBytes, 8}, {}),
        nullptr));
  }

  /// Adds `key`, and returns whether it checked present before.
  template <Key K>
  bool check_and_add(const K& key) noexcept {
    return detail::check_and_add_hash(data_, hash(key));
  }

  /// Calls `check_and_add` on each row of `keys` in order, so a repeat within the batch is present.
  /// Writes the results to `bitmap` as `check_batch` does, and returns the number of set bits. A
  /// null row is not added, and its bit follows the column's null policy.
  std::size_t check_and_add_batch(const Column& keys, std::span<std::uint8_t> bitmap) {
    return detail::check_and_add_column(data_, keys.data(), bitmap);
  }

  // Sharing one filter between threads.

  /// Adds `key`. Concurrent adds give the bytes of a serial build. In the default layout a writer
  /// locks the key's block for a few instructions. `Layout::register_blocked` takes no lock.
  template <Key K>
  void add_concurrent(const K& key) {
    detail::check_and_add_hash_concurrent(data_, hash(key));
  }

  /// Adds the rows of `keys` that are not null.
  void add_batch_concurrent(const Column& keys) {
    detail::add_column_concurrent(data_, keys.data());
  }

  /// Adds `key`, and returns whether it checked present before. At most one caller gets false.
  template <Key K>
  bool check_and_add_concurrent(const K& key) {
    return detail::check_and_add_hash_concurrent(data_, hash(key));
  }

  /// Does what `check_and_add_batch` does. Each key has a clear bit for at most one row of one
  /// caller.
  std::size_t check_and_add_batch_concurrent(const Column& keys, std::span<std::uint8_t> bitmap) {
    return detail::check_and_add_column_concurrent(data_, keys.data(), bitmap);
  }

  /// Does what `check` does. It takes no lock, and sees every add that happened before it.
  template <Key K>
  [[nodiscard]] bool check_concurrent(const K& key) const noexcept {
    return detail::check_hash_concurrent(data_, hash(key));
  }

  /// Does what `check_batch` does. It takes no lock, and sees every add that happened before it.
  // NOLINTNEXTLINE(modernize-use-nodiscard): the bitmap is the result.
  std::size_t check_batch_concurrent(const Column& keys, std::span<std::uint8_t> bitmap) const {
    return detail::check_column_concurrent(
        data_, keys.data(), {detail::ResultSpan::Format::bitmap, bitmap.data(), bitmap.size()});
  }

  /// Does what `select` does. It takes no lock, and sees every add that happened before it.
  [[nodiscard]] std::size_t select_concurrent(const Column& keys,
                                              std::span<std::uint32_t> rows) const {
    return detail::check_column_concurrent(
        data_, keys.data(), {detail::ResultSpan::Format::row_indices, rows.data(), rows.size()});
  }

  // Combining and shrinking.

  /// Adds the keys of `other`. The sizes may differ if one divides the other, and the result has
  /// the larger size. Its sizing target has the larger key count and the larger FPR of the two, and
  /// its key kind is unspecified unless the two agree. Throws `incompatible` for another seed, `k`,
  /// layout or key normalization, and for sizes that do not divide.
  void merge(const View& other) { detail::merge_filters(data_, detail::Access::get_data(other)); }

  /// Keeps the keys that `other` holds too. The result has the smaller size, and this filter's
  /// sizing target. More bits stay set than those keys alone would set, so `estimate_count()` is
  /// then too high. Throws `incompatible` for the filters that `merge` rejects.
  void intersect(const View& other) {
    detail::intersect_filters(data_, detail::Access::get_data(other));
  }

  /// Shrinks the filter by the largest divisor of its block count that keeps `estimate_fpr()` at
  /// most `fpr`, and frees the rest. If there is none, nothing changes. Merge before folding: two
  /// folded sizes may not divide. Throws unless `fpr` is in (0, 1).
  void fold_to_fpr(double fpr) { detail::fold_filter(data_, fpr); }

  // The compact form.

  /// Returns the compact form, for `check_compact` in a store that has its own checksums. It is the
  /// blocks and a trailer of 8 bytes, or of 16 if the seed is not 0.
  [[nodiscard]] std::vector<std::byte> serialize_compact() const {
    return View(*this).serialize_compact();
  }

  /// Writes the compact form to `buffer`, and returns its length. Throws if `buffer` is shorter.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::size_t serialize_compact(std::span<std::byte> buffer) const {
    return View(*this).serialize_compact(buffer);
  }

  /// Copies the filter that `serialize_compact` wrote, as `deserialize` does. It has no sizing
  /// target. Truncated bytes throw `corrupt`, but other corruption may not be detected.
  [[nodiscard]] static Filter deserialize_compact(Bytes bytes,
                                                  std::pmr::memory_resource* memory = nullptr,
                                                  KeyNormalization applied = {}) {
    return Filter(detail::FilterStorage(
        detail::open_compact(detail::get_family<Kind::blocked>(), bytes, applied), memory));
  }

  // A writable char array is not a key: see TextKey.
  void add_concurrent(detail::MutableCharArray auto&&) = delete;
  bool check_concurrent(detail::MutableCharArray auto&&) const = delete;
  bool check_and_add(detail::MutableCharArray auto&&) = delete;
  bool check_and_add_concurrent(detail::MutableCharArray auto&&) = delete;

  // For the library's own use.
  explicit Filter(detail::FilterStorage storage) noexcept : NativeOwnerBase(std::move(storage)) {}
};

inline FilterView::FilterView(const Filter& filter) noexcept
    : NativeViewBase(detail::Access::get_data(filter)) {}

}  // namespace bloomline
