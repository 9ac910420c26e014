// The split-block filter of the Parquet specification, for a physical type that is known at compile
// time. It also includes parquet_column.hpp, whose classes convert keys by logical type.
//
// Keys are physical values. A batch of other numbers is converted by value: a value that T cannot
// hold misses, and adding one throws. A batch of decimals or times throws, because their stored
// form depends on the logical type. Parquet hashes floats by their bits, so a check of a zero tries
// both zeros, and a NaN is always "maybe".
#pragma once

#include "bloomline/parquet_column.hpp"  // IWYU pragma: export

namespace bloomline {

/// A column's physical type. `std::string_view` is BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY and INT96.
template <class T>
concept ParquetType = detail::OneOf<T, std::int32_t, std::int64_t, float, double, std::string_view>;

/// A key type whose every value fits a column of physical type T. Narrow and unsigned integers map
/// as the specification says.
template <class K, class T>
concept ParquetKey = detail::parquet::AlwaysFits<K, T>;

/// A single key that can be added. For FLOAT and DOUBLE, any number is converted as an assignment
/// to the column would convert it.
template <class K, class T>
concept ParquetAddKey = ParquetKey<K, T> || (FloatKey<T> && std::is_arithmetic_v<K>);

/// A single key that can be checked: one that can be added, or any integer for INT32.
template <class K, class T>
concept ParquetCheckKey = ParquetAddKey<K, T> || (IntegerKey<T> && IntegerKey<K>);

/// The keys of a predicate, hashed once for all row groups. It keeps no reference to the keys. Any
/// number of threads may use it at once.
template <ParquetType T>
class ParquetProbe {
 public:
  /// Hashes `keys`. Throws if they are of another category than T.
  explicit ParquetProbe(const Column& keys)
      : data_(detail::parquet::hash_column(detail::parquet::get_column_type<T>(), keys.data())) {}

