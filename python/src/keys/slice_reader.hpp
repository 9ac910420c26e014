// Turns consecutive rows of a KeyBatch into one column for the library. It needs no GIL.
#pragma once

#include <memory>

#include "keys/key_batch.hpp"

namespace bloomline::python {

struct KeySlice {
  // Returns the elements that belong to the slice, of an array with one for each row of the part.
  template <class T>
  [[nodiscard]] std::span<T> get_rows(std::span<T> elements) const {
    return elements.subspan(first_row, keys.size());
  }

  Column keys;  // Text is normalized, and rows of several values are hashed.
  std::size_t first_row;
  std::size_t thread_index;
  IncompleteRows incomplete_rows;  // With Variants::collect. Row 0 is the slice's first.
};

// Each thread has its own reader, which holds the memory of one slice.
class SliceReader {
 public:
  SliceReader(const KeyBatch& batch, std::size_t thread_index) noexcept
      : batch_(batch), thread_index_(thread_index) {}

  // `end_row` is a result of find_slice_end. The slice is valid until the next call.
  KeySlice read_slice(std::size_t first_row, std::size_t end_row);

 private:
  struct ColumnBuffers {
    NumpySliceBuffers numpy;
    std::unique_ptr<TextNormalizer> normalizer;
    std::vector<std::uint8_t> validity;
    std::vector<std::uint64_t> hashes;
  };

  Column read_column(const KeyColumn& column, std::size_t first_row, std::size_t row_count,
                     ColumnBuffers& buffers) const;
  void hash_rows(KeySlice& slice, std::size_t row_count);
  void find_incomplete_rows(KeySlice& slice) const;

  const KeyBatch& batch_;
  std::size_t thread_index_;
  ColumnBuffers buffers_;                      // Of the slice's own column.
  std::vector<ColumnBuffers> column_buffers_;  // Of each column, if there are several.
};

}  // namespace bloomline::python
