// A one-dimensional NumPy array as a series of columns.
#pragma once

#include <optional>
#include <vector>

#include "bloomline/column.hpp"
#include "interpreter.hpp"

namespace bloomline::python {

// Contiguous numbers are one column, in place. Other arrays are read in slices that fit in the
// cache, so the memory for strides, masks and UTF-8 does not grow with the array.
class NumpyColumn {
 public:
  // `mask` is None, or an array of bool that is true for nulls. With a `unit`, `values` are the
  // int64 counts of a datetime64 or timedelta64 array. Raises the exporter's error if it has no
  // buffer.
  NumpyColumn(nb::handle values, nb::handle mask, std::optional<TimeUnit> unit);

  // Returns whether the array has one dimension, and a type and byte order that read_slice knows.
  [[nodiscard]] bool is_supported() const noexcept;

  // Raises ValueError if a string holds a code point that UTF-8 cannot encode.
  void validate_text(const char* call) const;

  [[nodiscard]] std::size_t size() const noexcept;

  // Returns a column of one or more rows from `first_row` on, which is valid until the next call.
  // It needs no GIL.
  Column read_slice(std::size_t first_row);

 private:
  [[nodiscard]] const std::byte* find_row(std::size_t row) const noexcept;
  [[nodiscard]] std::size_t get_item_size() const noexcept;
  [[nodiscard]] bool is_contiguous() const noexcept;

  const std::byte* gather_items(std::size_t first_row, std::size_t row_count);
  Column read_fixed_size_values(const std::byte* items, std::size_t row_count) const;
  Column read_padded_strings(std::size_t first_row, std::size_t row_count);
  Bytes pack_validity(std::size_t first_row, std::size_t row_count);

  Buffer values_;
  std::optional<Buffer> mask_;
  std::optional<TimeUnit> unit_;
  char type_code_;  // Of the struct module, or 0 if it is not supported.

  std::vector<std::byte> slice_bytes_;
  std::vector<ByteSlice> slice_strings_;
  std::vector<std::uint8_t> slice_validity_;
};

}  // namespace bloomline::python
