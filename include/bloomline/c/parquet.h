// Skips Parquet row groups.
#ifndef BLOOMLINE_C_PARQUET_H
#define BLOOMLINE_C_PARQUET_H

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include "bloomline/c/column.h"
#include "bloomline/c/filter.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The keys of a predicate, converted and hashed once for all row groups of a column.
typedef struct bloomline_probe bloomline_probe;

/// Hashes `keys` for the filters of `kind`, which takes physical values: `BLOOMLINE_PARQUET_INT32`
/// to `BLOOMLINE_PARQUET_BYTES`. Gives `BLOOMLINE_UNSUPPORTED` for another kind, and
/// `BLOOMLINE_INVALID_ARGUMENT` for keys of another category, such as strings for INT32.
BLOOMLINE_API bloomline_status bloomline_probe_create(int32_t kind, const bloomline_column* keys,
                                                      bloomline_probe** out);

/// Converts `keys` by value for the filters of a column of `type`. A value that is not
/// representable in the column misses, but a float column rounds it. Gives
/// `BLOOMLINE_INVALID_ARGUMENT` if `type` is not a valid Parquet type, or if the keys are of
/// another category, such as plain integers for a timestamp.
BLOOMLINE_API bloomline_status bloomline_probe_create_for_type(const bloomline_parquet_type* type,
                                                               const bloomline_column* keys,
                                                               bloomline_probe** out);

/// Frees a probe. `probe` may be null.
BLOOMLINE_API void bloomline_probe_free(bloomline_probe* probe);

/// Sets `*out` to whether every filter matches `probe`, so that none needs to be read.
BLOOMLINE_API bloomline_status bloomline_probe_always_matches(const bloomline_probe* probe,
                                                              bool* out);

/// Sets `*out` to whether any key of `probe` may be present. False means that the row group can be
/// skipped. Gives `BLOOMLINE_INCOMPATIBLE` if `probe` is for another kind or column type.
BLOOMLINE_API bloomline_status bloomline_check_any(const bloomline_filter* filter,
                                                   const bloomline_probe* probe, bool* out);

/// Sets `*out` to the length, with its header, of the stored Parquet filter that starts at `bytes`.
/// It needs only the header. Gives `BLOOMLINE_TRUNCATED` if `size` ends inside the header, and
/// `BLOOMLINE_CORRUPT` if the header is corrupt.
BLOOMLINE_API bloomline_status bloomline_parquet_stored_size(const void* bytes, size_t size,
                                                             size_t* out);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
