// A comparison is one printed table: a row for each subject, and a cell for each timed call.
#pragma once

#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;
inline constexpr double kNotMeasured = std::numeric_limits<double>::quiet_NaN();

struct Cell {
  std::string column;
  std::size_t item_count = 0;  // The items that one call processes.
  std::function<void()> call;
  std::function<void()> prepare{};  // Runs untimed before each call.
  double ns_per_item = kNotMeasured;
};

// A figure of a row that is not a time.
struct Metric {
  std::string column;
  double value = kNotMeasured;
};

struct Row {
  std::string name;
  std::vector<Cell> cells{};
  double bits_per_key = kNotMeasured;
  double fpr = kNotMeasured;
  double model_fpr = kNotMeasured;
  std::vector<Metric> metrics{};

  // Returns the metric in `column`, or the lowest time of the cells in it, or kNotMeasured.
  [[nodiscard]] double get_value(std::string_view column) const;
};

struct Comparison {
  std::string baseline_row;  // Speeds are printed as multiples of this row's.
  std::vector<Row> rows{};
  std::string unit = "ns per key";
  int max_round_count = std::numeric_limits<int>::max();

  // Session::compare sets these.
  std::string suite{};
  std::string title{};
  std::size_t working_set_bytes = 0;

  // Returns kNotMeasured if the row is missing, as that of a peer that is not installed is.
  [[nodiscard]] double get_value(std::string_view row, std::string_view column) const;
};

// Returns "PREFIX, 256 KiB", with the largest unit that divides `size_bytes`.
std::string make_title(std::string_view prefix, std::size_t size_bytes);
std::string format_size(std::size_t size_bytes);

}  // namespace bench
