// The stages of a ScalableFilter, indexed from the oldest.
#pragma once

#include <ranges>

#include "bloomline/detail/scalable_calls.hpp"

namespace bloomline::detail {

inline std::size_t get_stage_count(const ScalableData& data) noexcept {
  return 1 + data.later_stages.size();
}

inline const FilterStorage& get_stage(const ScalableData& data, std::size_t index) noexcept {
  return index == 0 ? data.first_stage : data.later_stages[index - 1];
}

inline const FilterStorage& get_last_stage(const ScalableData& data) noexcept {
  return get_stage(data, data.later_stages.size());
}

inline auto view_stages(const ScalableData& data) noexcept {
  return std::views::iota(std::size_t{0}, get_stage_count(data)) |
         std::views::transform(
             [&data](std::size_t index) -> const FilterStorage& { return get_stage(data, index); });
}

// Returns the number of keys that the last stage can still take.
inline std::uint64_t get_free_capacity(const ScalableData& data) noexcept {
  return get_last_stage(data).sizing_target.key_count - data.last_stage_key_count;
}

// Appends an empty stage, once the last one is full. If it throws, nothing has changed.
void add_stage(ScalableData& data);

}  // namespace bloomline::detail
