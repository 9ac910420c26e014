// A skip index over thousands of filters.
#ifndef BLOOMLINE_C_FILTER_INDEX_H
#define BLOOMLINE_C_FILTER_INDEX_H

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include "bloomline/c/column.h"
#include "bloomline/c/filter.h"

#ifdef __cplusplus
extern "C" {
#endif

/// An immutable, transposed copy of many filters: see `FilterIndex`.
typedef struct bloomline_index bloomline_index;

/// Copies `filters`, which are blocked filters or views. `allocator` may be null. Gives
/// `BLOOMLINE_INCOMPATIBLE`, naming the filter, unless all have one seed, layout, `k` and key
/// normalization, and each size divides the largest.
BLOOMLINE_API bloomline_status bloomline_index_create(const bloomline_filter* const* filters,
                                                      size_t filter_count,
                                                      const bloomline_allocator* allocator,
                                                      bloomline_index** out);

/// Reads the stored index in `bytes` in place. They must outlive the index. It verifies the
/// checksum. Of `options` it uses the key normalization. The errors are those of `bloomline_open`.
BLOOMLINE_API bloomline_status bloomline_index_open(const void* bytes, size_t size,
                                                    const bloomline_options* options,
                                                    bloomline_index** out);

/// Does what `bloomline_index_open` does in constant time, for hosts with their own checksums.
/// Corrupt rows are not detected, and can cause false negatives.
BLOOMLINE_API bloomline_status bloomline_index_open_unverified(const void* bytes, size_t size,
                                                               const bloomline_options* options,
                                                               bloomline_index** out);

/// Does what `bloomline_index_open` does, but copies the index with the allocator of `options`.
BLOOMLINE_API bloomline_status bloomline_index_deserialize(const void* bytes, size_t size,
                                                           const bloomline_options* options,
                                                           bloomline_index** out);

/// Writes the stored form, which has `bloomline_index_info.serialized_size` bytes, to `buffer`.
/// Gives `BLOOMLINE_INVALID_ARGUMENT` if `capacity` is less.
BLOOMLINE_API bloomline_status bloomline_index_serialize(const bloomline_index* index, void* buffer,
                                                         size_t capacity);

/// Passes the stored form to `write` in pieces, as `bloomline_serialize_to` does.
BLOOMLINE_API bloomline_status bloomline_index_serialize_to(
    const bloomline_index* index, bool (*write)(void* context, const void* data, size_t size),
    void* context);

/// Frees an index. `index` may be null.
BLOOMLINE_API void bloomline_index_free(bloomline_index* index);

/// Writes the indices of the filters that may hold `key` to `filter_indices`, ascending, and their
/// number to `*match_count`. Later entries may be overwritten. Gives `BLOOMLINE_INVALID_ARGUMENT`
/// if `capacity` is less than the number of filters.
BLOOMLINE_API bloomline_status bloomline_index_select_filters(const bloomline_index* index,
                                                              uint64_t key,
                                                              uint32_t* filter_indices,
                                                              size_t capacity, size_t* match_count);

/// Does what `bloomline_index_select_filters` does, for the filters that may hold at least one of
/// `keys`. With no keys it selects none.
BLOOMLINE_API bloomline_status bloomline_index_select_filters_any(const bloomline_index* index,
                                                                  const bloomline_column* keys,
                                                                  uint32_t* filter_indices,
                                                                  size_t capacity,
                                                                  size_t* match_count);

/// Does what `bloomline_index_select_filters` does, for the filters that may hold every one of
/// `keys`. With no keys it selects all.
BLOOMLINE_API bloomline_status bloomline_index_select_filters_all(const bloomline_index* index,
                                                                  const bloomline_column* keys,
                                                                  uint32_t* filter_indices,
                                                                  size_t capacity,
                                                                  size_t* match_count);

/// The properties of an index.
typedef struct bloomline_index_info {
  size_t filter_count;     ///< The number of filters.
  size_t size_bytes;       ///< The memory of the transposed bits.
  size_t serialized_size;  ///< The length of the stored form.
} bloomline_index_info;

/// Sets `*out` to the properties of `index`.
BLOOMLINE_API bloomline_status bloomline_index_get_info(const bloomline_index* index,
                                                        bloomline_index_info* out);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
