// The split-block filter of the Parquet specification, for a column whose type is known at run
// time.
//
// Keys are given as the reader holds them, in any Column, and are converted by value to the form
// that the column stores. A float column rounds a number to nearest. In any other column, a value
// that is not representable misses. A key of another category, such as a string or a plain integer
// for a timestamp column, throws `invalid_argument`. Parquet hashes floats by their bits, so a
// check of a zero tries both zeros, and a NaN always checks present.
#pragma once

#include "bloomline/detail/parquet_calls.hpp"

namespace bloomline {

/// The keys of a predicate, converted and hashed once for all row groups of a column. It keeps no
/// reference to the keys. Any number of threads may use it at once.
class ParquetColumnProbe {
 public:
  /// Converts `keys` for a column of `type`. Throws if `type` is not a valid Parquet type, or if
  /// the keys are of another category.
  ParquetColumnProbe(const ParquetColumnType& type, const Column& keys)
      : data_(detail::parquet::hash_column(type, keys.data())) {}

  /// Returns whether every filter matches, so that none needs to be read. That holds for a NaN, a
  /// null under `Nulls::pass`, and an unsupported type.
  [[nodiscard]] bool always_matches() const noexcept { return data_.always_matches; }

 private:
  friend struct detail::Access;
  detail::ParquetHashes data_;
};

class ParquetColumnFilter;

/// Probes a filter in a Parquet file's bytes, in place and at any alignment. The bytes must outlive
/// the view. Any number of threads may use a view at once.
class ParquetColumnFilterView
    : public detail::FixedSizeFilterBase<detail::ParquetData<detail::FilterData>> {
 public:
  /// Views `filter`, until it is next resized, assigned, moved or destroyed.
  ParquetColumnFilterView(const ParquetColumnFilter& filter BLOOMLINE_LIFETIME_BOUND) noexcept;

  /// Views the filter of a column of `type`. `bytes` start at the footer's `bloom_filter_offset`,
  /// and may continue past the filter. Pass the footer's `bloom_filter_length` as `stored_size` if
  /// it has one: only that detects a corrupt size field. Throws `corrupt` if the filter is
  /// incomplete, its header is corrupt or its length differs, and `unsupported` for an unknown
  /// algorithm, hash or compression. The bitset has no checksum, so it is not verified.
  [[nodiscard]] static ParquetColumnFilterView open(
      const ParquetColumnType& type, Bytes bytes,
      std::optional<std::size_t> stored_size = std::nullopt) {
    return {detail::parquet::open_stored(type, bytes, stored_size), type};
  }
  static ParquetColumnFilterView open(const ParquetColumnType&, detail::OwningTemporary auto&&,
                                      std::optional<std::size_t> = std::nullopt) = delete;

  /// Views a bitset without its header. Throws unless `blocks` is whole 32-byte blocks.
  [[nodiscard]] static ParquetColumnFilterView over_blocks(const ParquetColumnType& type,
                                                           Bytes blocks) {
    return {detail::parquet::view_blocks(type, blocks), type};
  }
  static ParquetColumnFilterView over_blocks(const ParquetColumnType&,
                                             detail::OwningTemporary auto&&) = delete;

  /// Returns whether any key of `probe` may be present. False means that the row group can be
  /// skipped. It stops at the first hit. Throws `incompatible` if `probe` is for another type.
  [[nodiscard]] bool check_any(const ParquetColumnProbe& probe) const {
    const detail::ParquetHashes& hashes = detail::Access::get_data(probe);
    detail::parquet::require_same_type("check_any", data_.column_type, hashes.column_type);
    return detail::parquet::check_any(data_.filter, hashes);
  }

  /// Returns the type of the column.
  [[nodiscard]] const ParquetColumnType& get_column_type() const noexcept {
    return data_.column_type;
  }

  /// Compares the blocks, and the column types without the fields that those do not use.
  friend bool operator==(const ParquetColumnFilterView& left,
                         const ParquetColumnFilterView& right) noexcept {
    return detail::parquet::is_same_type(left.data_.column_type, right.data_.column_type) &&
           detail::is_equal(left.data_.filter, right.data_.filter);
  }

 private:
  ParquetColumnFilterView(const detail::FilterData& filter, const ParquetColumnType& type) noexcept
      : FixedSizeFilterBase({filter, type}) {}
};

/// Builds and probes the filter of a Parquet column, with the bytes that other writers produce. Its
/// stored form is Parquet's header and bitset, which has no sizing target.
///
/// It is a value, and one that was moved from passes every key. Any number of threads may make
/// const calls at once, and a non-const call needs exclusive access.
class ParquetColumnFilter
    : public detail::FixedSizeFilterBase<detail::ParquetData<detail::FilterStorage>> {
 public:
  /// The class that probes this filter's bytes in place.
  using View = ParquetColumnFilterView;

  /// Makes an empty filter for a column of `type`, whose mean FPR is at most `fpr` with `key_count`
  /// distinct keys. Throws unless `fpr` is in (0, 1) and reachable within the size limit.
  [[nodiscard]] static ParquetColumnFilter for_fpr(const ParquetColumnType& type,
                                                   std::uint64_t key_count, double fpr,
                                                   const ParquetOptions& options = {}) {
    return {detail::parquet::make_for_fpr(type, key_count, fpr, options), type};
  }

  /// Makes an empty filter of at least `key_count * bits_per_key` bits.
  [[nodiscard]] static ParquetColumnFilter for_bits_per_key(const ParquetColumnType& type,
                                                            std::uint64_t key_count,
                                                            double bits_per_key,
                                                            const ParquetOptions& options = {}) {
    return {detail::parquet::make_for_bits(type, key_count, bits_per_key, options), type};
  }

  /// Makes an empty filter whose bitset has `size_bytes`, rounded up as `ParquetOptions` says.
  [[nodiscard]] static ParquetColumnFilter with_bytes(const ParquetColumnType& type,
                                                      std::uint64_t size_bytes,
                                                      const ParquetOptions& options = {}) {
    return {detail::parquet::make_with_bytes(type, size_bytes, options), type};
  }

  /// Returns the shape that `for_fpr` would choose for any type. It allocates nothing.
  [[nodiscard]] static Shape shape_for_fpr(std::uint64_t key_count, double fpr,
                                           const ParquetOptions& options = {}) {
    return detail::parquet::choose_shape_for_fpr(key_count, fpr, options.any_size);
  }

  /// Returns the FPR of `shape` with `key_count` distinct keys, as a mean over all such key sets.
  [[nodiscard]] static double model_fpr(Shape shape, std::uint64_t key_count) {
    return detail::compute_model_fpr(Kind::parquet, shape, key_count);
  }

  /// Copies the stored filter at the start of `bytes` into `memory` (see `Options::memory`). Throws
  /// as `View::open` does, before anything is allocated.
  [[nodiscard]] static ParquetColumnFilter deserialize(
      const ParquetColumnType& type, Bytes bytes, std::pmr::memory_resource* memory = nullptr) {
    return ParquetColumnFilter(View::open(type, bytes), memory);
  }

  /// Copies the filter that `view` shows into `memory` (see `Options::memory`).
  explicit ParquetColumnFilter(const View& view, std::pmr::memory_resource* memory = nullptr)
      : FixedSizeFilterBase(
            {{detail::Access::get_data(view).filter, memory}, view.get_column_type()}) {}

  /// Adds the rows of `keys` that are not null. Throws, before it changes anything, if one of them
  /// is not representable in the column, or has no unique stored form. It ignores `scratch`, as
  /// `check_batch` does.
  template <Batch Keys>
  void add_batch(const Keys& keys, std::span<std::byte> scratch = {}) {
    add_keys(keys, scratch);
  }

  /// Removes every key, and keeps the size.
  void clear() noexcept { data_.filter.clear(); }

  /// Adds the keys of `other`, at the larger size. Throws `incompatible` for another column type,
  /// and for sizes that do not divide.
  void merge(const View& other) {
    detail::parquet::require_same_type("merge", data_.column_type, other.get_column_type());
    detail::merge_filters(data_.filter, detail::Access::get_data(other).filter);
  }

  /// Keeps the keys that `other` holds too, at the smaller size. Throws `incompatible` for the
  /// filters that `merge` rejects.
  void intersect(const View& other) {
    detail::parquet::require_same_type("intersect", data_.column_type, other.get_column_type());
    detail::parquet::intersect_filters(data_.filter, data_.column_type,
                                       detail::Access::get_data(other).filter);
  }

  /// Shrinks the filter as far as keeps its estimated FPR at most `fpr`.
  void fold_to_fpr(double fpr) { detail::fold_filter(data_.filter, fpr); }

  /// Returns whether any key of `probe` may be present, as `View::check_any` does.
  [[nodiscard]] bool check_any(const ParquetColumnProbe& probe) const {
    return View(*this).check_any(probe);
  }

  /// Returns the type of the column.
  [[nodiscard]] const ParquetColumnType& get_column_type() const noexcept {
    return data_.column_type;
  }

  /// Compares the blocks, and the column types without the fields that those do not use.
  friend bool operator==(const ParquetColumnFilter& left,
                         const ParquetColumnFilter& right) noexcept {
    return View(left) == View(right);
  }

 private:
  ParquetColumnFilter(detail::FilterStorage&& filter, const ParquetColumnType& type) noexcept
      : FixedSizeFilterBase({std::move(filter), type}) {}
};

inline ParquetColumnFilterView::ParquetColumnFilterView(const ParquetColumnFilter& filter) noexcept
    : FixedSizeFilterBase({detail::Access::get_data(filter).filter,
                           detail::Access::get_data(filter).column_type}) {}

}  // namespace bloomline
