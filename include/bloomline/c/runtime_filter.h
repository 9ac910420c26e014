// The runtime filter of a join, and the probe of a scan thread.
//
// An engine may cast its `int32_t` selections to `uint32_t*`, and its bitmaps of `uint64_t` words
// to `uint8_t*`. A call writes only the bytes that hold results, so zero the last word first.
#ifndef BLOOMLINE_C_RUNTIME_FILTER_H
#define BLOOMLINE_C_RUNTIME_FILTER_H

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include "bloomline/c/builder.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Excludes the rows and ranges that cannot match a join's keys: see `RuntimeFilter`. It is
/// immutable. A null row matches only if its column has `nulls_pass` and the build side had a null.
typedef struct bloomline_runtime_filter bloomline_runtime_filter;

/// Makes the runtime filter of the keys of `builder`, and leaves `builder` as it is.
BLOOMLINE_API bloomline_status bloomline_builder_build_runtime_filter(
    const bloomline_builder* builder, bloomline_runtime_filter** out);

/// Frees a runtime filter, and leaves its probes valid. `filter` may be null.
BLOOMLINE_API void bloomline_runtime_filter_free(bloomline_runtime_filter* filter);

/// The description of a runtime filter. Each field is the `RuntimeFilter` member of that name.
typedef struct bloomline_runtime_filter_info {
  bool is_empty;      ///< The build side had no key other than null.
  bool passes_all;    ///< Every key checks present. Ranges may still be excluded.
  bool is_exact;      ///< The filter is empty or a bitmap.
  bool has_null;      ///< The build side had a row with a null.
  bool has_bounds;    ///< The keys are integers, and the next two fields are set.
  int64_t min_key;    ///< The smallest key.
  int64_t max_key;    ///< The largest key.
  size_t size_bytes;  ///< The size of the bitmap or of the Bloom filter.
} bloomline_runtime_filter_info;

/// Sets `*out` to the description of `filter`.
BLOOMLINE_API bloomline_status bloomline_runtime_filter_get_info(
    const bloomline_runtime_filter* filter, bloomline_runtime_filter_info* out);

/// Writes the distinct keys in ascending order to `keys`, and their number to `*key_count`, for an
/// `IN` predicate. Sets `*has_keys` to false, and writes nothing else, if there are more than
/// `capacity` or the filter has no such list: see `RuntimeFilter::copy_keys`.
BLOOMLINE_API bloomline_status
bloomline_runtime_filter_copy_keys(const bloomline_runtime_filter* filter, int64_t* keys,
                                   size_t capacity, size_t* key_count, bool* has_keys);

/// Does what `bloomline_check` does. It returns true for a null `filter`.
BLOOMLINE_API bool bloomline_runtime_filter_check(const bloomline_runtime_filter* filter,
                                                  uint64_t key);

/// Does what `bloomline_check_batch` does.
BLOOMLINE_API bloomline_status bloomline_runtime_filter_check_batch(
    const bloomline_runtime_filter* filter, const bloomline_column* keys, uint8_t* bitmap,
    size_t bitmap_bytes, size_t* hit_count);

/// Does what `bloomline_select` does.
BLOOMLINE_API bloomline_status bloomline_runtime_filter_select(
    const bloomline_runtime_filter* filter, const bloomline_column* keys, uint32_t* rows,
    size_t row_capacity, size_t* hit_count);

/// Returns false only if no integer from `min_key` to `max_key`, inclusive, is a key. It returns
/// true for a null `filter`.
BLOOMLINE_API bool bloomline_runtime_filter_check_range(const bloomline_runtime_filter* filter,
                                                        int64_t min_key, int64_t max_key);

