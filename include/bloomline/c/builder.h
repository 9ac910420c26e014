// Builds a filter for a number of keys that is not known in advance.
#ifndef BLOOMLINE_C_BUILDER_H
#define BLOOMLINE_C_BUILDER_H

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include "bloomline/c/column.h"
#include "bloomline/c/filter.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Collects keys, and then makes one blocked filter of the right size: see `FilterBuilder`. After
/// `BLOOMLINE_OUT_OF_MEMORY` from an add or a merge it has given up, so it never yields a partial
/// filter.
typedef struct bloomline_builder bloomline_builder;

/// Makes an empty builder for a filter with `fpr` and `options`, whose kind must be
/// `BLOOMLINE_BLOCKED`. The builder gives up once its estimated key count would exceed
/// `options->max_bytes / 24`. The errors are those of `bloomline_for_fpr`.
BLOOMLINE_API bloomline_status bloomline_builder_create(double fpr,
                                                        const bloomline_options* options,
                                                        bloomline_builder** out);

/// Copies the keys and the settings of `builder`.
BLOOMLINE_API bloomline_status bloomline_builder_copy(const bloomline_builder* builder,
                                                      bloomline_builder** out);

/// Frees a builder, and leaves the filters that it built valid. `builder` may be null.
BLOOMLINE_API void bloomline_builder_free(bloomline_builder* builder);

/// Adds `key`, which is an integer or the result of a `bloomline_hash_*` call.
BLOOMLINE_API bloomline_status bloomline_builder_add(bloomline_builder* builder, uint64_t key);

/// Adds the rows of `keys` that are not null.
BLOOMLINE_API bloomline_status bloomline_builder_add_batch(bloomline_builder* builder,
                                                           const bloomline_column* keys);

/// Adds the keys of `other`, whatever its settings. If `other` has given up, so does `builder`.
BLOOMLINE_API bloomline_status bloomline_builder_merge(bloomline_builder* builder,
                                                       const bloomline_builder* other);

/// Makes a filter that holds every key, and leaves `builder` as it is. If the builder has given up,
/// the filter passes every key.
BLOOMLINE_API bloomline_status bloomline_builder_build_filter(const bloomline_builder* builder,
                                                              bloomline_filter** out);

/// Writes the hashes of all keys to `hashes`, with some repeats, and their number to `*hash_count`.
/// Adding them to another builder restores this one, unless it has given up. If `hashes` is null
/// and `capacity` is 0, it only sets `*hash_count`. Otherwise it gives `BLOOMLINE_INVALID_ARGUMENT`
/// if `capacity` is less.
BLOOMLINE_API bloomline_status bloomline_builder_copy_hashes(const bloomline_builder* builder,
                                                             uint64_t* hashes, size_t capacity,
                                                             size_t* hash_count);

/// Frees the keys, and makes the builder yield a filter that passes every key.
BLOOMLINE_API bloomline_status bloomline_builder_give_up(bloomline_builder* builder);

/// Frees the keys, and resets a builder that has given up.
BLOOMLINE_API bloomline_status bloomline_builder_clear(bloomline_builder* builder);

/// The state of a builder.
typedef struct bloomline_builder_info {
  uint64_t estimated_count;  ///< The number of distinct keys: exact up to 8,192.
  size_t memory_bytes;       ///< The memory that the builder has allocated.
  bool passes_all;           ///< Whether the builder has given up.
} bloomline_builder_info;

/// Sets `*out` to the state of `builder`.
BLOOMLINE_API bloomline_status bloomline_builder_get_info(const bloomline_builder* builder,
                                                          bloomline_builder_info* out);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
