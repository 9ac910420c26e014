// Decodes only the selected rows of a dictionary-encoded column chunk. Arrow's reader has no row
// selection, and unpacking the indices is much cheaper than decoding every value.
#pragma once

#include <arrow/array/builder_primitive.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include <array>
#include <span>

#include "arrow_arrays.hpp"

// Does the work of `gather_rows` for one physical type.
template <class ParquetType, class T = ParquetType::c_type>
std::shared_ptr<arrow::Array> gather_values(parquet::ColumnReader& column,
                                            std::span<const std::uint32_t> rows) {
  auto& reader = dynamic_cast<parquet::TypedColumnReader<ParquetType>&>(column);
  typename arrow::CTypeTraits<T>::BuilderType builder;
  PARQUET_THROW_NOT_OK(builder.Reserve(std::ssize(rows)));
  std::array<std::int16_t, 4096> levels{};
  std::array<std::int32_t, levels.size()> indices{};
  for (std::size_t first_row = 0; !rows.empty();) {
    const T* dictionary = nullptr;
    std::int32_t dictionary_size = 0;
    std::int64_t index_count = 0;
    const std::int64_t row_count =
        reader.ReadBatchWithDictionary(std::ssize(levels), levels.data(), nullptr, indices.data(),
                                       &index_count, &dictionary, &dictionary_size);
    if (row_count == 0) throw parquet::ParquetException("a column chunk ends before its last row");
    // A null has level 0 and no index, so move each index to the position of its row.
    const bool has_nulls = index_count < row_count;
    for (auto row = static_cast<std::size_t>(row_count);
         has_nulls && index_count > 0 && row-- > 0;) {
      if (levels[row] != 0) indices[row] = indices[static_cast<std::size_t>(--index_count)];
    }
    const std::size_t end_row = first_row + static_cast<std::size_t>(row_count);
    for (; !rows.empty() && rows.front() < end_row; rows = rows.subspan(1)) {
      const std::size_t row = rows.front() - first_row;
      if (has_nulls && levels[row] == 0) {
        builder.UnsafeAppendNull();
      } else if (indices[row] >= 0 && indices[row] < dictionary_size) {
        builder.UnsafeAppend(dictionary[indices[row]]);
      } else {
        throw parquet::ParquetException("index ", indices[row], " is outside a dictionary of ",
                                        dictionary_size, " values");
      }
    }
    first_row = end_row;
  }
  return get_value(builder.Finish());
}

// Returns the ascending `rows` of a flat column that Arrow reads as `type`. Returns null unless
// every page is dictionary-encoded, and `type` has the bits of the stored INT32 or INT64.
inline std::shared_ptr<arrow::Array> gather_rows(parquet::RowGroupReader& row_group, int leaf_index,
                                                 const std::shared_ptr<arrow::DataType>& type,
                                                 std::span<const std::uint32_t> rows) {
  constexpr auto kEncoding = parquet::ExposedEncoding::DICTIONARY;
  const auto column = row_group.ColumnWithExposeEncoding(leaf_index, kEncoding);
  if (column->GetExposedEncoding() != kEncoding) return nullptr;
  if (column->type() == parquet::Type::INT32 && type->byte_width() == 4) {
    return get_value(gather_values<parquet::Int32Type>(*column, rows)->View(type));
  }
  if (column->type() == parquet::Type::INT64 && type->byte_width() == 8) {
    return get_value(gather_values<parquet::Int64Type>(*column, rows)->View(type));
  }
  return nullptr;
}
