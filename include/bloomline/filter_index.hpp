// A skip index over thousands of filters.
#pragma once

#include <memory>

#include "bloomline/filter.hpp"

namespace bloomline {

/// Holds the bits of many filters transposed, so that a key reads k rows instead of one block of
/// every filter. Its results are exactly those of a loop over the filters.
///
/// It is immutable, and copies of it share its memory. That is the size of the largest filter times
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

  /// Reads the stored index in `bytes` in place, at any alignment, and fastest when they start on a
  /// multiple of 64. They must outlive the index and its copies, and must not change. It reads all
  /// of them to verify the checksum. `applied` and the errors are those of `FilterView::open`.
  [[nodiscard]] static FilterIndex open(Bytes bytes, KeyNormalization applied = {}) {
    return open_stored(bytes, detail::Verification::all, applied);
  }
  static FilterIndex open(detail::OwningTemporary auto&&, KeyNormalization = {}) = delete;

  /// Does what `open` does in constant time, for hosts with their own checksums. Corrupt rows are
  /// not detected, and can cause false negatives.
  [[nodiscard]] static FilterIndex open_unverified(Bytes bytes, KeyNormalization applied = {}) {
    return open_stored(bytes, detail::Verification::header, applied);
  }
  static FilterIndex open_unverified(detail::OwningTemporary auto&&,
                                     KeyNormalization = {}) = delete;

  /// Copies the stored index in `bytes` into `memory`. Throws as `open` does, before anything is
  /// allocated.
  [[nodiscard]] static FilterIndex deserialize(Bytes bytes,
                                               std::pmr::memory_resource* memory = nullptr,
                                               KeyNormalization applied = {});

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

  /// Returns the key kind of the filters, which is unspecified unless they agree.
  [[nodiscard]] KeyKind key_kind() const noexcept { return prototype_.key_kind; }

  /// Returns the key normalization of the filters.
  [[nodiscard]] KeyNormalization get_key_normalization() const noexcept {
    return prototype_.key_normalization;
  }

  /// Returns the length of the stored form, in constant time.
  [[nodiscard]] std::size_t serialized_size() const noexcept { return kHeaderBytes + size_bytes(); }

  /// Returns the stored form.
  [[nodiscard]] std::vector<std::byte> serialize() const {
    return detail::copy_to_vector([this](auto sink) { serialize_to(sink); }, serialized_size());
  }

  /// Writes the stored form to `buffer`, and returns its length. Throws if `buffer` is shorter.
  std::size_t serialize(std::span<std::byte> buffer) const {  // NOLINT(modernize-use-nodiscard)
    detail::copy_to_buffer([this](auto sink) { serialize_to(sink); }, serialized_size(), buffer);
    return serialized_size();
  }

  /// Writes the stored form to `stream` without a copy, and flushes it. Throws `io` if it fails.
  void serialize(std::ostream& stream) const {
    detail::copy_to_stream([this](auto sink) { serialize_to(sink); }, serialized_size(), stream);
  }

  /// Passes the stored form to `write(Bytes)` in pieces, without a copy. Its exceptions propagate.
  void serialize_to(detail::FunctionRef<void(Bytes)> write) const;

 private:
  FilterIndex(const detail::FilterData& prototype, std::size_t filter_count) noexcept
      : prototype_(prototype), filter_count_(filter_count) {}
  FilterIndex(const detail::FilterList& filters, std::pmr::memory_resource* memory);
  static FilterIndex open_stored(Bytes bytes, detail::Verification verification,
                                 KeyNormalization applied);

  // Replaces `rows_`, and returns them for writing.
  std::byte* allocate_rows(std::pmr::memory_resource* memory);
  [[nodiscard]] std::uint64_t compute_checksum() const noexcept;
  [[nodiscard]] std::size_t select_for_hash(std::uint64_t hash,
                                            std::span<std::uint32_t> filter_indices) const;

  detail::FilterData prototype_;  // The settings and block count of the largest filter.
  std::size_t filter_count_;
  std::shared_ptr<const std::byte> rows_;  // Row r holds bit r of every filter.
};

}  // namespace bloomline
