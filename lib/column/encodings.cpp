#include "column/encodings.hpp"

#include <algorithm>
#include <ranges>

#include "base/bits.hpp"
#include "kernels/pipeline/tuning.hpp"

namespace bloomline::detail {

void load_integers(const ColumnKernels& kernels, const ColumnData& column, ValueRange range,
                   std::uint64_t* integers) {
  const ValueArray array{.data = column.indices, .type = column.index_type, .width = 0};
  range.array = &array;
  range.valid = nullptr;
  kernels.hash_values(range, integers);
}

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

std::size_t find_run(const ColumnData& column, std::size_t row, std::size_t first_run,
                     std::size_t end_run) {
  const auto position = static_cast<std::int64_t>(column.first_row + row);
  const auto runs = std::views::iota(first_run, end_run);
  return *std::ranges::partition_point(
      runs, [&](std::size_t run) { return get_run_end(column, run) <= position; });
}

ValueRange find_runs(const ColumnData& column) {
  const std::size_t run_count = column.values.value_count;
  const std::size_t first_run = find_run(column, 0, 0, run_count);
  const std::size_t last_run = find_run(column, column.row_count - 1, first_run, run_count);
  return {.array = &column.values, .first = first_run, .count = last_run + 1 - first_run};
}

std::optional<ValueRange> find_shared_values(const ColumnData& column) {
  if (column.encoding == RowEncoding::plain || column.selected_count == 0) return std::nullopt;
  if (column.encoding == RowEncoding::run_end) {
    return column.selection == nullptr ? std::optional(find_runs(column)) : std::nullopt;
  }
  const std::size_t value_count = column.values.value_count;
  if (value_count == 0 || value_count > kMaxDictionaryTableSize ||
      value_count > column.selected_count / kMinRowsPerDictionaryValue) {
    return std::nullopt;
  }
  return ValueRange{.array = &column.values, .count = value_count};
}

}  // namespace bloomline::detail
