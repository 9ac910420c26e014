// Hashes the rows of one or several columns for the caller.
#include "base/errors.hpp"
#include "column/chunks.hpp"

namespace bloomline {

void hash_batch(std::size_t column_count, detail::FunctionRef<Column(std::size_t)> get_column,
                std::span<std::uint64_t> hashes) {
  using detail::Code;
  if (column_count == 0) {
    detail::throw_error(Code::invalid_argument,
                        "hash_batch: columns is empty: expected at least one column");
  }
  const Column first_column = get_column(0);
  if (hashes.size() < first_column.size()) {
    detail::throw_error(Code::invalid_argument,
                        "hash_batch: hashes.size() is {}, but must be at least the row count {}",
                        hashes.size(), first_column.size());
  }
  const detail::KeyColumns keys{detail::find_column_kernels(), first_column.data(), column_count,
                                get_column};
  detail::validate_keys("hash_batch", keys);
  BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, keys);
  while (chunk.advance()) chunk.hash_rows(&hashes[chunk.get_first()]);
}

void hash_batch(std::span<const Column> columns, std::span<std::uint64_t> hashes) {
  hash_batch(columns.size(), [&](std::size_t index) { return columns[index]; }, hashes);
}

}  // namespace bloomline
