#include "column/encodings.hpp"

#include <algorithm>
#include <cassert>
#include <ranges>

#include "kernels/pipeline/tuning.hpp"

namespace bloomline::detail {
namespace {

// Returns the first run in [first_run, end_run) that ends after `row`, or else end_run, by binary
// search.
std::size_t find_run(const ColumnData& column, std::size_t row, std::size_t first_run,
                     std::size_t end_run) {
  const auto position = static_cast<std::int64_t>(column.first_row + row);
  const auto runs = std::views::iota(first_run, end_run);
  return *std::ranges::partition_point(
      runs, [&](std::size_t run) { return get_run_end(column, run) <= position; });
}

// A cursor over the runs. It searches only for a row that is in neither the current run nor the
// next, so ascending rows take linear time.
void decode_run_rows(const ColumnData& column, const ValueRange& rows, std::uint32_t* indices) {
  const ValueRange runs = find_runs(column);
  const std::size_t end_run = runs.first + runs.count;
  std::size_t run = runs.first;
  // The rows that are known to lie in `run`. The range starts empty.
  std::int64_t run_start = 0;
  std::int64_t run_end = 0;
  const auto first_row = static_cast<std::int64_t>(column.first_row);
  for (std::size_t i = 0; i < rows.count; ++i) {
    const std::size_t row = get_value_index(rows, i);
    const auto signed_row = static_cast<std::int64_t>(row);
    if (signed_row < run_start || signed_row >= run_end) {
      const bool is_in_next_run =
          i > 0 && signed_row >= run_end && signed_row < get_run_end(column, run + 1) - first_row;
      run = is_in_next_run ? run + 1 : find_run(column, row, runs.first, end_run);
      assert(run < end_run);
      run_start = signed_row;
      run_end = get_run_end(column, run) - first_row;
    }
    indices[i] = static_cast<std::uint32_t>(run);
  }
}

}  // namespace

std::int64_t get_run_end(const ColumnData& column, std::size_t run) {
  using enum ValueType;
  switch (column.index_type) {
    case int8: return load_unaligned<std::int8_t>(column.indices, run);
    case uint8: return load_unaligned<std::uint8_t>(column.indices, run);
    case int16: return load_unaligned<std::int16_t>(column.indices, run);
    case uint16: return load_unaligned<std::uint16_t>(column.indices, run);
    case int32: return load_unaligned<std::int32_t>(column.indices, run);
    case uint32: return load_unaligned<std::uint32_t>(column.indices, run);
    default: return load_unaligned<std::int64_t>(column.indices, run);
  }
}

ValueRange find_runs(const ColumnData& column) {
  const std::size_t run_count = column.values.value_count;
  const std::size_t first_run = find_run(column, 0, 0, run_count);
  const std::size_t last_run = find_run(column, column.row_count - 1, first_run, run_count);
  return {&column.values, first_run, last_run + 1 - first_run};
}

const std::uint32_t* decode_rows(const ColumnKernels& kernels, const ColumnData& column,
                                 const ValueRange& rows, std::uint32_t* buffer) {
  assert(column.encoding != RowEncoding::plain && rows.count <= kChunkSize);
  if (column.encoding == RowEncoding::run_end) {
    decode_run_rows(column, rows, buffer);
    return buffer;
  }
  const auto max_index =
      static_cast<std::uint32_t>(std::max<std::size_t>(column.values.value_count, 1) - 1);
  if (has_dense_indices(column)) {
    const auto* const indices = static_cast<const std::uint32_t*>(column.indices) + rows.first;
    if (rows.valid == nullptr || kernels.find_max_index(indices, rows.count) <= max_index) {
      return indices;
    }
  }
  const ValueArray array = get_index_array(column);
  kernels.load_indices({&array, rows.first, rows.count, rows.indices}, max_index, buffer);
  return buffer;
}

std::optional<ValueRange> find_shared_values(const KeyColumns& keys) {
  const ColumnData& column = keys.column;
  if (column.encoding == RowEncoding::plain || column.selected_count == 0 ||
      keys.column_count != 1) {
    return std::nullopt;
  }
  if (column.encoding == RowEncoding::run_end) {
    return column.selection == nullptr ? std::optional(find_runs(column)) : std::nullopt;
  }
  const std::size_t value_count = column.values.value_count;
  if (value_count == 0 || value_count > kMaxDictionaryTableSize ||
      value_count > column.selected_count / kMinRowsPerDictionaryValue) {
    return std::nullopt;
  }
  return ValueRange{&column.values, 0, value_count};
}

}  // namespace bloomline::detail
