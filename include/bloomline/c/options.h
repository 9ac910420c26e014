// The settings of the calls that make a filter.
#ifndef BLOOMLINE_C_OPTIONS_H
#define BLOOMLINE_C_OPTIONS_H

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include "bloomline/c/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The kinds of filter. Kinds 2 to 6 take the physical values of a Parquet column.
enum {
  BLOOMLINE_BLOCKED = 0,         ///< `Filter`.
  BLOOMLINE_COUNTING = 1,        ///< `CountingFilter`, which supports removal.
  BLOOMLINE_PARQUET_INT32 = 2,   ///< `ParquetFilter<int32_t>`.
  BLOOMLINE_PARQUET_INT64 = 3,   ///< `ParquetFilter<int64_t>`.
  BLOOMLINE_PARQUET_FLOAT = 4,   ///< `ParquetFilter<float>`.
  BLOOMLINE_PARQUET_DOUBLE = 5,  ///< `ParquetFilter<double>`.
  BLOOMLINE_PARQUET_BYTES = 6,   ///< `ParquetFilter<std::string_view>`.
  BLOOMLINE_PARQUET_COLUMN = 7,  ///< `ParquetColumnFilter`, which converts keys to `parquet_type`.
  BLOOMLINE_SCALABLE = 8,        ///< `ScalableFilter`, which grows.
  BLOOMLINE_EXACT_SET = 9,  ///< The command's `dedup` state, as `bloomline_inspect` reports it.
  BLOOMLINE_INDEX = 10      ///< A stored `bloomline_index`, as `bloomline_inspect` reports it.
};

/// The layouts: where a key's bits lie inside its 64-byte block.
enum {
  BLOOMLINE_LAYOUT_CACHE_LINE = 0,       ///< Spread over the block. It needs the least memory.
  BLOOMLINE_LAYOUT_REGISTER_BLOCKED = 1  ///< In one word. It is faster, for FPRs of 0.1% or more.
};

/// The key kinds: what the writer declares the keys to be. They change no result.
enum {
  BLOOMLINE_KEYS_UNSPECIFIED = 0,  ///< Not declared.
  BLOOMLINE_KEYS_TEXT = 1,         ///< Strings.
  BLOOMLINE_KEYS_NUMBERS = 2       ///< Integers and floats.
};

/// The time units. Zero is not a unit, so a unit that was left unset is an error.
enum {
  BLOOMLINE_DAYS = 1,          ///< 86,400 seconds.
  BLOOMLINE_SECONDS = 2,       ///< Seconds.
  BLOOMLINE_MILLISECONDS = 3,  ///< Thousandths of a second.
  BLOOMLINE_MICROSECONDS = 4,  ///< Millionths of a second.
  BLOOMLINE_NANOSECONDS = 5    ///< Billionths of a second.
};

/// Parquet's physical types, with the values of its `Type`. See `ParquetPhysicalType`.
enum {
  BLOOMLINE_PHYSICAL_BOOLEAN = 0,              ///< BOOLEAN.
  BLOOMLINE_PHYSICAL_INT32 = 1,                ///< INT32.
  BLOOMLINE_PHYSICAL_INT64 = 2,                ///< INT64.
  BLOOMLINE_PHYSICAL_INT96 = 3,                ///< INT96.
  BLOOMLINE_PHYSICAL_FLOAT = 4,                ///< FLOAT.
  BLOOMLINE_PHYSICAL_DOUBLE = 5,               ///< DOUBLE.
  BLOOMLINE_PHYSICAL_BYTE_ARRAY = 6,           ///< BYTE_ARRAY.
  BLOOMLINE_PHYSICAL_FIXED_LEN_BYTE_ARRAY = 7  ///< FIXED_LEN_BYTE_ARRAY.
};

