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

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
