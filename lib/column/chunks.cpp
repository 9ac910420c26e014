#include "column/chunks.hpp"

#include <algorithm>

#include "base/bits.hpp"
#include "column/encodings.hpp"
#include "kernels/pipeline/tuning.hpp"

namespace bloomline::detail {
namespace {

// Sets values.valid to `valid`, if any entry may be null. An earlier values.valid must be `valid`.
void apply_value_validity(const ColumnKernels& kernels, ValueRange& values, std::uint64_t* valid) {
  const std::size_t word_count = ceil_div(values.count, 64);
  if (values.array->type == ValueType::null) {
    std::fill_n(valid, word_count, 0);
  } else if (values.array->validity.bits == nullptr) {
    return;
  } else if (values.valid == nullptr) {
    kernels.gather_bits(values.array->validity, values, valid);
  } else {
    ChunkBitmap value_bits;
    kernels.gather_bits(values.array->validity, values, value_bits.data());
    for (std::size_t i = 0; i < word_count; ++i) valid[i] &= value_bits[i];
  }
  values.valid = valid;
}

// Sets the bit of each value that a row uses. Stores of bytes do not wait for one another, as
// updates of one word do, so the table starts as bytes where those fit.
void mark_used_values(const ColumnKernels& kernels, const ColumnData& column,
                      std::span<std::uint8_t> table) {
  const std::size_t value_count = column.values.value_count;
  const bool uses_bytes = value_count <= table.size();
  std::fill_n(table.begin(), 8 * ceil_div(value_count, uses_bytes ? 8 : 64), 0);
  ChunkReader reader(kernels, column);
  for (std::size_t first = 0; first < column.selected_count; first += kChunkSize) {
    ValueRange rows =
        reader.read_indices(first, std::min(kChunkSize, column.selected_count - first));
    std::array<std::uint32_t, kChunkSize> valid_indices;
    const std::uint32_t* indices = rows.indices;
    if (rows.valid != nullptr) {
      rows.count = kernels.compress_indices(rows, rows.valid, valid_indices.data());
      indices = valid_indices.data();
    }
    const std::size_t count = rows.count;
    if (uses_bytes) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < count; ++i) table[load_unaligned<std::uint32_t>(indices, i)] = 1;
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        const auto index = load_unaligned<std::uint32_t>(indices, i);
        table[index / 8] |= static_cast<std::uint8_t>(1U << index % 8);
      }
    }
  }
  for (std::size_t i = 0; uses_bytes && i < ceil_div(value_count, 8); ++i) {
    table[i] = pack_bytes_to_bits(load_unaligned<std::uint64_t>(table.data(), i));
  }
}

[[gnu::noinline]] void for_each_used_dictionary_value(const ColumnKernels& kernels,
                                                      const ColumnData& column,
                                                      const ValueRange& dictionary,
                                                      FunctionRef<void(const ValueRange&)> visit) {
  alignas(64) std::array<std::uint8_t, kMaxDictionaryTableSize / 8> used;
  mark_used_values(kernels, column, used);
  for_each_value_chunk(kernels, dictionary, [&](const ValueRange& chunk) {
    // An unused value counts as a null.
    ChunkBitmap valid;
    kernels.gather_bits({used.data()}, chunk, valid.data());
    if (chunk.valid != nullptr) {
      kernels.apply_null_policy(chunk.valid, chunk.count, false, valid.data());
    }
    ValueRange values = chunk;
    values.valid = valid.data();
    visit(values);
  });
}

}  // namespace

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the buffers are written before use.
ChunkReader::ChunkReader(const ColumnKernels& kernels, const ColumnData& column)
    : kernels_(kernels), column_(column) {
  if (column.encoding == RowEncoding::run_end && column.selected_count != 0) {
    runs_ = find_runs(column);
  }
}

// A null row gets index 0, so that every index can be read.
void ChunkReader::read_dictionary_indices(const ValueRange& rows) {
  HashBuffer integers;
  load_integers(kernels_, column_, rows, integers.data());
  if (rows.valid != nullptr) kernels_.replace_nulls(rows.valid, rows.count, 0, integers.data());
  const std::size_t count = rows.count;
  for (std::size_t i = 0; i < count; ++i) indices_[i] = static_cast<std::uint32_t>(integers[i]);
}

