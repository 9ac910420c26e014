// Errors, the version, and the target.
#ifndef BLOOMLINE_C_STATUS_H
#define BLOOMLINE_C_STATUS_H

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "bloomline/detail/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The result of a call.
typedef enum bloomline_status {
  BLOOMLINE_OK = 0,                ///< The call succeeded.
  BLOOMLINE_INVALID_ARGUMENT = 1,  ///< An argument is out of range, or an output is too short.
  BLOOMLINE_INCOMPATIBLE = 2,      ///< Two filters cannot be combined.
  BLOOMLINE_CORRUPT = 3,           ///< Stored bytes are incomplete or corrupt, or are not a filter.
  BLOOMLINE_UNSUPPORTED = 4,  ///< An unknown version, type or target, or a call that a kind lacks.
  BLOOMLINE_IO = 5,           ///< The caller's `write` callback failed.
  BLOOMLINE_OUT_OF_MEMORY = 6,  ///< An allocation failed.
  BLOOMLINE_TRUNCATED = 7,      ///< A prefix ends inside the header. Retry with more bytes.
  BLOOMLINE_LIMIT_EXCEEDED = 8  ///< A scalable filter cannot grow within `max_bytes`.
} bloomline_status;

/// Returns the message of this thread's latest failure, or an empty string. It is valid until the
/// thread's next failure.
BLOOMLINE_API const char* bloomline_last_error(void);

/// Returns the library's version, as a static "major.minor.patch" string.
BLOOMLINE_API const char* bloomline_version(void);

/// Sets `*name` to the instruction set of the filters that are made from now on, as a static
/// string. Gives `BLOOMLINE_UNSUPPORTED` if the environment variable `BLOOMLINE_TARGET` names one
/// that this CPU or build does not support.
BLOOMLINE_API bloomline_status bloomline_active_target(const char** name);

/// Sets the active target of all threads, for tests and benchmarks. Existing filters keep theirs.
/// Gives `BLOOMLINE_UNSUPPORTED`, with the available targets, if `name` is not among them.
BLOOMLINE_API bloomline_status bloomline_force_target(const char* name);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
