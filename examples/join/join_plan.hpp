// The Acero plan: an inner hash join of a Parquet file to a table in memory.
#pragma once

#include "parquet_scan.hpp"

enum class JoinFilterKind : std::uint8_t {
  acero,      // Acero's Bloom filter, which the join applies to its probe input.
  bloomline,  // Bloomline's runtime filter, in the scan.
};

struct JoinResult {
  std::shared_ptr<arrow::Table> rows;
  std::vector<int> read_row_groups;
};

// Joins the key columns of `options` to the first columns of `build_side`.
inline JoinResult run_join(const std::shared_ptr<arrow::io::RandomAccessFile>& probe_file,
                           const ScanOptions& options,
                           const std::shared_ptr<arrow::RecordBatch>& build_side,
                           JoinFilterKind filter_kind) {
  namespace acero = arrow::acero;
  const auto key_count = static_cast<int>(options.key_names.size());
  if (key_count > build_side->num_columns()) {
    throw std::invalid_argument("build_side has fewer columns than options.key_names");
  }
  const std::vector<arrow::FieldRef> keys(std::from_range, std::views::iota(0, key_count));
  acero::HashJoinNodeOptions join_options(keys, keys);
  std::optional<arrow::ArrayVector> build_keys;
  if (filter_kind == JoinFilterKind::bloomline) {
    build_keys.emplace(std::from_range, build_side->columns() | std::views::take(key_count));
    join_options.disable_bloom_filter = true;
  }
  ParquetScan scan(probe_file, options, build_keys);
  const acero::Declaration build_source(
      "table_source",
      acero::TableSourceNodeOptions(get_value(arrow::Table::FromRecordBatches({build_side})),
                                    acero::ExecPlan::kMaxBatchSize));
  const acero::Declaration join("hashjoin", {scan.declare_sources(), build_source}, join_options);
  return {get_value(acero::DeclarationToTable(join)), scan.get_row_groups()};
}
