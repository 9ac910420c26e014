// Times joins on TPC-H with Acero's Bloom filter and with Bloomline's runtime filter, compares
// their rows, and prints a Markdown table.
#include <arrow/compute/initialize.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <iostream>
#include <print>

#include "join_plan.hpp"

namespace {

using Path = std::filesystem::path;

// The names are those of the files that prepare_data.py writes.
struct Join {
  std::string title;
  std::string build_name;
  std::string probe_name;
  ScanOptions scan_options;
};

std::vector<Join> list_joins() {
  const std::vector<std::string> payload = {"l_quantity", "l_extendedprice", "l_discount"};
  return {
      {"One part", "one_part", "lineitem", {{"l_partkey"}, payload}},
      {"Orders of Q18", "q18_orders", "lineitem", {{"l_orderkey"}, payload}},
      {"Parts of Q17", "q17_parts", "lineitem", {{"l_partkey"}, payload}},
      {"Last 1% of order keys", "last_orders", "lineitem", {{"l_orderkey"}, payload}},
      {"Part suppliers of Q20", "q20_partsupp", "lineitem", {{"l_partkey", "l_suppkey"}, payload}},
      {"20 clerks", "top_clerks", "orders", {{"o_clerk"}, {"o_totalprice", "o_orderdate"}, true}},
      {"Orders of 1994", "q5_orders", "lineitem", {{"l_orderkey"}, payload}},
      {"All orders", "all_orders", "lineitem", {{"l_orderkey"}, payload}},
  };
}

std::shared_ptr<arrow::io::RandomAccessFile> map_file(const Path& path) {
  return get_value(arrow::io::MemoryMappedFile::Open(path.string(), arrow::io::FileMode::READ));
}

std::shared_ptr<arrow::RecordBatch> read_batch(const Path& path) {
  const auto reader =
      get_value(parquet::arrow::OpenFile(map_file(path), arrow::default_memory_pool()));
  return get_value(get_value(reader->ReadTable())->CombineChunksToBatch());
}

// Returns a 64-bit hash of each row, sorted, because a plan's row order is unspecified.
std::vector<std::uint64_t> hash_rows(const arrow::Table& table) {
  std::vector<std::uint64_t> hashes(static_cast<std::size_t>(table.num_rows()));
  std::span<std::uint64_t> remaining_hashes = hashes;
  for (const auto& batch : get_value(arrow::TableBatchReader(table).ToRecordBatches())) {
    bloomline::hash_batch(ExportedArrays(batch->columns()).get_columns(), remaining_hashes);
    remaining_hashes = remaining_hashes.subspan(static_cast<std::size_t>(batch->num_rows()));
  }
  std::ranges::sort(hashes);
  return hashes;
}

template <class Run>
double measure_milliseconds(const Run& run, JoinFilterKind filter_kind) {
  const auto start = std::chrono::steady_clock::now();
  run(filter_kind);
  const auto duration = std::chrono::steady_clock::now() - start;
  return std::chrono::duration<double, std::milli>(duration).count();
}

double compute_median(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

// Returns a table cell with Acero's time and the speedup, from interleaved runs.
template <class Run>
std::string compare_times(const Run& run, int round_count) {
  std::vector<double> acero_times;
  std::vector<double> bloomline_times;
  for (int round = 0; round < round_count; ++round) {
    acero_times.push_back(measure_milliseconds(run, JoinFilterKind::acero));
    bloomline_times.push_back(measure_milliseconds(run, JoinFilterKind::bloomline));
  }
  const double acero_time = compute_median(acero_times);
  return std::format("{:.2f}x ({:.0f} ms)", acero_time / compute_median(bloomline_times),
                     acero_time);
}

// Throws unless both plans give the same rows. Returns the table cells that describe the scan.
template <class Run>
std::string verify_rows(const Run& run, const parquet::FileMetaData& footer,
                        const std::string& title) {
  const auto expected = hash_rows(*run(JoinFilterKind::acero).rows);
  const JoinResult result = run(JoinFilterKind::bloomline);
  if (hash_rows(*result.rows) != expected) {
    throw std::runtime_error(std::format("the two plans of '{}' give different rows", title));
  }
  // Build keys are distinct, so each output row is one row of the probe side.
  const double matching_share =
      static_cast<double>(expected.size()) / static_cast<double>(footer.num_rows());
  return std::format("{:.3g}% | {} of {}", 100 * matching_share, result.read_row_groups.size(),
                     footer.num_row_groups());
}

void print_table_row(const Path& directory, const Join& join, int round_count) {
  const auto build_side = read_batch(directory / (join.build_name + ".parquet"));
  std::string counts;
  std::string times;
  for (const char* const compression : {"snappy", "none"}) {
    const auto file =
        map_file(directory / std::format("{}.{}.parquet", join.probe_name, compression));
    const auto run = [&](JoinFilterKind filter_kind) {
      return run_join(file, join.scan_options, build_side, filter_kind);
    };
    for (const int thread_count : {1, 2}) {
      PARQUET_THROW_NOT_OK(arrow::SetCpuThreadPoolCapacity(thread_count));
      counts = verify_rows(run, *parquet::ReadMetaData(file), join.title);
      times += std::format(" {} |", compare_times(run, round_count));
    }
  }
  const std::string key_names(
      std::from_range, join.scan_options.key_names | std::views::join_with(std::string_view(", ")));
  std::println("| {} | `{}` | {} | {} |{}", join.title, key_names, build_side->num_rows(), counts,
               times);
}

}  // namespace

int main(int argc, char** argv) try {
  const int round_count = argc == 3 ? std::stoi(argv[2]) : 0;
  if (round_count < 1) {
    throw std::invalid_argument("usage: example-join DATA_DIRECTORY ROUND_COUNT");
  }
  PARQUET_THROW_NOT_OK(arrow::compute::Initialize());
  std::println("Speedup over Acero with its own Bloom filter, and Acero's time:\n");
  std::println(
      "| Build side | Probe key | Build rows | Probe rows that match | Row groups read "
      "| Snappy, 1 thread | Snappy, 2 threads | Uncompressed, 1 thread | Uncompressed, 2 threads "
      "|");
  std::println("| --- | --- | --- | --- | --- | --- | --- | --- | --- |");
  for (const Join& join : list_joins()) print_table_row(argv[1], join, round_count);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
