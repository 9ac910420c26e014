// Reads the overflow entries of a filter or view: from its owner's table, or from stored bytes.
#pragma once

#include "bloomline/detail/function_ref.hpp"
#include "overflow/overflow_table.hpp"

namespace bloomline::detail {

// This is also the stored form.
struct OverflowEntry {
  std::uint64_t counter_index;
  std::uint64_t count;
};

std::uint32_t get_overflow_entry_count(const FilterData& filter) noexcept;

// Visits stored entries in their order, and those of a table in any order.
void for_each_overflow_entry(const FilterData& filter,
                             FunctionRef<void(const OverflowEntry&)> visit);

// Returns the value of the 4-bit counter.
std::uint32_t get_counter(const FilterData& filter, std::uint64_t counter_index) noexcept;

// Returns the count of the counter's entry, or 0 if it has none.
std::uint32_t find_overflow_count(const FilterData& filter, std::uint64_t counter_index) noexcept;

// Throws `corrupt` unless `entry` is in range, and for a counter at 15 from `min_index` on.
void validate_entry(const FilterData& filter, const OverflowEntry& entry, std::uint64_t min_index);

// Likewise for the stored entries, which must be ascending.
void validate_stored_entries(const FilterData& filter);

}  // namespace bloomline::detail
