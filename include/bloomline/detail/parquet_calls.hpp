// Not public: the data of the Parquet filters, and the entry points of lib/parquet.
#pragma once

#include "bloomline/detail/filter_base.hpp"
#include "bloomline/parquet_type.hpp"

namespace bloomline::detail {

// The hashes of the keys of a predicate.
struct ParquetHashes {
  ParquetColumnType column_type;
  std::vector<std::uint64_t> hashes;
  bool always_matches = false;
};

namespace parquet {

BLOOMLINE_API Shape choose_shape_for_fpr(std::uint64_t key_count, double fpr, bool any_size);
BLOOMLINE_API FilterStorage make_for_fpr(const ParquetColumnType& type, std::uint64_t key_count,
                                         double fpr, const ParquetOptions& options);
BLOOMLINE_API FilterStorage make_for_bits(const ParquetColumnType& type, std::uint64_t key_count,
                                          double bits_per_key, const ParquetOptions& options);
BLOOMLINE_API FilterStorage make_with_bytes(const ParquetColumnType& type, std::uint64_t size_bytes,
                                            const ParquetOptions& options);
BLOOMLINE_API FilterData view_blocks(const ParquetColumnType& type, Bytes blocks);
BLOOMLINE_API FilterData open_stored(const ParquetColumnType& type, Bytes bytes,
                                     std::optional<std::size_t> stored_size);
BLOOMLINE_API std::size_t get_serialized_size(const FilterData& filter) noexcept;
BLOOMLINE_API void write_serialized(const FilterData& filter, ByteSink sink);

struct ValueHash {
  std::uint64_t hash;
  bool is_unique;  // False for a float zero or NaN, which equals values that have other hashes.
};

// These two are instantiated for each ParquetType.
template <class T>
BLOOMLINE_API ValueHash hash_value(T value) noexcept;
template <class T>
BLOOMLINE_API bool check_value(const FilterData& filter, T value) noexcept;

// The conversions that a batch applies. They ignore the CPU's rounding and denormal modes.
BLOOMLINE_API double widen_to_double(float value) noexcept;
BLOOMLINE_API float round_to_float(double value) noexcept;
template <class T>
BLOOMLINE_API T round_integer(std::uint64_t word, bool is_signed) noexcept;

BLOOMLINE_API std::size_t check_column(const FilterData& filter, const ParquetColumnType& type,
                                       const ColumnData& column, const ResultSpan& results);
BLOOMLINE_API void add_column(const FilterData& filter, const ParquetColumnType& type,
                              const ColumnData& column);
BLOOMLINE_API ParquetHashes hash_column(const ParquetColumnType& type, const ColumnData& column);
BLOOMLINE_API bool check_any(const FilterData& filter,
                             std::span<const std::uint64_t> hashes) noexcept;
inline bool check_any(const FilterData& filter, const ParquetHashes& probe) noexcept {
  return probe.always_matches || check_any(filter, probe.hashes);
}

// These two ignore the fields that a type does not use.
BLOOMLINE_API bool is_same_type(const ParquetColumnType& left,
                                const ParquetColumnType& right) noexcept;
BLOOMLINE_API void require_same_type(const char* call, const ParquetColumnType& left,
                                     const ParquetColumnType& right);

BLOOMLINE_API void intersect_filters(FilterStorage& filter, const ParquetColumnType& type,
                                     const FilterData& other);

template <class T>
constexpr ParquetColumnType get_column_type() noexcept {
  using enum ParquetPhysicalType;
  return {.physical_type = std::same_as<T, std::int32_t>   ? int32
                           : std::same_as<T, std::int64_t> ? int64
                           : std::same_as<T, float>        ? float32
                           : std::same_as<T, double>       ? float64
                                                           : byte_array,
          .logical_type = ParquetLogicalType::unspecified};
}

template <class T, class K>
T to_physical_value(const K& key) noexcept {
  if constexpr (TextKey<T>) {
    return get_key_bytes(key);
  } else if constexpr (std::same_as<T, double> && std::same_as<K, float>) {
    return widen_to_double(key);
  } else if constexpr (std::same_as<T, float> && std::same_as<K, double>) {
    return round_to_float(key);
  } else if constexpr (FloatKey<T> && IntegerKey<K>) {
    return round_integer<T>(static_cast<std::uint64_t>(key), std::is_signed_v<K>);
  } else {
    return static_cast<T>(key);
  }
}

// An INT32 column may be signed or unsigned, so it represents the values from -2^31 to 2^32 - 1.
template <class T, class K>
bool check_key(const FilterData& filter, const K& key) noexcept {
  if constexpr (std::same_as<T, std::int32_t>) {
    if (!std::in_range<std::int32_t>(key) && !std::in_range<std::uint32_t>(key)) return false;
  }
  return check_value(filter, to_physical_value<T>(key));
}

}  // namespace parquet

// `Blocks` is FilterData or FilterStorage.
template <class Blocks>
struct ParquetData {
  Blocks filter;
  ParquetColumnType column_type;
};

// The overloads that FilterBase and FixedSizeFilterBase call.

template <class Blocks>
const FilterData& get_filter_data(const ParquetData<Blocks>& data) noexcept {
  return data.filter;
}

// The short-batch rule covers physical values of the column's own type, which need no conversion.
template <class Blocks,
          RangeOf<std::int32_t, std::int64_t, float, double, std::string_view, std::string> Keys,
          class Callback>
bool try_short_batch(const ParquetData<Blocks>& data, const Keys& keys, Callback callback) {
  using K = std::ranges::range_value_t<Keys>;
  using T = std::conditional_t<TextKey<K>, std::string_view, K>;
  const std::size_t count = std::ranges::size(keys);
  if (count == 0 || count > kMaxShortBatchSize ||
      data.column_type != parquet::get_column_type<T>()) {
    return false;
  }
  std::array<std::uint64_t, kMaxShortBatchSize> hashes;
  for (std::size_t i = 0; i < count; ++i) {
    const parquet::ValueHash value = parquet::hash_value<T>(load_key(keys, i));
    if (!value.is_unique) return false;
    hashes[i] = value.hash;
  }
  callback(data.filter, HashSpan{hashes.data(), count});
  return true;
}

template <class Blocks>
std::size_t check_column(const ParquetData<Blocks>& data, const ColumnData& column,
                         const ResultSpan& results, std::span<std::byte> /*scratch*/) {
  return parquet::check_column(data.filter, data.column_type, column, results);
}

inline void add_column(const ParquetData<FilterStorage>& data, const ColumnData& column,
                       std::span<std::byte> /*scratch*/) {
  parquet::add_column(data.filter, data.column_type, column);
}

template <class Blocks>
std::size_t get_serialized_size(const ParquetData<Blocks>& data) noexcept {
  return parquet::get_serialized_size(data.filter);
}

template <class Blocks>
void write_serialized(const ParquetData<Blocks>& data, ByteSink sink) {
  parquet::write_serialized(data.filter, sink);
}

}  // namespace bloomline::detail
