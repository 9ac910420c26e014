// Writes and reads stored filters.
#ifndef BLOOMLINE_C_STORAGE_H
#define BLOOMLINE_C_STORAGE_H

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include "bloomline/c/filter.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Writes the stored form, which has `bloomline_info.serialized_size` bytes, to `buffer`. Gives
/// `BLOOMLINE_INVALID_ARGUMENT` if `capacity` is less.
BLOOMLINE_API bloomline_status bloomline_serialize(const bloomline_filter* filter, void* buffer,
                                                   size_t capacity);

/// Passes the stored form to `write` in pieces, without a copy. `context` is its first argument and
/// may be null. If `write` returns false, the call stops and gives `BLOOMLINE_IO`. The thread may
/// be cancelled in `write`.
BLOOMLINE_API bloomline_status bloomline_serialize_to(const bloomline_filter* filter,
                                                      bool (*write)(void* context, const void* data,
                                                                    size_t size),
                                                      void* context);

/// Copies the stored filter in `bytes`. Of `options` it uses the kind, the allocator, `max_bytes`,
/// the key normalization and the Parquet fields. A Parquet filter's `bytes` may continue past it.
/// Gives `BLOOMLINE_CORRUPT` if `bytes` are incomplete or corrupt, `BLOOMLINE_UNSUPPORTED` for
/// another kind or an unknown version, `BLOOMLINE_INCOMPATIBLE` if the filter has another key
/// normalization, and `BLOOMLINE_LIMIT_EXCEEDED` for a scalable filter that is larger than
/// `max_bytes`.
BLOOMLINE_API bloomline_status bloomline_deserialize(const void* bytes, size_t size,
                                                     const bloomline_options* options,
                                                     bloomline_filter** out);

/// Makes a view of the stored filter in `bytes`, which must outlive the view. It verifies the
/// checksum, and has the options and errors of `bloomline_deserialize`. A scalable filter has no
/// view.
BLOOMLINE_API bloomline_status bloomline_open(const void* bytes, size_t size,
                                              const bloomline_options* options,
                                              bloomline_filter** out);

/// Makes the view of `bloomline_open` in constant time, for hosts with their own checksums. Corrupt
/// blocks are not detected, and can cause false negatives.
BLOOMLINE_API bloomline_status bloomline_open_unverified(const void* bytes, size_t size,
                                                         const bloomline_options* options,
                                                         bloomline_filter** out);

/// Makes a view of `bloomline_info.blocks`, which must outlive the view. `options` must hold that
/// filter's kind, `k`, seed and layout. Gives `BLOOMLINE_INVALID_ARGUMENT` if `size` is not whole
/// blocks, or if `k` is unset for a kind other than Parquet's.
BLOOMLINE_API bloomline_status bloomline_over_blocks(const void* blocks, size_t size,
                                                     const bloomline_options* options,
                                                     bloomline_filter** out);

/// Reads only the 64-byte header at `bytes`, so that a host can learn the kind and how much more to
/// fetch. Gives `BLOOMLINE_TRUNCATED` if `size` is less, `BLOOMLINE_CORRUPT` if the header is
/// corrupt, and `BLOOMLINE_UNSUPPORTED` for an unknown version, kind or hash.
BLOOMLINE_API bloomline_status bloomline_inspect(const void* bytes, size_t size,
                                                 bloomline_info* out);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