 private:
  friend struct detail::Access;
  detail::ParquetHashes data_;
};

template <ParquetType T>
class ParquetFilter;

/// Probes a filter in a Parquet file's bytes, in place and at any alignment. The bytes must outlive
/// the view. Any number of threads may use a view at once.
template <ParquetType T>
class ParquetFilterView
    : private detail::FilterReaderBase<detail::ParquetData<detail::FilterData, T>> {
  using Base = detail::FilterReaderBase<detail::ParquetData<detail::FilterData, T>>;
  static constexpr ParquetColumnType kType = detail::parquet::get_column_type<T>();

 public:
  /// Views `filter`, until it is next resized, assigned, moved or destroyed.
  ParquetFilterView(const ParquetFilter<T>& filter BLOOMLINE_LIFETIME_BOUND) noexcept
      : ParquetFilterView(detail::Access::get_data(filter).filter) {}

  /// Views the filter at the start of `bytes`, which may continue past it. `stored_size` is the
  /// footer's `bloom_filter_length`, if it has one. The errors are those of
  /// `ParquetColumnFilterView::open`. A temporary container does not compile.
  [[nodiscard]] static ParquetFilterView open(
      Bytes bytes, std::optional<std::size_t> stored_size = std::nullopt) {
    return ParquetFilterView(detail::parquet::open_stored(kType, bytes, stored_size));
  }
  static ParquetFilterView open(detail::OwningTemporary auto&&,
                                std::optional<std::size_t> = std::nullopt) = delete;

  /// Returns false only if `key` was never added. An integer that T cannot hold misses.
  template <ParquetCheckKey<T> K>
  [[nodiscard]] bool check(const K& key) const noexcept {
    return detail::parquet::check_key<T>(this->data_.filter, key);
  }
  bool check(detail::MutableCharArray auto&&) const = delete;

  /// Returns whether any key of `probe` may be present. False means that the row group can be
  /// skipped. It stops at the first hit.
  [[nodiscard]] bool check_any(const ParquetProbe<T>& probe) const noexcept {
    return detail::parquet::check_any(this->data_.filter, detail::Access::get_data(probe));
  }

  /// Sets bit i of `bitmap` if key i of `keys` may be present, and returns the number of hits.
  using Base::check_batch;

  /// Writes 1 to `results[i]` if key i of `keys` may be present, else 0, and returns the hit count.
  using Base::check_batch_bools;

  /// Writes the indices of the rows of `keys` that may be present to `rows`, and returns how many.
  using Base::select;

  /// Estimates the number of distinct keys, from all the blocks.
  using Base::estimate_count;

  /// Returns the probability that an absent key checks present, from all the blocks.
  using Base::estimate_fpr;

  /// Returns the key count and FPR that the filter was sized for, if they are known.
  using Base::get_sizing_target;

  /// Returns whether the FPR is above twice that of the sizing target, from a sample of the blocks.
  using Base::is_over_capacity;

  /// Returns the blocks, without a header.
  using Base::blocks;

  /// Returns the size of the blocks.
  using Base::size_bytes;

  /// Returns the number of probes per key.
  using Base::k;

  /// Returns the length of the stored form, in constant time.
  using Base::serialized_size;

  /// Writes the stored form to a new vector, a buffer or a stream.
  using Base::serialize;

  /// Passes the stored form to `write` in pieces, without a copy.
  using Base::serialize_to;

  /// Compares the blocks.
  friend bool operator==(const ParquetFilterView& left, const ParquetFilterView& right) noexcept {
    return detail::is_equal(left.data_.filter, right.data_.filter);
  }

 private:
  friend struct detail::Access;
  explicit ParquetFilterView(const detail::FilterData& filter) noexcept : Base({filter, kType}) {}
};

/// Builds and probes the filter of a Parquet column, with the bytes that other writers produce. Its
/// stored form is Parquet's header and bitset, which has no sizing target.
///
/// It is a value, and one that was moved from passes every key. Any number of threads may make
/// const calls at once, and a non-const call needs exclusive access.
template <ParquetType T>
class ParquetFilter
    : private detail::FilterWriterBase<detail::ParquetData<detail::FilterStorage, T>> {
  using Data = detail::ParquetData<detail::FilterStorage, T>;
  using Base = detail::FilterWriterBase<Data>;
  static constexpr ParquetColumnType kType = detail::parquet::get_column_type<T>();

 public:
  /// The class that probes this filter's bytes in place.
  using View = ParquetFilterView<T>;

  /// Makes an empty filter whose mean FPR is at most `fpr` with `key_count` distinct keys. Throws
  /// unless `fpr` is in (0, 1) and reachable within the size limit of `ParquetOptions`.
  [[nodiscard]] static ParquetFilter for_fpr(std::uint64_t key_count, double fpr,
                                             const ParquetOptions& options = {}) {
    return ParquetFilter(detail::make_parquet_filter<T>(
        kType, shape_for_fpr(key_count, fpr, options), {key_count, fpr}, options));
  }

  /// Makes an empty filter of at least `key_count * bits_per_key` bits.
  [[nodiscard]] static ParquetFilter for_bits_per_key(std::uint64_t key_count, double bits_per_key,
                                                      const ParquetOptions& options = {}) {
    return ParquetFilter(
        detail::make_parquet_filter_for_bits<T>(kType, key_count, bits_per_key, options));
  }

  /// Makes an empty filter whose bitset has `size_bytes`, rounded up as `ParquetOptions` says.
  [[nodiscard]] static ParquetFilter with_bytes(std::uint64_t size_bytes,
                                                const ParquetOptions& options = {}) {
    return ParquetFilter(detail::make_parquet_filter<T>(
        kType, detail::parquet::choose_shape_for_bytes(size_bytes, options.any_size), {}, options));
  }

  /// Returns the shape that `for_fpr` would choose. It allocates nothing.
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
  [[nodiscard]] static ParquetFilter deserialize(Bytes bytes,
                                                 std::pmr::memory_resource* memory = nullptr) {
    return ParquetFilter(View::open(bytes), memory);
  }

  /// Copies the filter that `view` shows into `memory` (see `Options::memory`).
  explicit ParquetFilter(const View& view, std::pmr::memory_resource* memory = nullptr)
      : Base({{detail::Access::get_data(view).filter, memory}, kType}) {}

  /// Adds `key`.
  template <ParquetAddKey<T> K>
  void add(const K& key) noexcept {
    detail::parquet::add_value(this->data_.filter, detail::parquet::to_physical_value<T>(key));
  }
  void add(detail::MutableCharArray auto&&) = delete;

  /// Adds the rows of `keys` that are not null. Throws, before it changes anything, if T cannot
  /// hold one of them.
  using Base::add_batch;

  /// Removes every key, and keeps the size.
  using Base::clear;

  /// Adds the keys of `other`, at the larger size. Throws `incompatible` if the sizes do not
  /// divide.
  void merge(const View& other) {
    detail::merge_filters(this->data_.filter, detail::Access::get_data(other).filter);
  }

  /// Keeps the keys that `other` holds too, at the smaller size. Throws `incompatible` if the sizes
  /// do not divide.
  void intersect(const View& other) {
    detail::parquet::intersect_filters(this->data_.filter, kType,
                                       detail::Access::get_data(other).filter);
  }

  /// Shrinks the filter as far as keeps `estimate_fpr()` at most `fpr`.
  void fold_to_fpr(double fpr) { detail::fold_filter(this->data_.filter, fpr); }

  /// Returns false only if `key` was never added. An integer that T cannot hold misses.
  template <ParquetCheckKey<T> K>
  [[nodiscard]] bool check(const K& key) const noexcept {
    return detail::parquet::check_key<T>(this->data_.filter, key);
  }
  bool check(detail::MutableCharArray auto&&) const = delete;

  /// Returns whether any key of `probe` may be present. False means that the row group can be
  /// skipped. It stops at the first hit.
  [[nodiscard]] bool check_any(const ParquetProbe<T>& probe) const noexcept {
    return detail::parquet::check_any(this->data_.filter, detail::Access::get_data(probe));
  }

  /// Sets bit i of `bitmap` if key i of `keys` may be present, and returns the number of hits.
  using Base::check_batch;

  /// Writes 1 to `results[i]` if key i of `keys` may be present, else 0, and returns the hit count.
  using Base::check_batch_bools;

  /// Writes the indices of the rows of `keys` that may be present to `rows`, and returns how many.
  using Base::select;

  /// Estimates the number of distinct keys, from all the blocks.
  using Base::estimate_count;

  /// Returns the probability that an absent key checks present, from all the blocks.
  using Base::estimate_fpr;

  /// Returns the key count and FPR that the filter was sized for, if they are known.
  using Base::get_sizing_target;

  /// Returns whether the FPR is above twice that of the sizing target, from a sample of the blocks.
  using Base::is_over_capacity;

  /// Returns the blocks, without a header.
  using Base::blocks;

  /// Returns the size of the blocks.
  using Base::size_bytes;

  /// Returns the number of probes per key.
  using Base::k;

  /// Returns the length of the stored form, in constant time.
  using Base::serialized_size;

  /// Writes the stored form to a new vector, a buffer or a stream.
  using Base::serialize;

  /// Passes the stored form to `write` in pieces, without a copy.
  using Base::serialize_to;

  /// Compares the blocks.
  friend bool operator==(const ParquetFilter& left, const ParquetFilter& right) noexcept {
    return detail::is_equal(left.data_.filter, right.data_.filter);
  }

 private:
  friend struct detail::Access;
  explicit ParquetFilter(Data data) noexcept : Base(std::move(data)) {}
};

}  // namespace bloomline
