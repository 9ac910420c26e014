#include "column/chunks.hpp"

#include <algorithm>
#include <cassert>

#include "base/bits.hpp"
#include "column/encodings.hpp"
#include "kernels/pipeline/tuning.hpp"

namespace bloomline::detail {
namespace {

// The functions with large buffers are not inlined, so that the stack holds only those in use.

// `source` are the arguments of a ChunkSource.
[[gnu::noinline]] void for_each_chunk(FunctionRef<void(ChunkSource&)> visit,
                                      const auto&... source) {
  for (ChunkSource chunk(source...); chunk.advance();) visit(chunk);
}

// Sets the bit of each dictionary value that a row uses. Stores of bytes do not depend on one
// another, as updates of one word do, so the table starts as bytes where those fit.
[[gnu::noinline]] void mark_used_values(const KeyColumns& keys, std::span<std::uint8_t> table) {
  const std::size_t value_count = keys.column.values.value_count;
  const std::size_t bitmap_bytes = 8 * ceil_div(value_count, 64);
  const bool uses_bytes = value_count <= table.size();
  std::fill_n(table.begin(), uses_bytes ? 8 * bitmap_bytes : bitmap_bytes, 0);
  for (ChunkSource chunk(keys); chunk.advance_rows();) {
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
[[gnu::noinline]] void for_each_used_value(const KeyColumns& keys, const ValueRange& dictionary,
                                           FunctionRef<void(ChunkSource&)> visit) {
  alignas(64) std::array<std::uint64_t, kMaxDictionaryTableSize / 64> used;
  mark_used_values(keys, {reinterpret_cast<std::uint8_t*>(used.data()), sizeof used});
  const auto visit_used = [&](ChunkSource& chunk) {
    chunk.intersect_validity(&used[chunk.get_first() / 64]);
    visit(chunk);
  };
  for_each_chunk(visit_used, keys.kernels, dictionary);
}

}  // namespace

// The selection has resolved keys to rows_, and the encoding resolves rows to values.
bool ChunkSource::advance_rows() {
  assert(max_count_ % 64 == 0 && max_count_ <= kInPlaceChunkSize);
  const std::size_t first = first_ + values_.count;
  if (first == rows_.count) return false;
  first_ = first;
  values_ = {rows_.array, rows_.first + first, std::min(max_count_, rows_.count - first),
             rows_.indices != nullptr ? rows_.indices + first : nullptr};
  if (is_encoded()) {
    if (column_->row_validity.bits != nullptr) {
      kernels_.gather_bits(column_->row_validity, values_, valid_.data());
      values_.valid = valid_.data();
    }
    values_.indices = decode_rows(kernels_, *column_, values_, indices_.data());
  }
  return true;
}

bool ChunkSource::advance() {
  if (!advance_rows()) return false;
  const ValueArray& array = *values_.array;
  if (array.type == ValueType::null) {
    valid_.fill(0);
  } else if (array.validity.bits == nullptr) {
    return true;
  } else if (values_.valid == nullptr) {
    kernels_.gather_bits(array.validity, values_, valid_.data());
  } else {
    ChunkBitmap value_bits;
    kernels_.gather_bits(array.validity, values_, value_bits.data());
    intersect_validity(value_bits.data());
  }
  values_.valid = valid_.data();
  return true;
}

void ChunkSource::intersect_validity(const std::uint64_t* valid) {
  for (std::size_t i = 0; i < ceil_div(values_.count, 64); ++i) {
    valid_[i] = values_.valid != nullptr ? valid_[i] & valid[i] : valid[i];
  }
  values_.valid = valid_.data();
}

HashSpan ChunkSource::hash_keys(HashBuffer& buffer) {
  if (is_in_place()) return {offset_bytes(values_.array->data, 8 * values_.first), values_.count};
  if (combined_keys_) {
    hash_rows(buffer.data());
  } else {
    kernels_.hash_values(values_, buffer.data());
  }
  return {buffer.data(), values_.count};
}

HashSpan ChunkSource::hash_valid_keys(HashBuffer& buffer) {
  assert(values_.count <= buffer.size());
  const HashSpan hashes = hash_keys(buffer);
  if (values_.valid == nullptr) return hashes;
  return {buffer.data(), kernels_.compress_hashes(hashes, values_.valid, buffer.data())};
}

[[gnu::noinline]] void ChunkSource::hash_rows(std::uint64_t* hashes) {
  const auto hash_column = [&](const ValueRange& values, std::uint64_t* output) {
    kernels_.hash_values(values, output);
    if (values.valid != nullptr) {
      kernels_.replace_nulls(values.valid, values.count, kNullHash, output);
    }
  };
  hash_column(values_, hashes);
  if (!combined_keys_) return;
  combined_keys_->for_each_column([&](const ColumnData& column, std::size_t index) {
    if (index == 0) return;
    ChunkSource chunk({kernels_, column});
    chunk.first_ = first_;
    chunk.advance();
    assert(chunk.get_count() == values_.count);
    HashBuffer column_hashes;
    hash_column(chunk.values_, column_hashes.data());
    kernels_.combine_hashes(column_hashes.data(), values_.count, hashes);
    if (chunk.get_validity() != nullptr) intersect_validity(chunk.get_validity());
  });
}

void for_each_deduplicated_chunk(const KeyColumns& keys, FunctionRef<void(ChunkSource&)> visit) {
  const std::optional<ValueRange> values = find_shared_values(keys);
  if (values && keys.column.encoding == RowEncoding::dictionary) {
    for_each_used_value(keys, *values, visit);
  } else if (values && keys.column.row_validity.bits == nullptr) {  // No run lacks a valid row.
    for_each_chunk(visit, keys.kernels, *values);
  } else {
    for_each_chunk(visit, keys);
  }
}

void for_each_hash_chunk(const KeyColumns& keys, Repeats repeats,
                         FunctionRef<void(const HashSpan&)> visit) {
  const auto visit_hashes = [&](ChunkSource& chunk) {
    HashBuffer buffer;
    visit(chunk.hash_valid_keys(buffer));
  };
  if (repeats == Repeats::ignore) {
    for_each_deduplicated_chunk(keys, visit_hashes);
  } else {
    for_each_chunk(visit_hashes, keys);
  }
}

}  // namespace bloomline::detail
