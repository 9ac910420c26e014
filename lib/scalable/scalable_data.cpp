// Copies, moves, comparisons and estimates of a ScalableFilter.
#include <algorithm>
#include <memory>
#include <utility>

#include "base/memory.hpp"
#include "bloomline/detail/filter_calls.hpp"
#include "scalable/stages.hpp"

namespace bloomline::detail {

ScalableData::ScalableData(FilterStorage first, SizingTarget sizing_target,
                           std::uint64_t byte_limit) noexcept
    : first_stage(std::move(first)),
      later_stages(get_resource_or_default(first_stage.get_memory())),
      target(sizing_target),
      max_bytes(byte_limit) {}

ScalableData::ScalableData(const ScalableData& other)
    : first_stage(other.first_stage),
      later_stages(other.later_stages, other.later_stages.get_allocator()),
      target(other.target),
      last_stage_key_count(other.last_stage_key_count),
      max_bytes(other.max_bytes) {}

ScalableData::ScalableData(ScalableData&& other) noexcept
    : first_stage(std::move(other.first_stage)),
      later_stages(std::move(other.later_stages)),
      target(other.target),
      last_stage_key_count(std::exchange(other.last_stage_key_count, 0)),
      max_bytes(other.max_bytes) {
  // The source is now one full block, which is a valid stage only with a capacity to match.
  other.first_stage.sizing_target = {.key_count = 0, .fpr = 1};
}

ScalableData& ScalableData::operator=(const ScalableData& other) {
  if (this != &other) *this = ScalableData(other);
  return *this;
}

// Assigning a pmr::vector would keep the old memory resource, and could allocate.
ScalableData& ScalableData::operator=(ScalableData&& other) noexcept {
  if (this != &other) {
    std::destroy_at(this);
    std::construct_at(this, std::move(other));
  }
  return *this;
}

ScalableData::~ScalableData() = default;

void ScalableData::clear() noexcept {
  first_stage.clear();
  later_stages = std::pmr::vector<FilterStorage>(later_stages.get_allocator());
  last_stage_key_count = 0;
}

std::size_t get_size_bytes(const ScalableData& data) noexcept {
  std::size_t size_bytes = 0;
  for (const FilterData& stage : view_stages(data)) size_bytes += stage.get_size_bytes();
  return size_bytes;
}

std::uint64_t estimate_key_count(const ScalableData& data) noexcept {
  std::uint64_t capacity = 0;
  for (const FilterData& stage : view_stages(data)) capacity += stage.sizing_target.key_count;
  return capacity - get_free_capacity(data);
}

// The stages hold different keys, so their false positives are independent.
double estimate_filter_fpr(const ScalableData& data) noexcept {
  double fpr = 0;
  for (const FilterData& stage : view_stages(data)) fpr += (1 - fpr) * estimate_filter_fpr(stage);
  return fpr;
}

bool is_equal(const ScalableData& left, const ScalableData& right) noexcept {
  return left.last_stage_key_count == right.last_stage_key_count &&
         std::ranges::equal(view_stages(left), view_stages(right),
                            [](const FilterData& left_stage, const FilterData& right_stage) {
                              return is_equal(left_stage, right_stage);
                            });
}

}  // namespace bloomline::detail