void ChunkReader::read_run_indices(const ValueRange& rows) {
  const std::size_t end_run = runs_.first + runs_.count;
  std::size_t run = runs_.first;
  // The rows of `run`, which start empty.
  std::int64_t run_start = 0;
  std::int64_t run_end = 0;
  const auto first_row = static_cast<std::int64_t>(column_.first_row);
  for (std::size_t i = 0; i < rows.count; ++i) {
    const std::size_t row = get_value_index(rows, i);
    const auto signed_row = static_cast<std::int64_t>(row);
    if (signed_row < run_start || signed_row >= run_end) {
      run = i > 0 && signed_row == run_end ? run + 1 : find_run(column_, row, runs_.first, end_run);
      run_start = signed_row;
      run_end = get_run_end(column_, run) - first_row;
    }
    indices_[i] = static_cast<std::uint32_t>(run);
  }
}

ValueRange ChunkReader::read_indices(std::size_t first, std::size_t count) {
  ValueRange range = get_rows(column_, first, count);
  range.array = &column_.values;
  if (column_.encoding == RowEncoding::plain) return range;
  if (column_.row_validity.bits != nullptr) {
    kernels_.gather_bits(column_.row_validity, range, valid_.data());
    range.valid = valid_.data();
  }
  if (column_.encoding == RowEncoding::run_end) {
    read_run_indices(range);
  } else if (has_dense_indices(column_)) {
    range.indices = static_cast<const std::uint32_t*>(column_.indices) + first;
    return range;
  } else {
    read_dictionary_indices(range);
  }
  range.indices = indices_.data();
  return range;
}

ValueRange ChunkReader::read_chunk(std::size_t first, std::size_t count) {
  ValueRange values = read_indices(first, count);
  apply_value_validity(kernels_, values, valid_.data());
  return values;
}

void for_each_chunk(const ColumnKernels& kernels, const ColumnData& column,
                    FunctionRef<void(std::size_t, const ValueRange&)> visit) {
  ChunkReader reader(kernels, column);
  for (std::size_t first = 0; first < column.selected_count; first += kChunkSize) {
    visit(first, reader.read_chunk(first, std::min(kChunkSize, column.selected_count - first)));
  }
}

void for_each_value_chunk(const ColumnKernels& kernels, const ValueRange& values,
                          FunctionRef<void(const ValueRange&)> visit) {
  for (std::size_t first = 0; first < values.count; first += kChunkSize) {
    ValueRange chunk{.array = values.array,
                     .first = values.first + first,
                     .count = std::min(kChunkSize, values.count - first)};
    ChunkBitmap valid;
    apply_value_validity(kernels, chunk, valid.data());
    visit(chunk);
  }
}

void for_each_used_value(const ColumnKernels& kernels, const ColumnData& column,
                         FunctionRef<void(const ValueRange&)> visit) {
  const std::optional<ValueRange> values = find_shared_values(column);
  if (values && column.encoding == RowEncoding::dictionary) {
    for_each_used_dictionary_value(kernels, column, *values, visit);
  } else if (values && column.row_validity.bits == nullptr) {
    for_each_value_chunk(kernels, *values, visit);
  } else {
    for_each_chunk(kernels, column, [&](std::size_t, const ValueRange& chunk) { visit(chunk); });
  }
}

HashSpan hash_range(const ColumnKernels& kernels, const ValueRange& range, HashBuffer& buffer) {
  if (range.indices == nullptr && can_use_values_as_hashes(*range.array)) {
    return {offset_bytes(range.array->data, 8 * range.first), range.count};
  }
  kernels.hash_values(range, buffer.data());
  return {buffer.data(), range.count};
}

HashSpan hash_valid_values(const ColumnKernels& kernels, const ValueRange& range,
                           HashBuffer& buffer) {
  const HashSpan hashes = hash_range(kernels, range, buffer);
  if (range.valid == nullptr) return hashes;
  return {buffer.data(), kernels.compress_hashes(hashes, range.valid, buffer.data())};
}

void for_each_hash_chunk(const ColumnKernels& kernels, const ColumnData& column, Repeats repeats,
                         FunctionRef<void(const HashSpan&)> visit) {
  const auto visit_values = [&](const ValueRange& values) {
    HashBuffer buffer;
    visit(hash_valid_values(kernels, values, buffer));
  };
  if (repeats == Repeats::ignore && column.encoding != RowEncoding::plain) {
    for_each_used_value(kernels, column, visit_values);
  } else {
    for_each_chunk(kernels, column,
                   [&](std::size_t, const ValueRange& values) { visit_values(values); });
  }
}

}  // namespace bloomline::detail
