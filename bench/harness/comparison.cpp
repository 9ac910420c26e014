#include "harness/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <utility>

namespace bench {

double Row::get_value(std::string_view column) const {
  const auto metric = std::ranges::find(metrics, column, &Metric::column);
  if (metric != metrics.end()) return metric->value;
  double lowest_time = kNotMeasured;
  for (const Cell& cell : cells) {
    if (cell.column == column) lowest_time = std::fmin(lowest_time, cell.ns_per_item);
  }
  return lowest_time;
}

void Comparison::add_goal(Goal goal) {
  if (goal.baseline_row.empty()) goal.baseline_row = baseline_row;
  if (goal.baseline_column.empty()) goal.baseline_column = goal.column;
  goals.push_back(std::move(goal));
}

void Comparison::add_goals(Goal::Kind kind, const std::string& row, double check_bound,
                           double add_bound, const std::string& goal_baseline_row) {
  add_goal({kind, row, "check", check_bound, goal_baseline_row});
  add_goal({kind, row, "add", add_bound, goal_baseline_row});
}

double Comparison::get_value(std::string_view row, std::string_view column) const {
  const auto match = std::ranges::find(rows, row, &Row::name);
  return match == rows.end() ? kNotMeasured : match->get_value(column);
}

double Comparison::evaluate_goal(const Goal& goal) const {
  const double value = get_value(goal.row, goal.column);
  const double baseline_value = get_value(goal.baseline_row, goal.baseline_column);
  switch (goal.kind) {
    case Goal::Kind::min_speedup: return baseline_value / value;
    case Goal::Kind::max_time_ratio: return value / baseline_value;
    case Goal::Kind::max_value: return value;
  }
  std::unreachable();
}

std::string make_title(std::string_view prefix, std::size_t size_bytes) {
  return std::format("{}, {}", prefix, format_size(size_bytes));
}

std::string format_size(std::size_t size_bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB"};
  std::size_t unit_index = 0;
  for (; unit_index + 1 < kUnits.size() && size_bytes % kKiB == 0; ++unit_index) size_bytes /= kKiB;
  return std::format("{} {}", size_bytes, kUnits[unit_index]);
}

}  // namespace bench
