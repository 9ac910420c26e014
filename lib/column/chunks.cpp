#include "column/chunks.hpp"

#include <algorithm>
#include <cassert>

#include "base/bits.hpp"
#include "column/encodings.hpp"
#include "kernels/pipeline/tuning.hpp"

namespace bloomline::detail {
namespace {

// ANDs `valid` into the validity of `range`, which `storage` then holds.
void intersect_range_validity(const std::uint64_t* valid, ValueRange& range,
                              std::uint64_t* storage) {
  for (std::size_t i = 0; i < ceil_div(range.count, 64); ++i) {
    storage[i] = range.valid != nullptr ? range.valid[i] & valid[i] : valid[i];
  }
  range.valid = storage;
}

// The functions with large buffers are not inlined, so that the stack holds only those in use.

[[gnu::noinline]] void for_each_chunk(const KeyColumns& keys,
                                      FunctionRef<void(ChunkSource&)> visit) {
  for (ChunkSource chunk(keys); chunk.advance();) visit(chunk);
}

// Sets the bit of each dictionary value that a row uses. Stores of bytes do not depend on one
// another, as updates of one word do, so the table starts as bytes where those fit.
[[gnu::noinline]] void mark_used_values(const KeyColumns& keys, std::span<std::uint8_t> table) {
  const std::size_t value_count = keys.column.values.value_count;
  const std::size_t bitmap_bytes = 8 * ceil_div(value_count, 64);
  const bool uses_bytes = value_count <= table.size();
  std::fill_n(table.begin(), uses_bytes ? 8 * bitmap_bytes : bitmap_bytes, 0);
  const ColumnData column = remove_value_validity(keys.column);
  for (ChunkSource chunk({keys.kernels, column}); chunk.advance();) {
    const ValueRange& rows = chunk.get_values();
    std::array<std::uint32_t, kChunkSize> valid_indices;
    const std::uint32_t* const indices =
        rows.valid != nullptr ? valid_indices.data() : rows.indices;
    const std::size_t count = rows.valid != nullptr ? keys.kernels.compress_indices(
                                                          rows, rows.valid, valid_indices.data())
                                                    : rows.count;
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
  for (std::size_t i = 0; uses_bytes && i < bitmap_bytes; ++i) {
    table[i] = pack_bytes_to_bits(load_unaligned<std::uint64_t>(table.data(), i));
  }
}

// Visits the values of a dictionary, with the unused ones as nulls.
[[gnu::noinline]] void for_each_used_value(const KeyColumns& keys, const ColumnData& dictionary,
                                           FunctionRef<void(ChunkSource&)> visit) {
  alignas(64) std::array<std::uint64_t, kMaxDictionaryTableSize / 64> used;
  mark_used_values(keys, {reinterpret_cast<std::uint8_t*>(used.data()), sizeof used});
  for_each_chunk({keys.kernels, dictionary}, [&](ChunkSource& chunk) {
    chunk.intersect_validity(&used[chunk.get_first() / 64]);
    visit(chunk);
  });
}

}  // namespace

bool ChunkSource::advance() {
  assert(max_count_ % 64 == 0 && max_count_ <= kInPlaceChunkSize);
  const std::size_t end = first_ + values_.count;
  if (end == keys_.column.selected_count) return false;
  first_ = end;
  values_ =
      read_values(keys_.column, std::min(max_count_, keys_.column.selected_count - end), buffers_);
  return true;
}

// Resolves keys to rows by the selection, and rows to values by the encoding. A key is null if its
// row or its value is.
ValueRange ChunkSource::read_values(const ColumnData& column, std::size_t count,
                                    RangeBuffers& buffers) const {
  assert(count >= 1 && first_ + count <= column.selected_count);
  const ColumnKernels& kernels = keys_.kernels;
  std::uint64_t* const valid = buffers.valid.data();
  ValueRange range = get_rows(column, first_, count);
  range.array = &column.values;
  if (column.encoding == RowEncoding::plain) {
    range.first += column.first_row;
  } else {
    if (column.row_validity.bits != nullptr) {
      kernels.gather_bits(column.row_validity, range, valid);
      range.valid = valid;
    }
    range.indices = decode_rows(kernels, column, range, buffers.indices.data());
  }

  if (column.values.type == ValueType::null) {
    std::fill_n(valid, ceil_div(count, 64), 0);
    range.valid = valid;
  } else if (column.values.validity.bits != nullptr) {
    InPlaceChunkBitmap value_bits;
    kernels.gather_bits(column.values.validity, range, value_bits.data());
    intersect_range_validity(value_bits.data(), range, valid);
  }
  return range;
}

void ChunkSource::intersect_validity(const std::uint64_t* valid) {
  intersect_range_validity(valid, values_, buffers_.valid.data());
}

HashSpan ChunkSource::hash_keys(HashBuffer& buffer) {
  if (is_in_place_) return {offset_bytes(values_.array->data, 8 * values_.first), values_.count};
  if (keys_.column_count == 1) {
    keys_.kernels.hash_values(values_, buffer.data());
  } else {
    hash_rows(buffer.data());
  }
  return {buffer.data(), values_.count};
}

HashSpan ChunkSource::hash_valid_keys(HashBuffer& buffer) {
  assert(values_.count <= buffer.size());
  const HashSpan hashes = hash_keys(buffer);
  if (values_.valid == nullptr) return hashes;
  return {buffer.data(), keys_.kernels.compress_hashes(hashes, values_.valid, buffer.data())};
}

[[gnu::noinline]] void ChunkSource::hash_rows(std::uint64_t* hashes) {
  const ColumnKernels& kernels = keys_.kernels;
  const std::size_t count = values_.count;
  keys_.for_each_column([&](const ColumnData& column, std::size_t index) {
    RangeBuffers buffers;
    HashBuffer column_hashes;
    const ValueRange values = index == 0 ? values_ : read_values(column, count, buffers);
    std::uint64_t* const output = index == 0 ? hashes : column_hashes.data();
    kernels.hash_values(values, output);
    if (values.valid != nullptr) {
      kernels.replace_nulls(values.valid, count, kNullHash, output);
      intersect_validity(values.valid);
    }
    if (index != 0) kernels.combine_hashes(output, count, hashes);
  });
}

void for_each_deduplicated_chunk(const KeyColumns& keys, FunctionRef<void(ChunkSource&)> visit) {
  const std::optional<ColumnData> values = find_shared_values(keys);
  if (values && keys.column.encoding == RowEncoding::dictionary) {
    for_each_used_value(keys, *values, visit);
  } else if (values && keys.column.row_validity.bits == nullptr) {  // No run lacks a valid row.
    for_each_chunk({keys.kernels, *values}, visit);
  } else {
    for_each_chunk(keys, visit);
  }
}

void for_each_hash_chunk(const KeyColumns& keys, Repeats repeats,
                         FunctionRef<void(const HashSpan&)> visit) {
  const auto visit_hashes = [&](ChunkSource& chunk) {
    HashBuffer buffer;
    visit(chunk.hash_valid_keys(buffer));
  };
  (repeats == Repeats::ignore ? for_each_deduplicated_chunk : for_each_chunk)(keys, visit_hashes);
}

}  // namespace bloomline::detail
