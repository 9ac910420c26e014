// A Parquet scan for Acero, with an optional runtime filter.
#pragma once

#include <arrow/acero/exec_plan.h>
#include <arrow/acero/options.h>
#include <arrow/compute/api_vector.h>
#include <arrow/compute/cast.h>
#include <arrow/io/file.h>
#include <arrow/table.h>
#include <arrow/util/thread_pool.h>

#include <atomic>
#include <numeric>
#include <ranges>

#include "dictionary_gather.hpp"
#include "join_filter.hpp"

struct ScanOptions {
  std::vector<std::string> key_names;
  std::vector<std::string> payload_names;
  // Whether the keys are strings with few distinct values. The filter then checks each value of a
  // row group's dictionary once, and only the selected rows are decoded.
  bool has_dictionary_keys = false;
};

// Produces the key columns and then the payload columns, for one run of one plan, which it must
// outlive. Each thread decodes whole row groups.
class ParquetScan {
 public:
  // `file` must be in memory or mapped. Only a scan that is given `build_keys`, one array for each
  // key column, has a runtime filter.
  ParquetScan(const std::shared_ptr<arrow::io::RandomAccessFile>& file, const ScanOptions& options,
              const std::optional<arrow::ArrayVector>& build_keys)
      : key_count_(options.key_names.size()) {
    parquet::arrow::FileReaderBuilder builder;
    PARQUET_THROW_NOT_OK(builder.Open(file));
    const auto footer = builder.raw_reader()->metadata();
    std::vector<std::string> names = options.key_names;
    names.append_range(options.payload_names);
    for (const auto& name : names) {
      leaf_indices_.push_back(find_leaf_column(*footer->schema(), name));
    }

    parquet::ArrowReaderProperties properties;
    properties.set_pre_buffer(false);  // Threads cannot share a reader that buffers.
    properties.set_smallest_decimal_enabled(true);
    // Acero's own Bloom filter does not apply to dictionary keys, so the plain scan decodes them.
    for (const int index : leaf_indices_ | std::views::take(key_count_)) {
      properties.set_read_dictionary(index, build_keys && options.has_dictionary_keys);
    }
    reader_ = get_value(builder.properties(properties)->Build());
    schema_ = make_output_schema(names);

    row_groups_.resize(static_cast<std::size_t>(footer->num_row_groups()));
    std::ranges::iota(row_groups_, 0);
    if (build_keys) push_down_filter(*file, *footer, *build_keys);
  }

  // Returns the plan's input: one source for each thread of Arrow's pool.
  [[nodiscard]] arrow::acero::Declaration declare_sources() {
    std::vector<arrow::acero::Declaration::Input> sources;
    for (int i = 0; i < arrow::GetCpuThreadPoolCapacity(); ++i) {
      // A source has one read in progress at a time, so its probe needs no lock.
      const auto probe =
          filter_ ? std::make_shared<bloomline::RuntimeFilterProbe>(*filter_) : nullptr;
      const auto submit_read = [this, probe] {
        return arrow::DeferNotOk(arrow::internal::GetCpuThreadPool()->Submit(
            [this, probe] { return read_next_batch(probe.get()); }));
      };
      sources.emplace_back(arrow::acero::Declaration(
          "source", arrow::acero::SourceNodeOptions(schema_, submit_read)));
    }
    return {"union", std::move(sources), arrow::acero::ExecNodeOptions()};
  }

  // Returns the row groups that were not pruned.
  [[nodiscard]] const std::vector<int>& get_row_groups() const { return row_groups_; }

 private:
  using Batch = std::optional<arrow::compute::ExecBatch>;

