// The part to copy, with column_type.hpp: Bloomline on Arrow's arrays and Parquet's files, in
// place.
#pragma once

#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/compute/api_vector.h>
#include <arrow/datum.h>
#include <arrow/record_batch.h>
#include <parquet/exception.h>
#include <parquet/metadata.h>

#include <bloomline/bloomline.hpp>
#include <bloomline/parquet.hpp>

#include "column_type.hpp"

// Shares an array's buffers through the C data interface, and keeps them alive.
class ExportedArray {
 public:
  explicit ExportedArray(const arrow::Array& array) {
    PARQUET_THROW_NOT_OK(arrow::ExportArray(array, &array_, &schema_));
  }
  ExportedArray(const ExportedArray&) = delete;
  ExportedArray& operator=(const ExportedArray&) = delete;
  ~ExportedArray() {
    array_.release(&array_);
    schema_.release(&schema_);
  }

  [[nodiscard]] bloomline::Column get_column() const {
    return bloomline::Column::from_arrow(schema_, array_);
  }

 private:
  ArrowSchema schema_{};
  ArrowArray array_{};
};

// The keys of a join's small side, which exclude row groups and rows of its large side. The two
// sides may differ in width, scale and unit. A null key matches nothing.
class JoinFilter {
 public:
  explicit JoinFilter(const arrow::Array& keys)
      : keys_(keys),
        has_durations_(keys.type_id() == arrow::Type::DURATION),
        filter_(bloomline::Filter::for_fpr(static_cast<std::uint64_t>(keys.length()), 0.001)) {
    filter_.add_batch(keys_.get_column());
  }

  // Returns the row groups in which the top-level column `key_name` may hold one of the keys.
  // `file` is the whole mapped file. Throws if there is no such column, or if its values cannot be
  // compared with the keys.
  [[nodiscard]] std::vector<int> select_row_groups(const parquet::FileMetaData& footer,
                                                   const std::string& key_name,
                                                   bloomline::Bytes file) const {
    const int column_index = find_leaf_column(*footer.schema(), key_name);
    bloomline::ParquetColumnType type = describe_column(*footer.schema()->Column(column_index));
    // Parquet has no duration type, so the footer does not give their unit.
    if (has_durations_) type.logical_type = bloomline::ParquetLogicalType::other;
    const bloomline::ParquetColumnProbe probe(type, keys_.get_column());
    std::vector<int> row_groups;
    for (int index = 0; index < footer.num_row_groups(); ++index) {
      if (may_match(*footer.RowGroup(index)->ColumnChunk(column_index), type, probe, file)) {
        row_groups.push_back(index);
      }
    }
    return row_groups;
  }

  // Returns the rows of `batch` in which the column `key_name` may hold one of the keys.
  [[nodiscard]] arrow::Result<std::shared_ptr<arrow::RecordBatch>> filter_rows(
      const std::shared_ptr<arrow::RecordBatch>& batch, const std::string& key_name) const {
    const auto keys = batch->GetColumnByName(key_name);
    if (!keys) return arrow::Status::KeyError("the batch has no unique column '", key_name, "'");
    std::vector<std::uint32_t> rows(static_cast<std::size_t>(keys->length()));
    rows.resize(filter_.select(ExportedArray(*keys).get_column(), rows));
    const arrow::UInt32Array indices(std::ssize(rows), arrow::Buffer::Wrap(rows));
    ARROW_ASSIGN_OR_RAISE(const arrow::Datum selected, arrow::compute::Take(batch, indices));
    return selected.record_batch();
  }

 private:
  // Column chunks are numbered by leaf, so a struct before the key shifts its index.
  static int find_leaf_column(const parquet::SchemaDescriptor& schema, const std::string& name) {
    const int field_index = schema.group_node()->FieldIndex(name);
    const int leaf_index =
        field_index < 0 ? -1 : schema.ColumnIndex(*schema.group_node()->field(field_index));
    if (leaf_index < 0) throw std::invalid_argument("the file has no flat column '" + name + "'");
    return leaf_index;
  }

  // A filter is only an optimization, so a row group is kept unless a readable one excludes it.
  static bool may_match(const parquet::ColumnChunkMetaData& chunk,
                        const bloomline::ParquetColumnType& type,
                        const bloomline::ParquetColumnProbe& probe, bloomline::Bytes file) {
    const std::int64_t offset = chunk.bloom_filter_offset().value_or(0);
    const bool is_encrypted = chunk.crypto_metadata() != nullptr;
    const bool is_in_file = chunk.file_path().empty() && offset > 0 && offset < std::ssize(file);
    if (is_encrypted || !is_in_file) return true;
    try {
      return bloomline::ParquetColumnFilterView::open(
                 type, file.subspan(static_cast<std::size_t>(offset)), chunk.bloom_filter_length())
          .check_any(probe);
    } catch (const bloomline::Error&) {
      return true;
    }
  }

  ExportedArray keys_;
  bool has_durations_;
  bloomline::Filter filter_;
};
