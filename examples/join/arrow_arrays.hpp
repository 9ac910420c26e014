// Views Arrow's arrays as Bloomline's columns.
#pragma once

#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <parquet/exception.h>

#include <bloomline/column.hpp>
#include <deque>
#include <span>
#include <vector>

// Returns the value of `result`, or throws its status.
template <class T>
T get_value(arrow::Result<T> result) {
  PARQUET_THROW_NOT_OK(result.status());
  return result.MoveValueUnsafe();
}

// Shares an array's buffers through the C data interface, and keeps them alive.
class ExportedArray {
 public:
  explicit ExportedArray(const arrow::Array& array) {
    PARQUET_THROW_NOT_OK(arrow::ExportArray(array, &array_, &schema_));
  }
  ExportedArray(const ExportedArray&) = delete;
  ExportedArray& operator=(const ExportedArray&) = delete;
  ~ExportedArray() {
    array_.release(&array_);
    schema_.release(&schema_);
  }

  [[nodiscard]] bloomline::Column get_column() const {
    return bloomline::Column::from_arrow(schema_, array_);
  }

 private:
  ArrowSchema schema_{};
  ArrowArray array_{};
};

// Does the same for several arrays.
class ExportedArrays {
 public:
  explicit ExportedArrays(const arrow::ArrayVector& arrays) {
    for (const auto& array : arrays) columns_.push_back(arrays_.emplace_back(*array).get_column());
  }

  [[nodiscard]] std::span<const bloomline::Column> get_columns() const { return columns_; }

 private:
  std::deque<ExportedArray> arrays_;  // A deque never moves its elements.
  std::vector<bloomline::Column> columns_;
};
