// How a Parquet file describes a column, and the options of its filters.
#pragma once

#include <memory_resource>

#include "bloomline/key.hpp"

namespace bloomline {

/// A column's physical type. The values are those of Parquet's `Type`.
enum class ParquetPhysicalType : std::uint8_t {
  boolean,               ///< Always checks present: parquet-java leaves its filters empty.
  int32,                 ///< INT32.
  int64,                 ///< INT64.
  int96,                 ///< Takes 12-byte strings. A timestamp always checks present.
  float32,               ///< FLOAT.
  float64,               ///< DOUBLE.
  byte_array,            ///< BYTE_ARRAY.
  fixed_len_byte_array,  ///< FIXED_LEN_BYTE_ARRAY.
};

/// A column's logical type.
enum class ParquetLogicalType : std::uint8_t {
  none,              ///< No annotation, or a signed INT, STRING, ENUM, JSON, BSON or UUID.
  unsigned_integer,  ///< An unsigned INT.
  decimal,           ///< DECIMAL. On BYTE_ARRAY it always checks present, as lengths vary.
  date,              ///< DATE.
  time,              ///< TIME.
  timestamp,         ///< TIMESTAMP. Values are compared as stored, with no time zone conversion.
  float16,           ///< FLOAT16.
  other,             ///< Any other annotation, such as INTERVAL. Always checks present.
  unspecified,       ///< The caller gives physical values, as for `ParquetFilter<T>`.
};

/// A column, as the file's footer describes it.
struct ParquetColumnType {
  ParquetPhysicalType physical_type = ParquetPhysicalType::int64;  ///< The stored form.
  std::int32_t type_length = 0;  ///< The length of a FIXED_LEN_BYTE_ARRAY.
  ParquetLogicalType logical_type = ParquetLogicalType::none;  ///< What the stored form means.
  std::int32_t scale = 0;                                      ///< The scale of a DECIMAL.

  /// The unit of a TIME or TIMESTAMP, which must set it: the default is not a Parquet unit.
  TimeUnit unit = TimeUnit::days;

  /// Compares all fields.
  friend bool operator==(const ParquetColumnType&, const ParquetColumnType&) = default;
};

/// Optional settings of a Parquet filter's sizing call.
struct ParquetOptions {
  /// By default, sizes round up to a power of two of at most 128 MiB, because Arrow C++ reads no
  /// others. This allows any multiple of 32 bytes below 2 GiB, as the specification does.
  bool any_size = false;

  /// Supplies the blocks: see `Options::memory`.
  std::pmr::memory_resource* memory = nullptr;
};

/// Returns the length, with its header, of the stored filter that starts at `prefix`, for readers
/// that fetch a file in ranges. It needs only the header, which usually has at most 19 bytes.
/// Throws `truncated` if `prefix` ends inside the header, and `corrupt` if the header is corrupt.
[[nodiscard]] BLOOMLINE_API std::size_t parquet_stored_size(Bytes prefix);

}  // namespace bloomline
