// Reads the statistics and the Bloom filters of a Parquet file's key column.
#pragma once

#include <arrow/array/util.h>
#include <arrow/scalar.h>
#include <parquet/arrow/reader.h>
#include <parquet/metadata.h>

#include <bloomline/parquet.hpp>
#include <optional>
#include <stdexcept>

#include "arrow_arrays.hpp"
#include "column_type.hpp"

// Returns the index of the column chunks of the top-level column `name`. Chunks are numbered by
// leaf, so a struct before the column shifts its index.
inline int find_leaf_column(const parquet::SchemaDescriptor& schema, const std::string& name) {
  const int field_index = schema.group_node()->FieldIndex(name);
  const int leaf_index =
      field_index < 0 ? -1 : schema.ColumnIndex(*schema.group_node()->field(field_index));
  if (leaf_index < 0) throw std::invalid_argument("the file has no flat column '" + name + "'");
  return leaf_index;
}

// Pruning is only an optimization, so metadata that is missing, unreliable or corrupt is returned
// as empty, and the row group is read.
class KeyColumn {
 public:
  // `field` is the column as Arrow reads it, and `file` is the whole mapped file. `footer` and
  // `file` must outlive this object.
  KeyColumn(const parquet::FileMetaData& footer, const arrow::Field& field, bloomline::Bytes file)
      : footer_(&footer),
        file_(file),
        leaf_index_(find_leaf_column(*footer.schema(), field.name())),
        type_(describe_column(*footer.schema()->Column(leaf_index_))) {
    // Parquet has no duration type, so the footer shows plain integers, without their unit.
    if (field.type()->id() == arrow::Type::DURATION) {
      type_.logical_type = bloomline::ParquetLogicalType::other;
    }
  }

  [[nodiscard]] const bloomline::ParquetColumnType& get_type() const { return type_; }

  // Returns the minimum and the maximum, as two arrays of one row. Arrow omits the statistics of
  // INT96, and those that a writer is known to compute in the wrong sort order.
  [[nodiscard]] std::optional<ExportedArrays> read_bounds(int row_group) const {
    if (type_.logical_type == bloomline::ParquetLogicalType::other) return std::nullopt;
    try {
      const auto statistics = footer_->RowGroup(row_group)->ColumnChunk(leaf_index_)->statistics();
      std::shared_ptr<arrow::Scalar> min;
      std::shared_ptr<arrow::Scalar> max;
      if (!statistics || !parquet::arrow::StatisticsAsScalars(*statistics, &min, &max).ok()) {
        return std::nullopt;
      }
      return std::make_optional<ExportedArrays>(
          arrow::ArrayVector{get_value(arrow::MakeArrayFromScalar(*min, 1)),
                             get_value(arrow::MakeArrayFromScalar(*max, 1))});
    } catch (const parquet::ParquetException&) {
      return std::nullopt;
    }
  }

  // Views the Bloom filter in the mapped file.
  [[nodiscard]] std::optional<bloomline::ParquetColumnFilterView> open_filter(int row_group) const {
    const auto chunk = footer_->RowGroup(row_group)->ColumnChunk(leaf_index_);
    const std::int64_t offset = chunk->bloom_filter_offset().value_or(0);
    const bool is_encrypted = chunk->crypto_metadata() != nullptr;
    const bool is_in_file = chunk->file_path().empty() && offset > 0 && offset < std::ssize(file_);
    if (is_encrypted || !is_in_file) return std::nullopt;
    try {
      return bloomline::ParquetColumnFilterView::open(
          type_, file_.subspan(static_cast<std::size_t>(offset)), chunk->bloom_filter_length());
    } catch (const bloomline::Error&) {
      return std::nullopt;
    }
  }

 private:
  const parquet::FileMetaData* footer_;
  bloomline::Bytes file_;
  int leaf_index_;
  bloomline::ParquetColumnType type_;
};
