#include "overflow/overflow_entries.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/bits.hpp"
#include "base/errors.hpp"

namespace bloomline::detail {
namespace {

const CounterOverflow* get_table(const FilterData& filter) {
  return filter.owner != nullptr ? filter.owner->overflow : nullptr;
}

auto get_stored_entries(const FilterData& filter) {
  return std::views::iota(std::uint32_t{0}, filter.stored_overflow_count) |
         std::views::transform([entries = filter.blocks + filter.get_size_bytes()](std::size_t i) {
           return load_unaligned<OverflowEntry>(entries, i);
         });
}

}  // namespace

std::uint32_t get_overflow_entry_count(const FilterData& filter) noexcept {
  const CounterOverflow* const table = get_table(filter);
  return table != nullptr ? table->get_entry_count() : filter.stored_overflow_count;
}

void for_each_overflow_entry(const FilterData& filter,
                             FunctionRef<void(const OverflowEntry&)> visit) {
  const CounterOverflow* const table = get_table(filter);
  if (table == nullptr) {
    for (const OverflowEntry entry : get_stored_entries(filter)) visit(entry);
    return;
  }
  for (const auto& [block_index, block] : table->get_slots()) {
    for (std::size_t i = 0; block != nullptr && i < kCountersPerBlock; ++i) {
      if (block->counts[i] != 0) visit({block_index * kCountersPerBlock + i, block->counts[i]});
    }
  }
}

std::uint32_t get_counter(const FilterData& filter, std::uint64_t counter_index) noexcept {
  return std::to_integer<std::uint32_t>(filter.blocks[counter_index / 2] >>
                                        4 * (counter_index % 2)) &
         15;
}

std::uint32_t find_overflow_count(const FilterData& filter, std::uint64_t counter_index) noexcept {
  if (const CounterOverflow* const table = get_table(filter)) {
    const OverflowBlock* const block =
        table->find(static_cast<std::uint32_t>(counter_index / kCountersPerBlock));
    return block != nullptr ? block->counts[counter_index % kCountersPerBlock] : 0;
  }
  const auto entries = get_stored_entries(filter);
  const auto found = std::ranges::partition_point(
      entries, [&](const OverflowEntry& entry) { return entry.counter_index < counter_index; });
  return found != entries.end() && (*found).counter_index == counter_index
             ? static_cast<std::uint32_t>((*found).count)
             : 0;
}

void validate_entry(const FilterData& filter, const OverflowEntry& entry, std::uint64_t min_index) {
  const auto [index, count] = entry;
  if (index < min_index || index >= filter.block_count * kCountersPerBlock ||
      get_counter(filter, index) != kSaturatedCount || count < kSaturatedCount ||
      count > kStuckCount) {
    throw_error(Code::corrupt,
                "corrupt filter: an overflow entry has index {} and count {}: expected ascending "
                "indices of counters at 15, and counts from 15 to {}",
                index, count, kStuckCount);
  }
}

void validate_stored_entries(const FilterData& filter) {
  std::uint64_t min_index = 0;
  for (const OverflowEntry entry : get_stored_entries(filter)) {
    validate_entry(filter, entry, std::exchange(min_index, entry.counter_index + 1));
  }
}

}  // namespace bloomline::detail
