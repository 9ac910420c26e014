// Describes batches of keys, and hashes keys.
#ifndef BLOOMLINE_C_COLUMN_H
#define BLOOMLINE_C_COLUMN_H

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include "bloomline/arrow_abi.h"
#include "bloomline/c/options.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The column types. Each says what `values` points to, and which other fields it uses.
enum {
  BLOOMLINE_INT64 = 0,           ///< `int64_t`.
  BLOOMLINE_UINT64 = 1,          ///< `uint64_t`, or hashes.
  BLOOMLINE_INT32 = 2,           ///< `int32_t`.
  BLOOMLINE_UINT32 = 3,          ///< `uint32_t`.
  BLOOMLINE_INT16 = 4,           ///< `int16_t`.
  BLOOMLINE_UINT16 = 5,          ///< `uint16_t`.
  BLOOMLINE_INT8 = 6,            ///< `int8_t`.
  BLOOMLINE_UINT8 = 7,           ///< `uint8_t`.
  BLOOMLINE_FLOAT = 8,           ///< `float`.
  BLOOMLINE_DOUBLE = 9,          ///< `double`.
  BLOOMLINE_SLICES = 10,         ///< `bloomline_slice`.
  BLOOMLINE_OFFSETS32 = 11,      ///< `rows + 1` 32-bit offsets into `bytes`.
  BLOOMLINE_OFFSETS64 = 12,      ///< `rows + 1` 64-bit offsets into `bytes`.
  BLOOMLINE_FIXED_WIDTH = 13,    ///< Byte strings of `width` bytes each. They are never numbers.
  BLOOMLINE_INT128 = 14,         ///< Signed little-endian 128-bit integers.
  BLOOMLINE_UINT128 = 15,        ///< Unsigned little-endian 128-bit integers.
  BLOOMLINE_BOOLEANS = 16,       ///< Bits, low bit first, starting at bit `first_row`.
  BLOOMLINE_HALF_FLOAT = 17,     ///< IEEE 754 half-precision floats.
  BLOOMLINE_DECIMAL = 18,        ///< Integers of `width` bytes, divided by `10^scale`.
  BLOOMLINE_TIME32 = 19,         ///< Dates, times or durations, as `int32_t` counts of `unit`.
  BLOOMLINE_TIME64 = 20,         ///< The same, and timestamps, as `int64_t` counts of `unit`.
  BLOOMLINE_ARROW_VIEWS = 21,    ///< Arrow's 16-byte string views into `buffers`.
  BLOOMLINE_POINTER_VIEWS = 22,  ///< The 16-byte string views of DuckDB and Velox.
  BLOOMLINE_ARROW = 23,          ///< No `values` or `rows`: `arrow_schema` and `arrow_array`.
  BLOOMLINE_DICTIONARY = 24,     ///< No `values` or `rows`: `indices` into `encoded_values`.
  /// No `values`: `rows` rows from `first_row` on, of the runs that end at `indices` and hold
  /// `encoded_values`.
  BLOOMLINE_RUN_END = 25
};

/// A borrowed string.
typedef struct bloomline_slice {
  const void* data;  ///< The first byte. It may be null only if `size` is 0, or in a null row.
  size_t size;       ///< The number of bytes.
} bloomline_slice;

/// A batch of keys, read in place at any alignment, with the rules of the C++ `Column`. Leave the
/// fields that do not apply zero. A call gives `BLOOMLINE_INVALID_ARGUMENT`, before it changes
/// anything, for an invalid field, offset, slice, view, index or run end, and
/// `BLOOMLINE_UNSUPPORTED` for a nested Arrow type.
typedef struct bloomline_column {
  int32_t type;        ///< The column type.
  const void* values;  ///< One value for each row.
  size_t rows;         ///< The number of rows.
  const void* bytes;   ///< The strings that offsets refer to.
  size_t byte_count;   ///< The length of `bytes`.
  size_t width;        ///< The bytes in a fixed-width value, or in a decimal: 2, 4, 8, 16 or 32.
  /// Row i is null if bit `validity_offset + i` is clear, low bit first. It may be null. If set,
  /// it replaces the row bitmap of an Arrow array or of dictionary indices.
  const uint8_t* validity;
  size_t validity_offset;      ///< The bit of row 0 in `validity`.
  bool nulls_pass;             ///< Whether a null row checks present. It is never added or removed.
  bool has_selection;          ///< Set it if `selection` may be null because it is empty.
  const uint32_t* selection;   ///< The rows to use, in order. Without a selection, all are used.
  size_t selection_count;      ///< The length of `selection`.
  int32_t scale;               ///< The scale of a decimal.
  int32_t unit;                ///< The time unit of a time.
  size_t first_row;            ///< The position of row 0 among booleans or runs.
  const void* const* buffers;  ///< The data buffers of Arrow's string views.
  const int64_t* buffer_sizes;             ///< The length of each of `buffers`.
  size_t buffer_count;                     ///< The number of `buffers`.
  const struct ArrowSchema* arrow_schema;  ///< The type of `arrow_array`. It is not released.
  const struct ArrowArray* arrow_array;    ///< An Arrow array. It is not released.
  const struct bloomline_column* indices;  ///< The dictionary indices or run ends, as integers.
  const struct bloomline_column* encoded_values;  ///< The dictionary, or the value of each run.
} bloomline_column;

/// Returns the 64-bit hash of `key`. It equals that of the equal integer, if there is one.
BLOOMLINE_API uint64_t bloomline_hash_double(double key);

/// Returns the hash of the equal `double`. Unlike a cast, it keeps a subnormal `key` when the CPU
/// treats denormals as zero.
BLOOMLINE_API uint64_t bloomline_hash_float(float key);

/// Returns the hash of the `size` bytes at `data`. If `data` is null and `size` is not
/// 0, it sets `bloomline_last_error` and returns `BLOOMLINE_NULL_HASH`.
BLOOMLINE_API uint64_t bloomline_hash_bytes(const void* data, size_t size);

/// Sets `*out` to the hash of `unscaled / 10^scale`, where `unscaled` is a
/// little-endian two's complement integer of `size` bytes. Equal numbers have one hash at any size
/// and scale.
BLOOMLINE_API bloomline_status bloomline_hash_decimal(const void* unscaled, size_t size,
                                                      int32_t scale, uint64_t* out);

/// Sets `*out` to the hash of a date, time of day, timestamp or duration of `count`
/// units, which is the same in every unit. Gives `BLOOMLINE_INVALID_ARGUMENT` for an unknown
/// `unit`.
BLOOMLINE_API bloomline_status bloomline_hash_time(int64_t count, int32_t unit, uint64_t* out);

/// Returns the hash of a key of several columns. Combine from the left: `accumulated_hash` is that
/// of the columns so far, and `column_hash` that of one more column, which must not be a combined
/// hash itself.
BLOOMLINE_API uint64_t bloomline_hash_combine(uint64_t accumulated_hash, uint64_t column_hash);

/// The hash of a null in a key of several columns.
#define BLOOMLINE_NULL_HASH UINT64_C(0xb7e151628aed2a6b)

/// Writes one key for each row of `columns` to `hashes`, combined in order by
/// `bloomline_hash_combine`. `hashes` must not overlap the columns. It allocates nothing. Gives
/// `BLOOMLINE_INVALID_ARGUMENT` if `column_count` is 0, the columns differ in size, or
/// `hash_capacity` is less than that size.
BLOOMLINE_API bloomline_status bloomline_hash_batch(const bloomline_column* columns,
                                                    size_t column_count, uint64_t* hashes,
                                                    size_t hash_capacity);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
