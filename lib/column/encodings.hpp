// Reads the integers of a dictionary or run-end encoding.
#pragma once

#include "base/bits.hpp"
#include "kernels/kernel_table.hpp"

namespace bloomline::detail {

// The rows of `count` keys from key `first` on, after the selection. Its `array` is null.
inline ValueRange get_rows(const ColumnData& column, std::size_t first, std::size_t count) {
  return {.first = first,
          .count = count,
          .indices = column.selection != nullptr ? column.selection + first : nullptr};
}

// Returns the index in its array of entry `entry` of `range`.
inline std::size_t get_value_index(const ValueRange& range, std::size_t entry) {
  return range.indices != nullptr ? load_unaligned<std::uint32_t>(range.indices, entry)
                                  : range.first + entry;
}

// Writes the dictionary indices or run ends that `range` names, of which there are at most
// kChunkSize. A negative one becomes at least 2^63.
void load_integers(const ColumnKernels& kernels, const ColumnData& column, ValueRange range,
                   std::uint64_t* integers);

// Returns the end of one run, as a position.
std::int64_t get_run_end(const ColumnData& column, std::size_t run);

// Returns the first run in [first_run, end_run) that ends after `row`, or else end_run.
std::size_t find_run(const ColumnData& column, std::size_t row, std::size_t first_run,
                     std::size_t end_run);

// Returns the runs that hold the rows of a column that is not empty. Only these are validated, so
// every other search must stay within them. In an invalid column they may end one past the values.
ValueRange find_runs(const ColumnData& column);

// Whether the dictionary indices can serve as ValueRange::indices, in place.
inline bool has_dense_indices(const ColumnData& column) {
  return (column.index_type == ValueType::int32 || column.index_type == ValueType::uint32) &&
         column.selection == nullptr && column.row_validity.bits == nullptr;
}

// Returns the values that the rows of an encoded column share, if it is faster to probe each once
// than to probe each row: those of a small dictionary, or the runs of a column without a selection.
std::optional<ValueRange> find_shared_values(const ColumnData& column);

}  // namespace bloomline::detail
