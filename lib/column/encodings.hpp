// Resolves the rows of a dictionary or run-end encoding to its values.
#pragma once

#include "base/bits.hpp"
#include "column/chunks.hpp"

namespace bloomline::detail {

// Returns the dictionary indices or the run ends. The hash of each is its value, and that of a
// negative one is at least 2^63.
inline ValueArray get_index_array(const ColumnData& column) {
  return {.data = column.indices,
          .value_count = column.encoding == RowEncoding::dictionary ? column.row_count
                                                                    : column.values.value_count,
          .type = column.index_type,
          .width = 0};
}

// Returns the end of one run, as a position.
std::int64_t get_run_end(const ColumnData& column, std::size_t run);

// Returns the values of the runs that hold the rows of a column that is not empty. Only these runs
// are validated, so every search stays within them. In an invalid column they may end one past the
// values.
ValueRange find_runs(const ColumnData& column);

// Whether the dictionary indices can serve as ValueRange::indices in place, if all are in range.
inline bool has_dense_indices(const ColumnData& column) {
  return (column.index_type == ValueType::int32 || column.index_type == ValueType::uint32) &&
         column.selection == nullptr;
}

// Returns the value index of each of 1 to kChunkSize `rows`: in place if possible, else in
// `buffer`. The index of a null row is clamped to the values, so it is the same in every pass
// whatever the size of its chunk.
const std::uint32_t* decode_rows(const ColumnKernels& kernels, const ColumnData& column,
                                 const ValueRange& rows, std::uint32_t* buffer);

// Returns the values that the rows of one encoded column share, if it is faster to process each
// once than each row: those of a small dictionary, or the runs of a column without a selection.
std::optional<ValueRange> find_shared_values(const KeyColumns& keys);

}  // namespace bloomline::detail
