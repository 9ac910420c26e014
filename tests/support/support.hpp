// The helpers that all unit tests share. It is their precompiled header.
#pragma once

#include "arrow_array.hpp"   // IWYU pragma: export
#include "assertions.hpp"    // IWYU pragma: export
#include "filters.hpp"       // IWYU pragma: export
#include "keys.hpp"          // IWYU pragma: export
#include "memory.hpp"        // IWYU pragma: export
#include "settings.hpp"      // IWYU pragma: export
#include "stored_bytes.hpp"  // IWYU pragma: export