/// Parquet's logical types. See `ParquetLogicalType`.
enum {
  /// No annotation, or a signed INT, STRING, ENUM, JSON, BSON or UUID.
  BLOOMLINE_LOGICAL_NONE = 0,
  BLOOMLINE_LOGICAL_UNSIGNED_INTEGER = 1,  ///< An unsigned INT.
  BLOOMLINE_LOGICAL_DECIMAL = 2,           ///< DECIMAL.
  BLOOMLINE_LOGICAL_DATE = 3,              ///< DATE.
  BLOOMLINE_LOGICAL_TIME = 4,              ///< TIME.
  BLOOMLINE_LOGICAL_TIMESTAMP = 5,         ///< TIMESTAMP.
  BLOOMLINE_LOGICAL_FLOAT16 = 6,           ///< FLOAT16.
  BLOOMLINE_LOGICAL_OTHER = 7,             ///< Any other annotation. Always checks present.
  BLOOMLINE_LOGICAL_UNSPECIFIED = 8        ///< The caller gives physical values.
};

/// A Parquet column, as the file's footer describes it. Leave the fields that do not apply zero.
typedef struct bloomline_parquet_type {
  int32_t physical_type;  ///< One of `BLOOMLINE_PHYSICAL_*`.
  int32_t type_length;    ///< The length of a FIXED_LEN_BYTE_ARRAY.
  int32_t logical_type;   ///< One of `BLOOMLINE_LOGICAL_*`.
  int32_t scale;          ///< The scale of a DECIMAL.
  int32_t unit;           ///< The time unit of a TIME or TIMESTAMP.
} bloomline_parquet_type;

/// Supplies the memory of a filter, builder or index, and of what is copied or built from it.
/// `context` must outlive them all. Set both callbacks or neither. They must return normally: a
/// thread must not be cancelled in them.
typedef struct bloomline_allocator {
  /// Returns `size` bytes at a multiple of `alignment`, or null on failure.
  void* (*allocate)(void* context, size_t size, size_t alignment);
  /// Frees what `allocate` returned for the same `size` and `alignment`.
  void (*deallocate)(void* context, void* memory, size_t size, size_t alignment);
  void* context;  ///< The first argument of both callbacks.
} bloomline_allocator;

/// What the writer did to text keys. The library stores it and does not apply it: a reader must do
/// the same to its keys, and state that in the options of the call that opens the filter.
typedef struct bloomline_key_normalization {
  bool ignore_case;  ///< The keys were case-folded.
  bool trim;         ///< Leading and trailing spaces were removed.
} bloomline_key_normalization;

/// The settings of a new handle. All zeros, or a null pointer to it, gives the defaults. The
/// Parquet kinds reject a seed, key kind, key normalization or layout, and any `k` but 8.
typedef struct bloomline_options {
  int32_t kind;      ///< The kind of filter.
  int32_t k;         ///< The number of probes per key: see `Options::k`.
  uint64_t seed;     ///< Filters combine only if their seeds are equal.
  int32_t key_kind;  ///< One of `BLOOMLINE_KEYS_*`, which is stored for readers.
  bool mergeable;    ///< Makes filters of any key counts combine: see `Options::mergeable`.
  bool any_size;     ///< For the Parquet kinds: see `ParquetOptions::any_size`.
  bloomline_allocator allocator;                  ///< All zeros means the system allocator.
  bloomline_key_normalization key_normalization;  ///< What the caller does to text keys.
  int32_t layout;                                 ///< One of `BLOOMLINE_LAYOUT_*`.
  uint64_t max_bytes;  ///< The byte limit of a scalable filter or a builder. Zero means none.
  bloomline_parquet_type parquet_type;  ///< The column of a `BLOOMLINE_PARQUET_COLUMN`.
  /// To read a stored Parquet filter: the footer's `bloom_filter_length`, or zero if it has none.
  /// Only this length detects a corrupt size field.
  size_t parquet_stored_size;
} bloomline_options;

/// What a sizing call chooses.
typedef struct bloomline_shape {
  uint64_t size_bytes;  ///< The size of the blocks, without a header.
  int32_t k;            ///< The number of probes per key, or 0 for a scalable filter.
  int32_t layout;       ///< One of `BLOOMLINE_LAYOUT_*`.
} bloomline_shape;

/// What a filter was sized for. Both fields are zero if that is unknown.
typedef struct bloomline_sizing_target {
  uint64_t key_count;  ///< The number of distinct keys.
  double fpr;          ///< The false positive rate with that many keys.
} bloomline_sizing_target;

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
