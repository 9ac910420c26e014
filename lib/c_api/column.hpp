// Converts a C column to a Column.
#pragma once

#include "bloomline/c/column.h"
#include "bloomline/column.hpp"
#include "status.hpp"

namespace bloomline::c_api {

template <class T>
std::span<const T> get_values(const bloomline_column& keys) {
  return require_span(static_cast<const T*>(keys.values), keys.rows, "column.values");
}

inline bool has_selection(const bloomline_column& keys) {
  return keys.has_selection || keys.selection != nullptr || keys.selection_count != 0;
}

// Throws if `keys` is null or has an invalid field.
Column to_column(const bloomline_column* keys);

}  // namespace bloomline::c_api