/// Sets bit i of `bitmap` if a value from row i of `min_keys` to row i of `max_keys` may be a key:
/// see `RuntimeFilter::check_ranges`. The outputs are those of `bloomline_check_batch`.
BLOOMLINE_API bloomline_status bloomline_runtime_filter_check_ranges(
    const bloomline_runtime_filter* filter, const bloomline_column* min_keys,
    const bloomline_column* max_keys, uint8_t* bitmap, size_t bitmap_bytes, size_t* hit_count);

/// Passes the stored form to `write`, as `bloomline_serialize_to` does, in one piece.
BLOOMLINE_API bloomline_status bloomline_runtime_filter_serialize_to(
    const bloomline_runtime_filter* filter,
    bool (*write)(void* context, const void* data, size_t size), void* context);

/// Restores a stored runtime filter. Of `options` it uses the allocator and the key normalization.
/// The errors are those of `bloomline_deserialize`.
BLOOMLINE_API bloomline_status bloomline_runtime_filter_deserialize(
    const void* bytes, size_t size, const bloomline_options* options,
    bloomline_runtime_filter** out);

/// The state of one scan thread: see `RuntimeFilterProbe`. It pauses while nearly all rows pass.
typedef struct bloomline_runtime_probe bloomline_runtime_probe;

/// Makes a probe of `filter`, which shares the filter's memory.
BLOOMLINE_API bloomline_status bloomline_runtime_probe_create(
    const bloomline_runtime_filter* filter, bloomline_runtime_probe** out);

/// Frees a probe. `probe` may be null.
BLOOMLINE_API void bloomline_runtime_probe_free(bloomline_runtime_probe* probe);

/// Writes the indices of the rows of `keys` that may match, as `bloomline_select` does.
BLOOMLINE_API bloomline_status bloomline_runtime_probe_select(bloomline_runtime_probe* probe,
                                                              const bloomline_column* keys,
                                                              uint32_t* rows, size_t row_capacity,
                                                              size_t* hit_count);

/// Does what `bloomline_runtime_probe_select` does, for the keys of several columns that
/// `bloomline_builder_add_rows` added. Give every column the same selection, or none. It allocates
/// only for more than 8 columns.
BLOOMLINE_API bloomline_status bloomline_runtime_probe_select_rows(
    bloomline_runtime_probe* probe, const bloomline_column* columns, size_t column_count,
    uint32_t* rows, size_t row_capacity, size_t* hit_count);

/// Sets the bits of the rows of `keys` that may match, as `bloomline_check_batch` does.
BLOOMLINE_API bloomline_status bloomline_runtime_probe_check_batch(bloomline_runtime_probe* probe,
                                                                   const bloomline_column* keys,
                                                                   uint8_t* bitmap,
                                                                   size_t bitmap_bytes,
                                                                   size_t* hit_count);

/// Checks each of `values` once, and keeps the results in place of any earlier ones.
BLOOMLINE_API bloomline_status bloomline_runtime_probe_set_dictionary(
    bloomline_runtime_probe* probe, const bloomline_column* values);

/// Does what `bloomline_runtime_probe_select` does, for `indices` into the kept dictionary. Gives
/// `BLOOMLINE_INVALID_ARGUMENT` if none was set, or if an index is outside it.
BLOOMLINE_API bloomline_status bloomline_runtime_probe_select_by_dictionary(
    bloomline_runtime_probe* probe, const bloomline_column* indices, uint32_t* rows,
    size_t row_capacity, size_t* hit_count);

/// What a probe has done so far.
typedef struct bloomline_probe_statistics {
  uint64_t row_count;           ///< The rows that it was given.
  uint64_t selected_row_count;  ///< The rows that passed.
  uint64_t paused_row_count;    ///< The rows that it was given while it was paused.
  bool is_paused;               ///< Whether it will skip the filter for the next batch.
} bloomline_probe_statistics;

/// Sets `*out` to the counts of all calls on `probe`.
BLOOMLINE_API bloomline_status bloomline_runtime_probe_get_statistics(
    const bloomline_runtime_probe* probe, bloomline_probe_statistics* out);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
