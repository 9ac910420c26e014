// validate_keys of chunks.hpp. It checks everything that a batch call will read from a column, in a
// pass of its own over the chunks, so that an error comes before any result or update.
#include <algorithm>
#include <utility>

#include "base/bits.hpp"
#include "base/errors.hpp"
#include "base/value_traits.hpp"
#include "column/chunks.hpp"
#include "column/encodings.hpp"

namespace bloomline::detail {
namespace {

void validate_selection(const char* call, const ColumnKernels& kernels, const ColumnData& column) {
  if (kernels.find_max_index(column.selection, column.selected_count) < column.row_count) return;
  for (std::size_t i = 0;; ++i) {
    if (const auto row = load_unaligned<std::uint32_t>(column.selection, i);
        row >= column.row_count) {
      throw_error(Code::invalid_argument,
                  "{}: selection entry {} is row {}, but the column has {} rows", call, i, row,
                  column.row_count);
    }
  }
}

void validate_dictionary_indices(const char* call, const ColumnKernels& kernels,
                                 const ColumnData& column) {
  const std::uint64_t value_count = column.values.value_count;
  const std::uint64_t quick_limit = std::min<std::uint64_t>(value_count, std::uint64_t{1} << 31);
  if (has_dense_indices(column) &&
      kernels.find_max_index(static_cast<const std::uint32_t*>(column.indices), column.row_count) <
          quick_limit) {
    return;
  }
  const ValueArray index_array = get_index_array(column);
  BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, kernels,
                                 {&index_array, 0, column.selected_count, column.selection});
  auto* const narrow_indices = reinterpret_cast<std::uint32_t*>(chunk.get_hash_buffer().data());
  while (chunk.advance()) {
    kernels.load_indices(chunk.get_values(), UINT32_MAX, narrow_indices);
    if (kernels.find_max_index(narrow_indices, chunk.get_count()) < quick_limit) continue;
    // A null row may hold any index, such as the -1 of pandas.
    const HashSpan indices = chunk.hash_keys();
    const Validity validity = column.row_validity;
    for (std::size_t i = 0; i < indices.count; ++i) {
      const std::size_t row = get_value_index(chunk.get_values(), i);
      const bool is_valid =
          validity.bits == nullptr || test_bit(validity.bits, validity.bit_offset + row);
      if (is_valid & (indices[i] >= value_count)) {
        throw_error(Code::invalid_argument,
                    "{}: row {} has dictionary index {}, but the dictionary has {} values", call,
                    row, static_cast<std::int64_t>(indices[i]), value_count);
      }
    }
  }
}

// Only the runs of the column's rows are checked, so that a slice costs no more than its size.
void validate_run_ends(const char* call, const ColumnKernels& kernels, const ColumnData& column) {
  const ValueRange runs = find_runs(column);
  const std::size_t run_count = column.values.value_count;
  if (runs.first + runs.count > run_count) {
    throw_error(Code::invalid_argument, "{}: the last run end is {}, but the rows end at {}", call,
                run_count == 0 ? 0 : get_run_end(column, run_count - 1),
                column.first_row + column.row_count);
  }
  std::int64_t previous_end = runs.first == 0 ? 0 : get_run_end(column, runs.first - 1);
  const ValueArray end_array = get_index_array(column);
  BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, kernels, {&end_array, runs.first, runs.count});
  while (chunk.advance()) {
    const HashSpan ends = chunk.hash_keys();
#pragma GCC unroll 4
    for (std::size_t i = 0; i < ends.count; ++i) {
      const auto end = static_cast<std::int64_t>(ends[i]);
      if (end <= previous_end) {
        throw_error(Code::invalid_argument, "{}: run end {} is {}, but must be greater than {}",
                    call, chunk.get_values().first + i, end, previous_end);
      }
      previous_end = end;
    }
  }
}

[[noreturn]] void throw_invalid_value(const char* call, const ValueArray& array,
                                      std::size_t index) {
  const auto throw_offsets = [&]<class Offset>(Offset) {
    throw_error(Code::invalid_argument,
                "{}: string {} has offsets {} to {}: expected an ascending range within {} bytes",
                call, index, load_unaligned<Offset>(array.data, index),
                load_unaligned<Offset>(array.data, index + 1), array.string_bytes.size);
  };
  if (array.type == ValueType::offsets32) throw_offsets(std::int32_t{});
  if (array.type == ValueType::offsets64) throw_offsets(std::int64_t{});
  if (array.type == ValueType::arrow_view) {
    const auto view = load_unaligned<std::array<std::int32_t, 4>>(array.data, index);
    throw_error(Code::invalid_argument,
                "{}: string view {} has length {}, buffer index {} and offset {}: expected a range "
                "within one of the {} data buffers",
                call, index, view[0], view[2], view[3], array.data_buffers.count);
  }
  throw_error(Code::invalid_argument, "{}: string {} has a null pointer, but a size above 0", call,
              index);
}

// Checks the offsets, views or pointers of the values that the keys of `column` use.
void validate_bounds(const char* call, const ColumnKernels& kernels, const ColumnData& column) {
  const KeyColumns keys{kernels, column};
  const std::optional<ValueRange> values = find_shared_values(keys);
  BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, values ? ChunkSource(kernels, *values) : ChunkSource(keys));
  while (chunk.advance()) {
    if (const std::optional<std::size_t> index = kernels.find_invalid_value(chunk.get_values())) {
      throw_invalid_value(call, column.values, *index);
    }
  }
}

void validate_values(const char* call, const ColumnKernels& kernels, const ColumnData& column) {
  const ValueArray& values = column.values;
  if (values.unit > TimeUnit::nanoseconds) {
    throw_error(Code::invalid_argument, "{}: the time unit is {}: expected a TimeUnit", call,
                std::to_underlying(values.unit));
  }
  if (get_traits(values.type).has_bounds) validate_bounds(call, kernels, column);
}

}  // namespace

void validate_rows(const char* call, const ColumnKernels& kernels, const ColumnData& column) {
  if (column.selected_count == 0) return;
  if (column.selection != nullptr) validate_selection(call, kernels, column);
  if (column.encoding == RowEncoding::dictionary) {
    validate_dictionary_indices(call, kernels, column);
  }
  if (column.encoding == RowEncoding::run_end) validate_run_ends(call, kernels, column);
}

KeyColumns make_key_columns(const char* call, const ColumnKernels& kernels,
                            std::span<const Column> columns,
                            FunctionRef<Column(std::size_t)> get_column) {
  if (columns.empty()) {
    throw_error(Code::invalid_argument, "{}: columns is empty: expected at least one column", call);
  }
  return {kernels, columns[0].data(), columns.size(), get_column};
}

void validate_keys(const char* call, const KeyColumns& keys) {
  keys.for_each_column([&](const ColumnData& column, std::size_t index) {
    if (column.selected_count != keys.column.selected_count) {
      throw_error(Code::invalid_argument, "{}: column {} has {} rows, but column 0 has {}", call,
                  index, column.selected_count, keys.column.selected_count);
    }
    validate_rows(call, keys.kernels, column);
    if (column.selected_count != 0) validate_values(call, keys.kernels, column);
  });
}

}  // namespace bloomline::detail
