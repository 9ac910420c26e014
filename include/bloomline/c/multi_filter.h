// Checks keys against many filters.
//
// In C, an array of `bloomline_filter*` needs a cast to `const bloomline_filter* const*`.
#ifndef BLOOMLINE_C_MULTI_FILTER_H
#define BLOOMLINE_C_MULTI_FILTER_H

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include "bloomline/c/column.h"
#include "bloomline/c/filter.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Sets bit i of `bitmap`, low bit first, if `key` may be in `filters[i]`. They are blocked or
/// counting filters or views, of any sizes, layouts and seeds. It allocates nothing. It writes
/// exactly (`filter_count` + 7) / 8 bytes, and gives `BLOOMLINE_INVALID_ARGUMENT` if `bitmap_bytes`
/// is less. `hit_count`, which may be null, receives the number of set bits.
BLOOMLINE_API bloomline_status bloomline_check_filters(const bloomline_filter* const* filters,
                                                       size_t filter_count, uint64_t key,
                                                       uint8_t* bitmap, size_t bitmap_bytes,
                                                       size_t* hit_count);

/// Writes what `bloomline_check_batch` would for each of `filters`, which are those that
/// `bloomline_check_filters` takes. For n keys a bitmap has (n + 7) / 8 bytes, and that of
/// `filters[i]` starts at i times that length in `bitmaps`. It allocates nothing. Gives
/// `BLOOMLINE_INVALID_ARGUMENT` if `bitmaps_bytes` is too small. `hit_count`, which may be null,
/// receives the total number of set bits.
BLOOMLINE_API bloomline_status bloomline_check_filters_batch(const bloomline_filter* const* filters,
                                                             size_t filter_count,
                                                             const bloomline_column* keys,
                                                             uint8_t* bitmaps, size_t bitmaps_bytes,
                                                             size_t* hit_count);

/// An immutable, transposed copy of many filters: see `FilterIndex`.
typedef struct bloomline_index bloomline_index;

/// Copies `filters`, which are blocked filters or views. `allocator` may be null. Gives
/// `BLOOMLINE_INCOMPATIBLE`, naming the filter, unless all have one seed, layout, `k` and key
/// normalization, and each size divides the largest.
BLOOMLINE_API bloomline_status bloomline_index_create(const bloomline_filter* const* filters,
                                                      size_t filter_count,
                                                      const bloomline_allocator* allocator,
                                                      bloomline_index** out);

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
  size_t filter_count;  ///< The number of filters.
  size_t size_bytes;    ///< The memory of the transposed bits.
} bloomline_index_info;

/// Sets `*out` to the properties of `index`.
BLOOMLINE_API bloomline_status bloomline_index_get_info(const bloomline_index* index,
                                                        bloomline_index_info* out);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
