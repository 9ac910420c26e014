// Column types, single keys, and predicates on how a Parquet column stores a key.
#pragma once

#include "support.hpp"

namespace test::parquet_column {

using Physical = ParquetPhysicalType;
using Logical = ParquetLogicalType;
using detail::Int128;
using std::string_view_literals::operator""sv;

inline constexpr ParquetColumnType kInt32 = {.physical_type = Physical::int32};
inline constexpr ParquetColumnType kInt64 = {.physical_type = Physical::int64};
inline constexpr ParquetColumnType kUint32 = {Physical::int32, 0, Logical::unsigned_integer};
inline constexpr ParquetColumnType kUint64 = {Physical::int64, 0, Logical::unsigned_integer};
inline constexpr ParquetColumnType kFloat16 = {Physical::fixed_len_byte_array, 2, Logical::float16};
inline constexpr ParquetColumnType kFloat = {.physical_type = Physical::float32};
inline constexpr ParquetColumnType kDouble = {.physical_type = Physical::float64};
inline constexpr ParquetColumnType kDate = {Physical::int32, 0, Logical::date};
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr ParquetColumnType make_decimal_type(Physical physical, int scale, int length = 0) {
  return {physical, length, Logical::decimal, scale};
}

constexpr ParquetColumnType make_fixed_decimal_type(int length, int scale) {
  return make_decimal_type(Physical::fixed_len_byte_array, scale, length);
}

constexpr ParquetColumnType make_timestamp_type(TimeUnit unit) {
  return {Physical::int64, 0, Logical::timestamp, 0, unit};
}

// These borrow `value`, which lives until the end of the full expression.
template <class T>
Column make_key(const T& value) {
  return std::span(&value, 1);
}

Column make_decimal(const auto& value, int scale) {
  return Column::from_decimals({&value, sizeof value}, sizeof value, scale);
}

Column make_time(const auto& count, TimeUnit unit) {
  return Column::from_times(std::span(&count, 1), unit);
}

inline Column make_half_float(const std::uint16_t& bits) {
  return Column::from_half_floats({&bits, 1});
}

// Returns a filter that holds the plain encoding `stored`: a string, or a number's bytes.
template <class T>
ParquetFilter<std::string_view> make_filter_with_stored_value(const T& stored) {
  auto filter = ParquetFilter<std::string_view>::with_bytes(64);
  if constexpr (std::is_arithmetic_v<T>) {
    filter.add(std::as_bytes(std::span(&stored, 1)));
  } else {
    filter.add(stored);
  }
  return filter;
}

// Returns whether the first key hits, and verifies that a batch and a probe agree on that.
inline bool check_blocks(const ParquetColumnType& type, const Column& key, Bytes blocks) {
  const auto view = ParquetColumnFilterView::over_blocks(type, blocks);
  const bool is_hit = count_hits(view, key) == 1;
  CHECK(view.check_any(ParquetColumnProbe(type, key)) == is_hit);
  return is_hit;
}

inline bool hits_uniform_filter(const ParquetColumnType& type, const Column& key,
                                std::uint8_t fill) {
  return check_blocks(type, key, std::vector<std::uint8_t>(64, fill));
}

bool is_stored_as(const ParquetColumnType& type, const Column& key, const auto& stored) {
  const auto expected = make_filter_with_stored_value(stored);
  auto filter = ParquetColumnFilter::with_bytes(type, 64);
  filter.add_batch(key);
  return filter.serialize() == expected.serialize() && check_blocks(type, key, expected.blocks()) &&
         !hits_uniform_filter(type, key, 0);
}

inline bool is_add_rejected(const ParquetColumnType& type, const Column& key,
                            std::string_view cause) {
  auto filter = ParquetColumnFilter::with_bytes(type, 64);
  return describe_error_mismatch([&] { filter.add_batch(key); }, Error::Code::invalid_argument,
                                 {cause})
      .empty();
}

inline bool is_unrepresentable(const ParquetColumnType& type, const Column& key) {
  return !hits_uniform_filter(type, key, 0xff) &&
         is_add_rejected(type, key, "is not representable");
}

inline bool is_always_present(const ParquetColumnType& type, const Column& key) {
  return hits_uniform_filter(type, key, 0) && ParquetColumnProbe(type, key).always_matches();
}

inline bool is_ambiguous(const ParquetColumnType& type, const Column& key) {
  return is_always_present(type, key) && is_add_rejected(type, key, "no unique stored form");
}

}  // namespace test::parquet_column