  [[nodiscard]] std::shared_ptr<arrow::Schema> make_output_schema(
      const std::vector<std::string>& names) const {
    std::shared_ptr<arrow::Schema> file_schema;
    PARQUET_THROW_NOT_OK(reader_->GetSchema(&file_schema));
    arrow::FieldVector fields;
    for (const std::string& name : names) {
      PARQUET_THROW_NOT_OK(file_schema->CanReferenceFieldByName(name));
      const auto field = file_schema->GetFieldByName(name);
      const auto dictionary = std::dynamic_pointer_cast<arrow::DictionaryType>(field->type());
      fields.push_back(dictionary ? field->WithType(dictionary->value_type()) : field);
    }
    return arrow::schema(std::move(fields));
  }

  void push_down_filter(arrow::io::RandomAccessFile& file, const parquet::FileMetaData& footer,
                        const arrow::ArrayVector& build_keys) {
    const auto bytes = get_value(file.ReadAt(0, get_value(file.GetSize())));
    const ExportedArrays arrays(build_keys);
    const auto keys = arrays.get_columns();
    const bloomline::RuntimeFilter& filter = filter_.emplace(build_join_filter(keys));
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const KeyColumn column(footer, *schema_->fields()[i], bytes->span_as<std::uint8_t>());
      // The filter of a composite key holds combined hashes, which give no column's range.
      prune_row_groups(row_groups_, column, keys[i],
                       keys.size() == 1 ? filter : build_join_filter(keys.subspan(i, 1)));
    }
  }

  // Returns the selected rows of the next row group that has any, or nothing at the end.
  arrow::Result<Batch> read_next_batch(bloomline::RuntimeFilterProbe* probe) try {
    for (std::size_t i = next_index_++; i < row_groups_.size(); i = next_index_++) {
      if (Batch batch = read_row_group(row_groups_[i], probe)) return batch;
    }
    return Batch();
  } catch (const std::exception& error) {
    return arrow::Status::ExecutionError(error.what());
  }

  // Decodes the keys first, and then the payload of the rows that `probe` selects, or of all rows.
  [[nodiscard]] Batch read_row_group(int row_group, bloomline::RuntimeFilterProbe* probe) const {
    arrow::ArrayVector keys;
    for (const int index : leaf_indices_ | std::views::take(key_count_)) {
      keys.push_back(read_column(row_group, index));
    }
    const std::int64_t row_count = keys.front()->length();
    const auto rows = probe != nullptr ? select_rows(*probe, keys) : std::vector<std::uint32_t>();
    arrow::compute::ExecBatch batch({}, probe != nullptr ? std::ssize(rows) : row_count);
    if (batch.length == 0) return std::nullopt;

    const bool has_selection = batch.length < row_count;
    const arrow::UInt32Array indices(std::ssize(rows), arrow::Buffer::Wrap(rows));
    const auto chunks = reader_->parquet_reader()->RowGroup(row_group);
    for (std::size_t i = 0; i < leaf_indices_.size(); ++i) {
      const auto& type = schema_->fields()[i]->type();
      const bool is_key = i < key_count_;
      auto column =
          has_selection && !is_key ? gather_rows(*chunks, leaf_indices_[i], type, rows) : nullptr;
      if (!column) {
        column = is_key ? keys[i] : read_column(row_group, leaf_indices_[i]);
        if (has_selection) column = get_value(arrow::compute::Take(*column, indices));
      }
      // The cast decodes a dictionary array, and returns any other as it is.
      batch.values.push_back(get_value(arrow::compute::Cast(column, type)));
    }
    return batch;
  }

  [[nodiscard]] std::shared_ptr<arrow::Array> read_column(int row_group, int leaf_index) const {
    const auto table = get_value(reader_->ReadRowGroup(row_group, {leaf_index}));
    return get_value(table->CombineChunksToBatch())->column(0);
  }

  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<arrow::Schema> schema_;
  std::size_t key_count_;
  std::vector<int> leaf_indices_;  // One for each field of `schema_`.
  std::optional<bloomline::RuntimeFilter> filter_;
  std::vector<int> row_groups_;
  std::atomic<std::size_t> next_index_ = 0;  // Into `row_groups_`.
};
