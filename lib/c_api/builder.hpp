// The builder handle.
#pragma once

#include "bloomline/builder.hpp"
#include "bloomline/c/builder.h"
#include "options.hpp"

struct bloomline_builder {                // NOLINT(readability-identifier-naming)
  bloomline::c_api::SharedMemory memory;  // It is destroyed after `builder`.
  bloomline::FilterBuilder builder;
};
