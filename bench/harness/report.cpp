#include "harness/report.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <print>
#include <tuple>

namespace bench {
namespace {

using Grid = std::vector<std::vector<std::string>>;

// Returns the distinct columns of `member`, which is Row::cells or Row::metrics, in order.
std::vector<std::string> list_columns(const Comparison& comparison, auto member) {
  std::vector<std::string> columns;
  for (const Row& row : comparison.rows) {
    for (const auto& entry : row.*member) {
      if (!std::ranges::contains(columns, entry.column)) columns.push_back(entry.column);
    }
  }
  return columns;
}

std::string format_number(double value, std::string_view suffix = "") {
  if (std::isnan(value)) return "";
  const int precision = value == std::round(value) ? 0 : value < 0.1 ? 4 : 2;
  return std::format("{:.{}f}{}", value, precision, suffix);
}

// The first column is aligned left. A column with only a heading is omitted.
void print_grid(const Grid& grid) {
  std::vector<std::string> lines(grid.size());
  for (std::size_t column = 0; column < grid[0].size(); ++column) {
    std::size_t width = 0;
    for (std::size_t i = 1; i < grid.size(); ++i) width = std::max(width, grid[i][column].size());
    if (width == 0) continue;
    width = std::max(width, grid[0][column].size());
    for (std::size_t i = 0; i < grid.size(); ++i) {
      lines[i] += column == 0 ? std::format("  {:<{}}", grid[i][column], width)
                              : std::format("  {:>{}}", grid[i][column], width);
    }
  }
  for (const std::string& line : lines) {
    std::println("{}", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

}  // namespace

std::string RunContext::read_cpu_name() {
  std::ifstream cpu_info("/proc/cpuinfo");
  std::string family;
  for (std::string line; std::getline(cpu_info, line);) {
    const std::string value = line.substr(std::min(line.size(), line.find(':') + 2));
    if (line.starts_with("cpu family")) family = ", family " + value;
    if (line.starts_with("model name")) return value + family;
  }
  return "unknown CPU";
}

std::string RunContext::describe_caches() {
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  std::string text = std::format("{} logical cores", cpu.num_cpus);
  for (const auto& cache : cpu.caches) {
    if (cache.type == "Instruction") continue;
    text += std::format(", L{} {}", cache.level, format_size(static_cast<std::size_t>(cache.size)));
  }
  return text;
}

void print_context(const RunContext& context) {
  std::println("Bloomline {}, {} kernels, {}", context.version, context.target, context.compiler);
  std::println("{}, {}", context.cpu, context.caches);
  for (const PeerInfo& peer : context.peers) {
    if (peer.version.empty()) {
      std::println("Skipped, not found at build time: {}", peer.name);
    } else {
      std::println("Peer: {} {}", peer.name, peer.version);
    }
  }
  std::ignore = std::fflush(stdout);
}

void print_comparison(const Comparison& comparison) {
  const std::vector<std::string> metric_columns = list_columns(comparison, &Row::metrics);
  const std::vector<std::string> time_columns = list_columns(comparison, &Row::cells);
  Grid grid = {{"", "bits/key", "FPR", "model"}};
  grid[0].append_range(metric_columns);
  for (const std::string& column : time_columns) grid[0].insert(grid[0].end(), {column, "speed"});
  for (const Row& row : comparison.rows) {
    std::vector<std::string>& fields = grid.emplace_back();
    fields = {row.name, format_number(row.bits_per_key), format_number(100 * row.fpr, "%"),
              format_number(100 * row.model_fpr, "%")};
    for (const std::string& column : metric_columns) {
      fields.push_back(format_number(row.get_value(column)));
    }
    for (const std::string& column : time_columns) {
      const double time = row.get_value(column);
      fields.push_back(format_number(time));
      fields.push_back(
          format_number(comparison.get_value(comparison.baseline_row, column) / time, "x"));
    }
  }

  std::print("\n{}\n  Times are {}.", comparison.title, comparison.unit);
  if (std::ranges::contains(comparison.rows, comparison.baseline_row, &Row::name)) {
    std::print(" Speed is relative to {}.", comparison.baseline_row);
  }
  std::println();
  print_grid(grid);
  std::ignore = std::fflush(stdout);
}

}  // namespace bench
