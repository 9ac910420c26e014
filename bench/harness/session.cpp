#include "harness/session.hpp"

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <print>

namespace bench {
namespace {

constexpr double kMinSecondsPerRound = 0.003;

// From this size on, a call does not depend on what the caches hold, and takes tens of
// milliseconds. So it gets no warm-up call, and fewer rounds.
constexpr std::size_t kMinUncachedBytes = 64 * kMiB;
constexpr int kMaxUncachedRoundCount = 5;

// Rewrites one line on a terminal, and prints nothing to a log.
void show_progress(std::string_view text) {
  if (isatty(STDERR_FILENO) != 0) std::print(stderr, "\r\033[K{}", text);
}

class MedianReporter final : public benchmark::BenchmarkReporter {
 public:
  explicit MedianReporter(const std::vector<Cell*>& cells) : cells_(cells) {}

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      // A single round has no aggregates.
      if (run.repetitions > 1 && run.aggregate_name != "median") continue;
      Cell& cell = *cells_[static_cast<std::size_t>(run.family_index)];
      cell.ns_per_item = run.GetAdjustedRealTime() / static_cast<double>(cell.item_count);
    }
  }

 private:
  std::vector<Cell*> cells_;
};

void run_cell(benchmark::State& state, const Cell& cell, bool is_cached) {
  // The previous cell has evicted this one's data.
  if (is_cached && !cell.prepare) cell.call();
  while (state.KeepRunning()) {
    if (cell.prepare) {
      state.PauseTiming();
      cell.prepare();
      state.ResumeTiming();
    }
    cell.call();
  }
}

void time_cells(Comparison& comparison, int round_count) {
  const bool is_cached = comparison.working_set_bytes < kMinUncachedBytes;
  round_count = std::min(round_count, comparison.max_round_count);
  if (!is_cached) round_count = std::min(round_count, kMaxUncachedRoundCount);

  std::vector<Cell*> cells;
  for (Row& row : comparison.rows) {
    for (Cell& cell : row.cells) {
      cells.push_back(&cell);
      benchmark::RegisterBenchmark("cell", run_cell, std::cref(cell), is_cached)
          ->Repetitions(round_count)
          ->MinTime(kMinSecondsPerRound)
          ->Unit(benchmark::kNanosecond)
          ->UseRealTime();
    }
  }
  MedianReporter reporter(cells);
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::ClearRegisteredBenchmarks();
  // The calls own the filters and the keys.
  for (Cell* cell : cells) cell->call = cell->prepare = nullptr;
}

}  // namespace

Session::Session(int round_count, Selector is_selected, Listener on_result)
    : round_count_(round_count),
      is_selected_(std::move(is_selected)),
      on_result_(std::move(on_result)) {
  static std::string program = "bloomline-bench";
  static std::string interleave_flag = "--benchmark_enable_random_interleaving=true";
  std::array arguments = {program.data(), interleave_flag.data()};
  int argument_count = arguments.size();
  benchmark::Initialize(&argument_count, arguments.data());
}

void Session::compare(const std::string& title, std::size_t working_set_bytes,
                      const std::function<Comparison()>& build) {
  if (!is_selected_(title, working_set_bytes)) return;
  show_progress(title + ": filling filters");
  Comparison comparison = build();
  comparison.suite = suite_;
  comparison.title = title;
  comparison.working_set_bytes = working_set_bytes;
  show_progress(title + ": timing");
  time_cells(comparison, round_count_);
  show_progress("");
  on_result_(comparison);
}

void Session::compare_sizes(std::string_view prefix, std::initializer_list<std::size_t> sizes,
                            const std::function<Comparison(std::size_t)>& build) {
  for (const std::size_t size_bytes : sizes) {
    compare(make_title(prefix, size_bytes), size_bytes, [&] { return build(size_bytes); });
  }
}

}  // namespace bench
