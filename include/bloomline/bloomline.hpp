// All of the C++ API but the Parquet filters, which are in <bloomline/parquet.hpp>.
#pragma once

#include "bloomline/builder.hpp"               // IWYU pragma: export
#include "bloomline/classic.hpp"               // IWYU pragma: export
#include "bloomline/counting.hpp"              // IWYU pragma: export
#include "bloomline/filter.hpp"                // IWYU pragma: export
#include "bloomline/filter_index.hpp"          // IWYU pragma: export
#include "bloomline/multi_filter.hpp"          // IWYU pragma: export
#include "bloomline/prepared_key.hpp"          // IWYU pragma: export
#include "bloomline/runtime_filter_probe.hpp"  // IWYU pragma: export
#include "bloomline/scalable.hpp"              // IWYU pragma: export
#include "bloomline/target.hpp"                // IWYU pragma: export
