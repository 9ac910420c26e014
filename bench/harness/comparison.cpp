#include "harness/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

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

double Comparison::get_value(std::string_view row, std::string_view column) const {
  const auto match = std::ranges::find(rows, row, &Row::name);
  return match == rows.end() ? kNotMeasured : match->get_value(column);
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
