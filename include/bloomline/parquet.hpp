// The classes of parquet_column.hpp for a physical type that is known at compile time, with calls
// for one key.
//
// The logical type is `unspecified`, so keys are physical values. One key and a batch are converted
// by the same rule. A batch of decimals or times throws, because their stored form depends on the
// logical type.
#pragma once

#include "bloomline/parquet_column.hpp"  // IWYU pragma: export

namespace bloomline {

/// A column's physical type. `std::string_view` is BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY and INT96.
template <class T>
concept ParquetType = detail::OneOf<T, std::int32_t, std::int64_t, float, double, std::string_view>;

/// A key type whose every value fits a column of physical type T. Narrow and unsigned integers map
/// as the specification says.
template <class K, class T>
concept ParquetKey = (IntegerKey<T> && IntegerKey<K> && sizeof(K) <= sizeof(T)) ||
                     (FloatKey<T> && FloatKey<K> && sizeof(K) <= sizeof(T)) ||
                     (TextKey<T> && (TextKey<K> || detail::RangeOf<K, std::byte, unsigned char>));

/// A single key that can be added. FLOAT and DOUBLE take any number, and round it to nearest.
template <class K, class T>
concept ParquetAddKey = ParquetKey<K, T> || (FloatKey<T> && std::is_arithmetic_v<K>);

/// A single key that can be checked: one that can be added, or any integer for INT32.
template <class K, class T>
concept ParquetCheckKey = ParquetAddKey<K, T> || (IntegerKey<T> && IntegerKey<K>);

/// A `ParquetColumnProbe` for physical values of type T.
template <ParquetType T>
class ParquetProbe : public ParquetColumnProbe {
 public:
  /// Hashes `keys`. Throws if they are of another category than T.
  explicit ParquetProbe(const Column& keys)
      : ParquetColumnProbe(detail::parquet::get_column_type<T>(), keys) {}
};

template <ParquetType T>
class ParquetFilter;

/// A `ParquetColumnFilterView` of physical values of type T.
template <ParquetType T>
class ParquetFilterView : public ParquetColumnFilterView {
 public:
  /// Views `filter`, until it is next resized, assigned, moved or destroyed.
  ParquetFilterView(const ParquetFilter<T>& filter BLOOMLINE_LIFETIME_BOUND) noexcept
      : ParquetColumnFilterView(filter) {}

  /// Does what `ParquetColumnFilterView::open` does. A temporary container does not compile.
  [[nodiscard]] static ParquetFilterView open(
      Bytes bytes, std::optional<std::size_t> stored_size = std::nullopt) {
    return ParquetFilterView(
        ParquetColumnFilterView::open(detail::parquet::get_column_type<T>(), bytes, stored_size));
  }
  static ParquetFilterView open(detail::OwningTemporary auto&&,
                                std::optional<std::size_t> = std::nullopt) = delete;

  /// Returns false only if `key` was never added. An integer outside the range of T misses.
  template <ParquetCheckKey<T> K>
  [[nodiscard]] bool check(const K& key) const noexcept {
    return detail::parquet::check_key<T>(get_filter(), key);
  }
  bool check(detail::MutableCharArray auto&&) const = delete;

  /// Returns whether any key of `probe` may be present. It stops at the first hit.
  [[nodiscard]] bool check_any(const ParquetProbe<T>& probe) const noexcept {
    return detail::parquet::check_any(get_filter(), detail::Access::get_data(probe));
  }

 private:
  explicit ParquetFilterView(const ParquetColumnFilterView& view) noexcept
      : ParquetColumnFilterView(view) {}
};

/// A `ParquetColumnFilter` of physical values of type T. Its factories are those of that class,
/// without the `type` parameter.
template <ParquetType T>
class ParquetFilter : public ParquetColumnFilter {
  static constexpr ParquetColumnType kType = detail::parquet::get_column_type<T>();

 public:
  /// The class that probes this filter's bytes in place.
  using View = ParquetFilterView<T>;

  /// Makes an empty filter whose mean FPR is at most `fpr` with `key_count` distinct keys.
  [[nodiscard]] static ParquetFilter for_fpr(std::uint64_t key_count, double fpr,
                                             const ParquetOptions& options = {}) {
    return ParquetFilter(ParquetColumnFilter::for_fpr(kType, key_count, fpr, options));
  }

  /// Makes an empty filter of at least `key_count * bits_per_key` bits.
  [[nodiscard]] static ParquetFilter for_bits_per_key(std::uint64_t key_count, double bits_per_key,
                                                      const ParquetOptions& options = {}) {
    return ParquetFilter(
        ParquetColumnFilter::for_bits_per_key(kType, key_count, bits_per_key, options));
  }

  /// Makes an empty filter whose bitset has `size_bytes`, rounded up as `ParquetOptions` says.
  [[nodiscard]] static ParquetFilter with_bytes(std::uint64_t size_bytes,
                                                const ParquetOptions& options = {}) {
    return ParquetFilter(ParquetColumnFilter::with_bytes(kType, size_bytes, options));
  }

  /// Copies the stored filter at the start of `bytes` into `memory` (see `Options::memory`).
  [[nodiscard]] static ParquetFilter deserialize(Bytes bytes,
                                                 std::pmr::memory_resource* memory = nullptr) {
    return ParquetFilter(ParquetColumnFilter::deserialize(kType, bytes, memory));
  }

  /// Copies the filter that `view` shows into `memory` (see `Options::memory`).
  explicit ParquetFilter(const View& view, std::pmr::memory_resource* memory = nullptr)
      : ParquetColumnFilter(view, memory) {}

  /// Adds `key`.
  template <ParquetAddKey<T> K>
  void add(const K& key) noexcept {
    detail::add_hash(get_filter(),
                     detail::parquet::hash_value(detail::parquet::to_physical_value<T>(key)).hash);
  }
  void add(detail::MutableCharArray auto&&) = delete;

  /// Returns false only if `key` was never added. An integer outside the range of T misses.
  template <ParquetCheckKey<T> K>
  [[nodiscard]] bool check(const K& key) const noexcept {
    return detail::parquet::check_key<T>(get_filter(), key);
  }
  bool check(detail::MutableCharArray auto&&) const = delete;

  /// Returns whether any key of `probe` may be present. It stops at the first hit.
  [[nodiscard]] bool check_any(const ParquetProbe<T>& probe) const noexcept {
    return detail::parquet::check_any(get_filter(), detail::Access::get_data(probe));
  }

  /// Does what `ParquetColumnFilter::merge` does. Another T does not compile.
  void merge(const View& other) { ParquetColumnFilter::merge(other); }

  /// Does what `ParquetColumnFilter::intersect` does. Another T does not compile.
  void intersect(const View& other) { ParquetColumnFilter::intersect(other); }

 private:
  explicit ParquetFilter(ParquetColumnFilter&& filter) noexcept
      : ParquetColumnFilter(std::move(filter)) {}
};

}  // namespace bloomline
