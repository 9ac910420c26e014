// Converts a C column to a Column.
#pragma once

#include <array>
#include <memory_resource>
#include <vector>

#include "bloomline/c/column.h"
#include "bloomline/column.hpp"

namespace bloomline::c_api {

// Throws if `keys` is null or has an invalid field.
Column to_column(const bloomline_column* keys);

// Converts an array of columns. The first 8 need no allocation.
class ColumnList {
 public:
  ColumnList(const bloomline_column* columns, std::size_t column_count);

  [[nodiscard]] std::span<const Column> get_columns() const { return columns_; }

 private:
  alignas(Column) std::array<std::byte, 8 * sizeof(Column)> buffer_;
  std::pmr::monotonic_buffer_resource memory_{buffer_.data(), buffer_.size(),
                                              std::pmr::new_delete_resource()};
  std::pmr::vector<Column> columns_{&memory_};
};

}  // namespace bloomline::c_api
