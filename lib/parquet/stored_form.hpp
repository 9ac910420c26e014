// Reduces a column's physical and logical types to what the conversion of keys needs.
#pragma once

#include <string>

#include "bloomline/parquet_type.hpp"

namespace bloomline::detail::parquet {

// Keys of different categories are never equal.
enum class KeyCategory : std::uint8_t { number, time, bytes };

// The bytes that a writer hashes for a value.
struct StoredForm {
  enum class Encoding : std::uint8_t {
    integer,             // Little-endian, in INT32 or INT64.
    big_endian_integer,  // Two's complement, in FIXED_LEN_BYTE_ARRAY.
    floating_point,
    bytes,
    unknown,  // Writers differ, so a filter excludes nothing.
  };

  Encoding encoding = Encoding::unknown;
  std::size_t size = 0;  // In bytes. It is 0 where the size varies.
  std::int32_t scale = 0;
  std::uint64_t nanoseconds_per_unit = 1;
  // The range of the two integer encodings, as far as it lies within 64 bits.
  std::int64_t min = 0;
  std::uint64_t max = 0;
};

// Throws `invalid_argument` unless Parquet allows `type`. `call` starts the message. The other
// functions require a validated type.
void validate_type(const char* call, const ParquetColumnType& type);

// Returns the form of the column's own values.
StoredForm get_stored_form(const ParquetColumnType& type);

// Returns the form that keys of `category` take, and throws if the column has another category.
StoredForm get_stored_form(const char* call, const ParquetColumnType& type, KeyCategory category);

// Returns a name such as "INT64 TIMESTAMP(milliseconds)".
std::string format_type(const ParquetColumnType& type);
std::string_view get_unit_name(TimeUnit unit);

}  // namespace bloomline::detail::parquet
