// Takes less than one cache miss per key, for a batch with more keys than blocks. Keys are sorted
// by block range into the caller's scratch memory, so that each range of the filter is read once,
// in order, and probed in cache.
#pragma once

#include <algorithm>

#include "bloomline/detail/batch_calls.hpp"
#include "kernels/pipeline/tuning.hpp"

namespace bloomline::detail {

// A hash, and the index of its partition.
inline constexpr std::size_t kScratchBytesPerKey = 9;

// Each block must get at least one key for each pass over the filter.
inline bool should_partition(const FilterData& filter, const ColumnData& column,
                             std::span<std::byte> scratch) {
  return !scratch.empty() && filter.get_size_bytes() >= kMinPartitionedFilterBytes &&
         column.encoding == RowEncoding::plain &&
         std::min(column.selected_count, scratch.size() / kScratchBytesPerKey) >=
             filter.block_count;
}

// `results` is a bitmap.
std::size_t check_partitioned(const FilterData& filter, const ColumnData& column,
                              const ResultSpan& results, std::span<std::byte> scratch);
void add_partitioned(const FilterData& filter, const ColumnData& column,
                     std::span<std::byte> scratch);

}  // namespace bloomline::detail
