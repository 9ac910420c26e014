#include "keys/slice_reader.hpp"

#include <algorithm>

namespace bloomline::python {
namespace {

// Returns `column` with the null rows of `other` null too. The result may borrow `validity`.
Column add_nulls(const Column& column, const Column& other, std::vector<std::uint8_t>& validity,
                 const char* call) {
  std::vector<std::uint8_t> combined = compute_validity(other, call);
  if (combined.empty()) return column;
  const std::vector<std::uint8_t> own = compute_validity(column, call);
  for (std::size_t i = 0; i < own.size(); ++i) combined[i] &= own[i];
  validity = std::move(combined);
  return column.with_validity(validity);
}

// Returns rows of `column`, which is one of the two columns of `chunk`.
Column slice_chunk(const KeyColumn::Chunk& chunk, const Column& column, std::size_t first_row,
                   std::size_t row_count) {
  if (row_count == column.size()) return column;
  return slice_column(column, first_row - (chunk.end_row - column.size()), row_count);
}

}  // namespace

KeySlice SliceReader::read_slice(std::size_t first_row, std::size_t end_row) {
  const std::span columns = batch_.get_columns();
  const std::size_t row_count = end_row - first_row;
  const IncompleteRows* const tuple_rows = batch_.get_context().incomplete_rows;
  KeySlice slice{columns.size() > 1 ? Column(std::span<const std::uint64_t>())
                                    : read_column(columns.front(), first_row, row_count, buffers_),
                 first_row,
                 thread_index_,
                 {}};
  if (columns.size() > 1) {
    hash_rows(slice, row_count);
  } else if (tuple_rows != nullptr && !tuple_rows->empty()) {
    slice.incomplete_rows = tuple_rows->copy_range(first_row, end_row);
  }
  if (batch_.get_nulls() == Nulls::pass) slice.keys = slice.keys.with_nulls(Nulls::pass);
  return slice;
}

Column SliceReader::read_column(const KeyColumn& column, std::size_t first_row,
                                std::size_t row_count, ColumnBuffers& buffers) const {
  const KeyContext& context = batch_.get_context();
  const KeyColumn::Chunk* const chunk =
      column.numpy != nullptr ? nullptr : &column.find_chunk(first_row);
  Column values = chunk != nullptr
                      ? slice_chunk(*chunk, chunk->values, first_row, row_count)
                      : column.numpy->read_slice(first_row, row_count, buffers.numpy, context.call);
  if (context.rules.normalizes_text() && get_category(values) == KeyCategory::text) {
    if (buffers.normalizer == nullptr) {
      buffers.normalizer = std::make_unique<TextNormalizer>(
          KeyContext{.call = context.call,
                     .rules = context.rules,
                     .is_row_value = batch_.get_columns().size() > 1});
    }
    values = buffers.normalizer->normalize_column(values);
  }
  if (chunk != nullptr && chunk->struct_rows) {
    values = add_nulls(values, slice_chunk(*chunk, *chunk->struct_rows, first_row, row_count),
                       buffers.validity, context.call);
  }
  return values;
}

void SliceReader::hash_rows(KeySlice& slice, std::size_t row_count) {
  const KeyContext& context = batch_.get_context();
  const std::span sources = batch_.get_columns();
  column_buffers_.resize(sources.size());
  std::vector<Column> columns;
  columns.reserve(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    columns.push_back(read_column(sources[i], slice.first_row, row_count, column_buffers_[i]));
  }
  buffers_.hashes.resize(row_count);
  slice.keys = buffers_.hashes;
  if (context.has_sql_rows) {
    for (const Column& column : columns) {
      slice.keys = add_nulls(slice.keys, column, buffers_.validity, context.call);
    }
  } else if (batch_.is_struct()) {
    const KeyColumn::Chunk& chunk = sources.front().find_chunk(slice.first_row);
    if (chunk.struct_rows) {
      const Column rows = slice_chunk(chunk, *chunk.struct_rows, slice.first_row, row_count);
      slice.keys = add_nulls(slice.keys, rows, buffers_.validity, context.call);
    }
  }
  // Python objects are already hashed, and any of them may have been a NaN.
  if (context.incomplete_rows != nullptr &&
      (std::ranges::any_of(sources, &KeyColumn::is_hashed) ||
       std::ranges::any_of(columns, may_have_missing_values))) {
    // A hash is its own hash, so the hashes of the columns combine as their values would.
    for (std::size_t i = 0; i < columns.size(); ++i) {
      column_buffers_[i].hashes.resize(row_count);
      hash_batch({columns[i]}, column_buffers_[i].hashes);
      columns[i] = column_buffers_[i].hashes;
    }
    find_incomplete_rows(slice);
  }
  hash_batch(columns, buffers_.hashes);
}

// Records the rows that are not null, and that have a missing value in `column_buffers_`.
void SliceReader::find_incomplete_rows(KeySlice& slice) const {
  const auto has_missing_value = [](const std::vector<std::uint64_t>& hashes) {
    return std::ranges::any_of(hashes, IncompleteRows::is_missing);
  };
  if (std::ranges::none_of(column_buffers_, has_missing_value, &ColumnBuffers::hashes)) return;
  const ValueReader reader(slice.keys);
  std::vector<std::uint64_t> value_hashes(column_buffers_.size());
  for (std::size_t row = 0; row < slice.keys.size(); ++row) {
    for (std::size_t i = 0; i < value_hashes.size(); ++i) {
      value_hashes[i] = column_buffers_[i].hashes[row];
    }
    if (has_missing_value(value_hashes) && !reader.is_null(row)) {
      slice.incomplete_rows.add(row, value_hashes);
    }
  }
}

}  // namespace bloomline::python
