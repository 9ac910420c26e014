// A one-dimensional NumPy array as a series of columns.
#pragma once

#include <optional>
#include <vector>

#include "bloomline/column.hpp"
#include "interpreter.hpp"
#include "keys/key_context.hpp"

namespace bloomline::python {

// The memory of one slice of a NumpyColumn. Contiguous numbers need none.
struct NumpySliceBuffers {
  std::vector<std::byte> bytes;
  std::vector<ByteSlice> strings;
  std::vector<std::uint8_t> validity;
};

class NumpyColumn {
 public:
  // `mask` is None, or an array of bool that is true for nulls. With a `unit`, `values` are the
  // int64 counts of a datetime64 or timedelta64 array. Raises the exporter's error if it has no
  // buffer.
  NumpyColumn(nb::handle values, nb::handle mask, std::optional<TimeUnit> unit);

  // Returns whether the array has one dimension, and a type and byte order that read_slice knows.
  [[nodiscard]] bool is_supported() const noexcept;

  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] KeyCategory get_category() const noexcept;

  // Throws if a string among the rows holds a code point that UTF-8 cannot encode. It needs no GIL.
  void validate_text(std::size_t first_row, std::size_t row_count, const char* call) const;

  // Returns the most rows of a slice whose buffers fit in the cache.
  [[nodiscard]] std::size_t get_max_slice_size() const noexcept;

  // Returns the column of `row_count` rows from `first_row` on, which may borrow `buffers`. Throws
  // as validate_text does. It needs no GIL.
  Column read_slice(std::size_t first_row, std::size_t row_count, NumpySliceBuffers& buffers,
                    const char* call) const;

 private:
  [[nodiscard]] const std::byte* find_row(std::size_t row) const noexcept;
  [[nodiscard]] std::size_t get_item_size() const noexcept;
  [[nodiscard]] bool is_contiguous() const noexcept;
  [[nodiscard]] bool has_padded_strings() const noexcept;

  const std::byte* gather_items(std::size_t first_row, std::size_t row_count,
                                std::vector<std::byte>& bytes) const;
  Column read_fixed_size_values(const std::byte* items, std::size_t row_count) const;
  Column read_padded_strings(std::size_t first_row, std::size_t row_count,
                             NumpySliceBuffers& buffers) const;
  Bytes pack_validity(std::size_t first_row, std::size_t row_count,
                      std::vector<std::uint8_t>& validity) const;

  Buffer values_;
  std::optional<Buffer> mask_;
  std::optional<TimeUnit> unit_;
  char type_code_;  // Of the struct module, or 0 if it is not supported.
};

}  // namespace bloomline::python
