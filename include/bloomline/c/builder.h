// Builds a filter for a number of keys that is not known in advance.
#ifndef BLOOMLINE_C_BUILDER_H
#define BLOOMLINE_C_BUILDER_H

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include "bloomline/c/column.h"
#include "bloomline/c/filter.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Collects keys, and then makes a blocked filter or a runtime filter of the right size: see
/// `FilterBuilder`. After `BLOOMLINE_OUT_OF_MEMORY` from an add or a merge it passes every key, so
/// it never yields a partial filter.
typedef struct bloomline_builder bloomline_builder;

/// Makes an empty builder for a filter with `fpr` and `options`, whose kind must be
/// `BLOOMLINE_BLOCKED`. Past `options->max_bytes / 24` distinct keys it continues in one filter of
/// `max_bytes`, and switches to pass-all once that misses the FPR. Dense integers stay exact. The
/// errors are those of `bloomline_for_fpr`.
BLOOMLINE_API bloomline_status bloomline_builder_create(double fpr,
                                                        const bloomline_options* options,
                                                        bloomline_builder** out);

/// Does what `bloomline_builder_create` does, for a filter with `bits_per_key`.
BLOOMLINE_API bloomline_status bloomline_builder_for_bits_per_key(double bits_per_key,
                                                                  const bloomline_options* options,
                                                                  bloomline_builder** out);

/// Copies the keys and the settings of `builder`.
BLOOMLINE_API bloomline_status bloomline_builder_copy(const bloomline_builder* builder,
                                                      bloomline_builder** out);

/// Frees a builder, and leaves the filters that it built valid. `builder` may be null.
BLOOMLINE_API void bloomline_builder_free(bloomline_builder* builder);

/// Adds `key`, which is an integer or the result of a `bloomline_hash_*` call. The builder cannot
/// tell which, so its runtime filter then has no bounds and no list of keys: add integers as a
/// column to get those.
BLOOMLINE_API bloomline_status bloomline_builder_add(bloomline_builder* builder, uint64_t key);

/// Adds the rows of `keys` that are not null.
BLOOMLINE_API bloomline_status bloomline_builder_add_batch(bloomline_builder* builder,
                                                           const bloomline_column* keys);

/// Adds a key for each row of `columns`, as `bloomline_hash_batch` combines it. A row with a null
/// in any column is not added. Gives `BLOOMLINE_INVALID_ARGUMENT` if `column_count` is 0 or the
/// columns differ in size.
BLOOMLINE_API bloomline_status bloomline_builder_add_rows(bloomline_builder* builder,
                                                          const bloomline_column* columns,
                                                          size_t column_count);

/// Adds the keys of `other`: see `FilterBuilder::merge`. If `other` passes every key, so does
/// `builder`. Gives `BLOOMLINE_INCOMPATIBLE` for another key normalization.
BLOOMLINE_API bloomline_status bloomline_builder_merge(bloomline_builder* builder,
                                                       const bloomline_builder* other);

/// Makes a filter that holds every key, and leaves `builder` as it is. If the byte limit does not
/// allow the FPR, the filter passes every key.
BLOOMLINE_API bloomline_status bloomline_builder_build_filter(const bloomline_builder* builder,
                                                              bloomline_filter** out);

/// Passes the stored form to `write`, as `bloomline_serialize_to` does, in one piece. It moves a
/// builder between processes, and also carries pass-all.
BLOOMLINE_API bloomline_status bloomline_builder_serialize_to(
    const bloomline_builder* builder, bool (*write)(void* context, const void* data, size_t size),
    void* context);

/// Restores a stored builder, with its settings. Of `options` it uses the allocator and the key
/// normalization. The errors are those of `bloomline_deserialize`.
BLOOMLINE_API bloomline_status bloomline_builder_deserialize(const void* bytes, size_t size,
                                                             const bloomline_options* options,
                                                             bloomline_builder** out);

/// States that keys are missing. It frees the keys, and the builder's filters then pass every key.
BLOOMLINE_API bloomline_status bloomline_builder_give_up(bloomline_builder* builder);

/// Frees the keys, and resets pass-all.
BLOOMLINE_API bloomline_status bloomline_builder_clear(bloomline_builder* builder);

/// The state of a builder.
typedef struct bloomline_builder_info {
  uint64_t estimated_count;  ///< The number of distinct keys: exact up to 8,192.
  size_t memory_bytes;       ///< The memory that the builder has allocated.
  bool passes_all;           ///< Whether the builder has switched to pass-all.
} bloomline_builder_info;

/// Sets `*out` to the state of `builder`.
BLOOMLINE_API bloomline_status bloomline_builder_get_info(const bloomline_builder* builder,
                                                          bloomline_builder_info* out);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
