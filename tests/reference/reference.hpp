// The filters in the plainest code, written from docs/format.md and the Parquet specification. It
// shares nothing with the library, and the tests compare every target with its bytes and results.
#pragma once

#include "blocked_filter.hpp"  // IWYU pragma: export
#include "decimal_hash.hpp"    // IWYU pragma: export
#include "key_hash.hpp"        // IWYU pragma: export
#include "parquet_filter.hpp"  // IWYU pragma: export
