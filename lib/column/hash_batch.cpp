// Hashes the rows of one or several columns for the caller.
#include <algorithm>

#include "base/errors.hpp"
#include "column/chunks.hpp"

namespace bloomline {

void hash_batch(std::size_t column_count, detail::FunctionRef<Column(std::size_t)> get_column,
                std::span<std::uint64_t> hashes) {
  using detail::Code;
  using detail::kChunkSize;
  if (column_count == 0) {
    detail::throw_error(Code::invalid_argument,
                        "hash_batch: columns is empty: expected at least one column");
  }
  const std::size_t row_count = get_column(0).size();
  if (hashes.size() < row_count) {
    detail::throw_error(Code::invalid_argument,
                        "hash_batch: hashes.size() is {}, but must be at least the row count {}",
                        hashes.size(), row_count);
  }
  const detail::ColumnKernels& kernels = detail::find_column_kernels();
  for (std::size_t i = 0; i < column_count; ++i) {
    const Column column = get_column(i);
    if (column.size() != row_count) {
      detail::throw_error(Code::invalid_argument,
                          "hash_batch: column {} has {} rows, but column 0 has {}", i,
                          column.size(), row_count);
    }
    detail::validate_column("hash_batch", kernels, column.data());
  }

  for (std::size_t first = 0; first < row_count; first += kChunkSize) {
    const std::size_t count = std::min(kChunkSize, row_count - first);
    for (std::size_t i = 0; i < column_count; ++i) {
      const Column column = get_column(i);
      detail::ChunkReader reader(kernels, column.data());
      const detail::ValueRange values = reader.read_chunk(first, count);
      detail::HashBuffer buffer;
      std::uint64_t* const output = i == 0 ? &hashes[first] : buffer.data();
      kernels.hash_values(values, output);
      if (values.valid != nullptr) kernels.replace_nulls(values.valid, count, kNullHash, output);
      if (i != 0) kernels.combine_hashes(output, count, &hashes[first]);
    }
  }
}

void hash_batch(std::span<const Column> columns, std::span<std::uint64_t> hashes) {
  hash_batch(columns.size(), [&](std::size_t index) { return columns[index]; }, hashes);
}

}  // namespace bloomline
