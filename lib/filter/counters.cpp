// The calls of CountingFilter on its whole array of counters.
#include <algorithm>

#include "base/errors.hpp"
#include "filter/merge.hpp"
#include "kernels/kernel_table.hpp"
#include "overflow/overflow_entries.hpp"

namespace bloomline::detail {
namespace {

// Returns kStuckCount for a stuck counter.
std::uint64_t get_exact_count(const FilterData& filter, std::uint64_t counter_index) {
  const std::uint32_t counter = get_counter(filter, counter_index);
  if (counter < kSaturatedCount) return counter;
  const std::uint32_t count = find_overflow_count(filter, counter_index);
  return count != 0 ? count : kStuckCount;
}

void add_block_exactly(FilterStorage& filter, const FilterData& other, std::uint64_t block_index) {
  for (std::uint64_t i = block_index * kCountersPerBlock; i < (block_index + 1) * kCountersPerBlock;
       ++i) {
    const std::uint64_t addend = get_exact_count(other, i);
    if (addend == 0) continue;
    const std::uint64_t sum = get_exact_count(filter, i) + addend;
    if (sum < kStuckCount) {
      set_exact_count(filter, i, static_cast<std::uint32_t>(sum));
    } else {
      set_stuck(filter, i);
    }
  }
}

}  // namespace

void merge_counters(FilterStorage& filter, const FilterData& other) {
  require_compatible("merge", filter, other);
  if (filter.block_count != other.block_count) {
    throw_error(Code::incompatible,
                "merge: the counting filters have sizes of {} and {} bytes, but must have the same "
                "size",
                filter.get_size_bytes(), other.get_size_bytes());
  }
  validate_stored_entries(other);
  const Kernels& kernels = get_kernels(filter);
  for (std::size_t block = kernels.add_counters(filter, other, 0); block < filter.block_count;
       block = kernels.add_counters(filter, other, block + 1)) {
    add_block_exactly(filter, other, block);
  }
  merge_settings(filter, other);
}

std::uint64_t count_stuck_counters(const FilterData& filter) noexcept {
  std::uint64_t stuck_count =
      get_kernels(filter).count_saturated_cells(filter.blocks, filter.get_size_bytes());
  for_each_overflow_entry(
      filter, [&](const OverflowEntry& entry) { stuck_count -= entry.count != kStuckCount; });
  return stuck_count;
}

std::size_t get_overflow_bytes(const FilterStorage& filter) noexcept {
  return filter.overflow != nullptr ? filter.overflow->get_memory_bytes() : 0;
}

}  // namespace bloomline::detail
