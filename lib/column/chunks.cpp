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
  BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, source...);
  while (chunk.advance()) visit(chunk);
}

// Sets the bit of each dictionary value that a row uses. Stores of bytes do not depend on one
// another, as updates of one word do, so a small dictionary is first marked in bytes.
[[gnu::noinline]] void mark_used_values(const KeyColumns& keys, std::span<std::uint8_t> bitmap) {
  const std::size_t byte_count = 8 * bitmap.size();
  const bool uses_bytes = byte_count <= kMaxDictionaryTableSize / 8;
  const std::size_t scratch_bytes = uses_bytes ? byte_count : 0;
  auto* const scratch = BLOOMLINE_STACK_ARRAY(std::uint8_t, scratch_bytes);
  std::uint8_t* const table = uses_bytes ? scratch : bitmap.data();
  std::fill_n(table, uses_bytes ? byte_count : bitmap.size(), 0);
  // No consumer has buffers here, so the chunks may be twice as large.
  BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, keys, 2 * choose_chunk_size(bitmap.size() + scratch_bytes));
  auto* const valid_indices = reinterpret_cast<std::uint32_t*>(chunk.get_hash_buffer().data());
  while (chunk.advance_rows()) {
    const ValueRange& rows = chunk.get_values();
    const std::uint32_t* const indices = rows.valid != nullptr ? valid_indices : rows.indices;
    const std::size_t count = rows.valid != nullptr
                                  ? keys.kernels.compress_indices(rows, rows.valid, valid_indices)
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
  for (std::size_t i = 0; uses_bytes && i < bitmap.size(); ++i) {
    bitmap[i] = pack_bytes_to_bits(load_unaligned<std::uint64_t>(table, i));
  }
}

// Visits the values of a dictionary, with the unused ones as nulls.
[[gnu::noinline]] void for_each_used_value(const KeyColumns& keys, const ValueRange& dictionary,
                                           FunctionRef<void(ChunkSource&)> visit) {
  assert(dictionary.count <= kMaxDictionaryTableSize);
  const std::size_t word_count = ceil_div(dictionary.count, 64);
  auto* const used = BLOOMLINE_STACK_ARRAY(std::uint64_t, word_count);
  mark_used_values(keys, {reinterpret_cast<std::uint8_t*>(used), 8 * word_count});
  const auto visit_used = [&](ChunkSource& chunk) {
    chunk.intersect_validity(&used[chunk.get_first() / 64]);
    visit(chunk);
  };
  for_each_chunk(visit_used, keys.kernels, dictionary, choose_chunk_size(8 * word_count));
}

}  // namespace

// The selection has resolved keys to rows_, and the encoding resolves rows to values.
bool ChunkSource::advance_rows() {
  assert(max_count_ % 64 == 0 && max_count_ <= kInPlaceChunkSize);
  const std::size_t first = first_ + values_.count;
  if (first == rows_.count) return false;
  first_ = first;
  values_ = get_subrange(rows_, first, std::min(max_count_, rows_.count - first));
  if (is_encoded()) {
    if (column_->row_validity.bits != nullptr) {
      kernels_.gather_bits(column_->row_validity, values_, valid_);
      values_.valid = valid_;
    }
    values_.indices = decode_rows(kernels_, *column_, values_, indices_);
  }
  return true;
}

bool ChunkSource::advance() {
  if (!advance_rows()) return false;
  const ValueArray& array = *values_.array;
  if (array.type == ValueType::null) {
    std::fill_n(valid_, ceil_div(values_.count, 64), 0);
  } else if (array.validity.bits == nullptr) {
    return true;
  } else if (values_.valid == nullptr) {
    kernels_.gather_bits(array.validity, values_, valid_);
  } else {
    ChunkBitmap value_bits;
    kernels_.gather_bits(array.validity, values_, value_bits.data());
    intersect_validity(value_bits.data());
  }
  values_.valid = valid_;
  return true;
}

void ChunkSource::intersect_validity(const std::uint64_t* valid) {
  for (std::size_t i = 0; i < ceil_div(values_.count, 64); ++i) {
    valid_[i] = values_.valid != nullptr ? valid_[i] & valid[i] : valid[i];
  }
  values_.valid = valid_;
}

HashSpan ChunkSource::hash_keys() {
  if (is_in_place()) return {offset_bytes(values_.array->data, 8 * values_.first), values_.count};
  if (combined_keys_) {
    hash_rows(hashes_.data());
  } else {
    kernels_.hash_values(values_, hashes_.data());
  }
  return {hashes_.data(), values_.count};
}

HashSpan ChunkSource::hash_valid_keys() {
  assert(values_.count <= hashes_.size());
  const HashSpan hashes = hash_keys();
  if (values_.valid == nullptr) return hashes;
  return {hashes_.data(), kernels_.compress_hashes(hashes, values_.valid, hashes_.data())};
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
    BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, {kernels_, column}, max_count_);
    chunk.first_ = first_;
    chunk.advance();
    assert(chunk.get_count() == values_.count);
    hash_column(chunk.values_, chunk.hashes_.data());
    kernels_.combine_hashes(chunk.hashes_.data(), values_.count, hashes);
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
  const auto visit_hashes = [&](ChunkSource& chunk) { visit(chunk.hash_valid_keys()); };
  if (repeats == Repeats::ignore) {
    for_each_deduplicated_chunk(keys, visit_hashes);
  } else {
    for_each_chunk(visit_hashes, keys);
  }
}

}  // namespace bloomline::detail
