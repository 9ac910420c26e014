// The engine's side of a runtime filter: it builds the filter, prunes row groups, and selects rows.
// A null key matches nothing, as in an inner join on `=`.
#pragma once

#include <array>
#include <bloomline/builder.hpp>
#include <bloomline/runtime_filter_probe.hpp>

#include "key_column.hpp"

// Builds the filter from the key columns of the join's build side.
inline bloomline::RuntimeFilter build_join_filter(std::span<const bloomline::Column> build_keys) {
  bloomline::FilterBuilder builder(0.01);
  builder.add_rows(build_keys);
  return builder.build_runtime_filter();
}

// Removes the row groups in which `column` holds none of `build_keys`. `filter` is the filter of
// `build_keys` alone.
inline void prune_row_groups(std::vector<int>& row_groups, const KeyColumn& column,
                             const bloomline::Column& build_keys,
                             const bloomline::RuntimeFilter& filter) {
  std::erase_if(row_groups, [&](int row_group) {
    const auto bounds = column.read_bounds(row_group);
    if (!bounds) return filter.is_empty();
    std::array<std::uint8_t, 1> bitmap{};
    return filter.check_ranges(bounds->get_columns()[0], bounds->get_columns()[1], bitmap) == 0;
  });
  // With more keys, a Parquet filter almost always has a false positive.
  if (build_keys.size() > 1024) return;
  const bloomline::ParquetColumnProbe probe(column.get_type(), build_keys);
  std::erase_if(row_groups, [&](int row_group) {
    const auto parquet_filter = column.open_filter(row_group);
    return parquet_filter && !parquet_filter->check_any(probe);
  });
}

// Returns the indices of the rows of `keys` that may match. Each scan thread has its own `probe`.
inline std::vector<std::uint32_t> select_rows(bloomline::RuntimeFilterProbe& probe,
                                              const arrow::ArrayVector& keys) {
  std::vector<std::uint32_t> rows(static_cast<std::size_t>(keys.front()->length()));
  rows.resize(probe.select_rows(ExportedArrays(keys).get_columns(), rows));
  return rows;
}
