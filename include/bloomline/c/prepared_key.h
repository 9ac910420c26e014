// Point lookups in a storage engine, and the compact form that they read in place.
//
// A lookup on the compact form needs no handle, and no lookup allocates.
#ifndef BLOOMLINE_C_PREPARED_KEY_H
#define BLOOMLINE_C_PREPARED_KEY_H

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include "bloomline/c/filter.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A key that is hashed and mixed once: see `PreparedKey`. It may be copied, and needs no freeing.
typedef struct bloomline_prepared_key {
  uint64_t opaque[12];  ///< Only `bloomline_prepare_key` writes these. They are no stored format.
} bloomline_prepared_key;

/// Prepares `key`, which is an integer or the result of a `bloomline_hash_*` call, for filters with
/// the seed, `k` and layout of `options`. `options` may be null, and an unset `k` means 8. Any
/// other filter gives the right result too, more slowly. The key normalization of `options` states
/// what the caller has applied to the key.
BLOOMLINE_API bloomline_status bloomline_prepare_key(uint64_t key, const bloomline_options* options,
                                                     bloomline_prepared_key* out);

/// Returns what `bloomline_check` does for the key that was prepared, and true for a null `key`.
BLOOMLINE_API bool bloomline_check_prepared(const bloomline_filter* filter,
                                            const bloomline_prepared_key* key);

/// Does what `bloomline_prefetch` does for the key that was prepared, and nothing for a null `key`.
BLOOMLINE_API void bloomline_prefetch_prepared(const bloomline_filter* filter,
                                               const bloomline_prepared_key* key);

/// Returns false only if `key` was never added to the filter whose compact form is at `bytes`, at
/// any alignment. It returns true for a null pointer, and for bytes that are truncated, that have
/// an unknown version, or that have another key normalization than `key` states. It verifies no
/// checksum, so corrupt blocks or a corrupt trailer can cause false negatives.
BLOOMLINE_API bool bloomline_check_compact(const void* bytes, size_t size,
                                           const bloomline_prepared_key* key);

/// Starts to load what `bloomline_check_compact` reads into the cache. It assumes that the filter
/// has the seed of `key`, and does nothing for a null pointer.
BLOOMLINE_API void bloomline_prefetch_compact(const void* bytes, size_t size,
                                              const bloomline_prepared_key* key);

/// Writes the compact form of a blocked filter or view to `buffer`, and its length to `*size`. That
/// is the size of the blocks plus 8 bytes, or plus 16 if the seed is not 0. Gives
/// `BLOOMLINE_INVALID_ARGUMENT` if `capacity` is less.
BLOOMLINE_API bloomline_status bloomline_serialize_compact(const bloomline_filter* filter,
                                                           void* buffer, size_t capacity,
                                                           size_t* size);

/// Copies the compact form in `bytes` to a blocked filter, which has no sizing target. It has the
/// options and errors of `bloomline_deserialize`, but does not detect all corruption.
BLOOMLINE_API bloomline_status bloomline_deserialize_compact(const void* bytes, size_t size,
                                                             const bloomline_options* options,
                                                             bloomline_filter** out);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
