// Converts a C column to a Column.
#pragma once

#include "bloomline/c/column.h"
#include "bloomline/column.hpp"

namespace bloomline::c_api {

// Throws if `keys` is null or has an invalid field.
Column to_column(const bloomline_column* keys);

}  // namespace bloomline::c_api
