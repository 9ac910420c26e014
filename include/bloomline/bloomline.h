// All of the C API, for C99 and later. Each call wraps the C++ call of the same name.
//
// Errors: no exception leaves the library. A call that fails returns its status, and changes no
// filter unless its contract says otherwise. `bloomline_last_error` then names the cause. A pointer
// may be null only where its contract says so, or where its size is 0. Any other null pointer gives
// `BLOOMLINE_INVALID_ARGUMENT`. Any call that allocates can give `BLOOMLINE_OUT_OF_MEMORY`.
//
// Lifetimes: a call keeps no pointer to its arguments unless its contract says so. The caller owns
// each handle that a call writes to `out`, and `out` is unchanged after a failure.
//
// Threads: any number of threads may pass one handle as a pointer to const at once. A call that
// takes it as non-const needs exclusive access. The calls that end in `_concurrent` are the
// exception: they may run beside one another, and beside no other call on that filter.
//
// Stack: a call with up to 64 keys uses at most 8 KiB, and any call at most 32 KiB.
#ifndef BLOOMLINE_BLOOMLINE_H
#define BLOOMLINE_BLOOMLINE_H

#include "bloomline/c/builder.h"         // IWYU pragma: export
#include "bloomline/c/column.h"          // IWYU pragma: export
#include "bloomline/c/filter.h"          // IWYU pragma: export
#include "bloomline/c/filter_index.h"    // IWYU pragma: export
#include "bloomline/c/keys.h"            // IWYU pragma: export
#include "bloomline/c/multi_filter.h"    // IWYU pragma: export
#include "bloomline/c/options.h"         // IWYU pragma: export
#include "bloomline/c/parquet.h"         // IWYU pragma: export
#include "bloomline/c/prepared_key.h"    // IWYU pragma: export
#include "bloomline/c/runtime_filter.h"  // IWYU pragma: export
#include "bloomline/c/status.h"          // IWYU pragma: export
#include "bloomline/c/storage.h"         // IWYU pragma: export

#endif
