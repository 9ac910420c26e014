// Adds, checks and removes keys.
//
// A single `key` is an integer, converted by value, or the result of a `bloomline_hash_*` call. The
// Parquet kinds take keys only as columns. These calls allocate nothing, unless a scalable filter
// grows or a counter overflows.
#ifndef BLOOMLINE_C_KEYS_H
#define BLOOMLINE_C_KEYS_H

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include "bloomline/c/column.h"
#include "bloomline/c/filter.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Adds `key`. A scalable filter that cannot grow gives `BLOOMLINE_LIMIT_EXCEEDED` or
/// `BLOOMLINE_OUT_OF_MEMORY`, and keeps every earlier key.
BLOOMLINE_API bloomline_status bloomline_add(bloomline_filter* filter, uint64_t key);

/// Adds the rows of `keys` that are not null. A scalable filter that cannot grow has added a prefix
/// of them. A Parquet filter gives `BLOOMLINE_INVALID_ARGUMENT` if one is not representable in its
/// column.
BLOOMLINE_API bloomline_status bloomline_add_batch(bloomline_filter* filter,
                                                   const bloomline_column* keys);

/// Does what `bloomline_add_batch` does, with working memory. `scratch` helps only on a filter of
/// 64 MiB or more, with more keys than blocks. 10 bytes per key is best, and any size is safe.
BLOOMLINE_API bloomline_status bloomline_add_batch_scratch(bloomline_filter* filter,
                                                           const bloomline_column* keys,
                                                           void* scratch, size_t scratch_bytes);

/// Returns false only if `key` was never added. It returns true for a null or Parquet `filter`.
BLOOMLINE_API bool bloomline_check(const bloomline_filter* filter, uint64_t key);

/// Starts to load the block of `key` into the cache. It does nothing for a null, Parquet or
/// scalable `filter`.
BLOOMLINE_API void bloomline_prefetch(const bloomline_filter* filter, uint64_t key);

/// Sets bit i of `bitmap`, low bit first, if key i of `keys` may be present. For n keys it writes
/// exactly (n + 7) / 8 bytes, and gives `BLOOMLINE_INVALID_ARGUMENT` if `bitmap_bytes` is less.
/// `hit_count`, which may be null, receives the number of set bits.
BLOOMLINE_API bloomline_status bloomline_check_batch(const bloomline_filter* filter,
                                                     const bloomline_column* keys, uint8_t* bitmap,
                                                     size_t bitmap_bytes, size_t* hit_count);

/// Does what `bloomline_check_batch` does, with the `scratch` of `bloomline_add_batch_scratch`.
BLOOMLINE_API bloomline_status bloomline_check_batch_scratch(const bloomline_filter* filter,
                                                             const bloomline_column* keys,
                                                             uint8_t* bitmap, size_t bitmap_bytes,
                                                             size_t* hit_count, void* scratch,
                                                             size_t scratch_bytes);

/// Sets `results[i]` to whether key i of `keys` may be present. Gives `BLOOMLINE_INVALID_ARGUMENT`
/// if `result_capacity` is less than the key count. `hit_count`, which may be null, receives the
/// number of hits.
BLOOMLINE_API bloomline_status bloomline_check_batch_bools(const bloomline_filter* filter,
                                                           const bloomline_column* keys,
                                                           bool* results, size_t result_capacity,
                                                           size_t* hit_count);

/// Writes the indices of the rows of `keys` that may be present to `rows`, in order, and their
/// number to `*hit_count`. `rows` may be the same array as the selection, or as keys that have no
/// selection and no encoding. Gives `BLOOMLINE_INVALID_ARGUMENT` if `row_capacity` is less than the
/// key count.
BLOOMLINE_API bloomline_status bloomline_select(const bloomline_filter* filter,
                                                const bloomline_column* keys, uint32_t* rows,
                                                size_t row_capacity, size_t* hit_count);

/// Adds `key` to a blocked or scalable filter, and sets `*was_present` to whether it checked
/// present before. The errors are those of `bloomline_add`.
BLOOMLINE_API bloomline_status bloomline_check_and_add(bloomline_filter* filter, uint64_t key,
                                                       bool* was_present);

/// Calls `bloomline_check_and_add` on each row of `keys` in order, so a repeat within the batch is
/// present. It writes `bitmap` and `hit_count` as `bloomline_check_batch` does. If a scalable
/// filter cannot grow, the clear bits are exactly the rows that were added.
BLOOMLINE_API bloomline_status bloomline_check_and_add_batch(bloomline_filter* filter,
                                                             const bloomline_column* keys,
                                                             uint8_t* bitmap, size_t bitmap_bytes,
                                                             size_t* hit_count);

/// Removes `key` once from a counting filter. Remove only keys that you added. `removed`, which may
/// be null, receives false if the key checks absent, and nothing has then changed.
BLOOMLINE_API bloomline_status bloomline_remove(bloomline_filter* filter, uint64_t key,
                                                bool* removed);

/// Calls `bloomline_remove` on each row of `keys` that is not null. `removed_count`, which may be
/// null, receives how many were removed.
BLOOMLINE_API bloomline_status bloomline_remove_batch(bloomline_filter* filter,
                                                      const bloomline_column* keys,
                                                      size_t* removed_count);

/// Adds `key` to a blocked filter that threads share. The bytes are those of a serial build.
BLOOMLINE_API bloomline_status bloomline_add_concurrent(bloomline_filter* filter, uint64_t key);

/// Adds the rows of `keys` that are not null to a blocked filter that threads share.
BLOOMLINE_API bloomline_status bloomline_add_batch_concurrent(bloomline_filter* filter,
                                                              const bloomline_column* keys);

/// Does what `bloomline_check_and_add` does, on a blocked filter that threads share. For each key,
/// at most one caller gets false.
BLOOMLINE_API bloomline_status bloomline_check_and_add_concurrent(bloomline_filter* filter,
                                                                  uint64_t key, bool* was_present);

/// Does what `bloomline_check_and_add_batch` does, on a blocked filter that threads share. Each key
/// has a clear bit for at most one row of one caller.
BLOOMLINE_API bloomline_status
bloomline_check_and_add_batch_concurrent(bloomline_filter* filter, const bloomline_column* keys,
                                         uint8_t* bitmap, size_t bitmap_bytes, size_t* hit_count);

/// Does what `bloomline_check` does. It takes no lock, and sees every add that happened before it.
BLOOMLINE_API bool bloomline_check_concurrent(const bloomline_filter* filter, uint64_t key);

/// Does what `bloomline_check_batch` does. It takes no lock, and sees every add that happened
/// before it.
BLOOMLINE_API bloomline_status bloomline_check_batch_concurrent(const bloomline_filter* filter,
                                                                const bloomline_column* keys,
                                                                uint8_t* bitmap,
                                                                size_t bitmap_bytes,
                                                                size_t* hit_count);

/// Does what `bloomline_select` does. It takes no lock, and sees every add that happened before it.
BLOOMLINE_API bloomline_status bloomline_select_concurrent(const bloomline_filter* filter,
                                                           const bloomline_column* keys,
                                                           uint32_t* rows, size_t row_capacity,
                                                           size_t* hit_count);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
