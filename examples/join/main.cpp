// Joins a few customers to a Parquet file of orders, with and without filters, and compares the
// rows.
#include <arrow/acero/api.h>
#include <arrow/api.h>
#include <arrow/compute/api.h>
#include <arrow/io/api.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <iostream>
#include <print>
#include <random>

#include "join_filter.hpp"

namespace {

using Table = std::shared_ptr<arrow::Table>;

constexpr std::int64_t kRowGroupCount = 64;
constexpr std::int64_t kRowsPerGroup = 100'000;
constexpr std::int64_t kCustomersPerGroup = 20'000;

// IDs are scattered, so a row group's minimum and maximum exclude nothing.
std::int64_t make_customer_id(std::int64_t group, std::uint64_t random_value) {
  const auto number =
      static_cast<std::uint64_t>(group * kCustomersPerGroup) + random_value % kCustomersPerGroup;
  return static_cast<std::int64_t>(number * 0x9e3779b97f4a7c15);
}

// Row i has a customer of row group get_row_group(i), or in 5% of rows a null, and the number i.
template <class GetRowGroup>
arrow::Result<Table> make_table(const char* key_name, const char* number_name,
                                std::int64_t row_count, GetRowGroup get_row_group) {
  std::mt19937_64 random(static_cast<std::uint64_t>(row_count));
  arrow::Int64Builder keys;
  arrow::Int64Builder numbers;
  for (std::int64_t i = 0; i < row_count; ++i) {
    ARROW_RETURN_NOT_OK(random() % 20 == 0
                            ? keys.AppendNull()
                            : keys.Append(make_customer_id(get_row_group(i), random())));
    ARROW_RETURN_NOT_OK(numbers.Append(i));
  }
  const auto schema = arrow::schema({{key_name, arrow::int64()}, {number_name, arrow::int64()}});
  return arrow::Table::Make(
      schema, arrow::ArrayVector{keys.Finish().ValueOrDie(), numbers.Finish().ValueOrDie()});
}

arrow::Status write_orders(const std::string& path) {
  ARROW_ASSIGN_OR_RAISE(const Table orders,
                        make_table("customer", "order", kRowGroupCount * kRowsPerGroup,
                                   [](std::int64_t i) { return i / kRowsPerGroup; }));
  ARROW_ASSIGN_OR_RAISE(const auto file, arrow::io::FileOutputStream::Open(path));
  // A row group is skipped only if all keys miss, so its FPR must be well below 1 / keys.
  const auto properties =
      parquet::WriterProperties::Builder()
          .enable_bloom_filter("customer", {.ndv = kCustomersPerGroup, .fpp = 1e-4, .fold = false})
          ->build();
  return parquet::arrow::WriteTable(*orders, arrow::default_memory_pool(), file, kRowsPerGroup,
                                    properties);
}

struct JoinResult {
  Table joined;
  std::int64_t read_row_count = 0;
  std::int64_t probed_row_count = 0;
  double milliseconds = 0;
};

arrow::Result<JoinResult> run_join(const std::string& path, const Table& customers,
                                   bool uses_filters) {
  const auto start = std::chrono::steady_clock::now();
  ARROW_ASSIGN_OR_RAISE(const auto file,
                        arrow::io::MemoryMappedFile::Open(path, arrow::io::FileMode::READ));
  ARROW_ASSIGN_OR_RAISE(const auto reader,
                        parquet::arrow::OpenFile(file, arrow::default_memory_pool()));
  JoinResult result;
  Table orders;
  if (uses_filters) {
    const JoinFilter filter(*customers->GetColumnByName("id")->chunk(0));
    ARROW_ASSIGN_OR_RAISE(const auto bytes, file->ReadAt(0, file->GetSize().ValueOrDie()));
    const auto row_groups = filter.select_row_groups(*reader->parquet_reader()->metadata(),
                                                     "customer", bytes->span_as<std::uint8_t>());
    ARROW_ASSIGN_OR_RAISE(const auto batches, reader->GetRecordBatchReader(row_groups));
    arrow::RecordBatchVector filtered_batches;
    for (auto next : *batches) {
      ARROW_ASSIGN_OR_RAISE(const auto batch, std::move(next));
      ARROW_ASSIGN_OR_RAISE(const auto filtered_batch, filter.filter_rows(batch, "customer"));
      result.read_row_count += batch->num_rows();
      filtered_batches.push_back(filtered_batch);
    }
    ARROW_ASSIGN_OR_RAISE(orders,
                          arrow::Table::FromRecordBatches(batches->schema(), filtered_batches));
  } else {
    ARROW_ASSIGN_OR_RAISE(const auto batches, reader->GetRecordBatchReader());
    ARROW_ASSIGN_OR_RAISE(orders, batches->ToTable());
    result.read_row_count = orders->num_rows();
  }
  result.probed_row_count = orders->num_rows();

  using arrow::acero::Declaration;
  using arrow::acero::TableSourceNodeOptions;
  const Declaration joined("hashjoin",
                           {Declaration("table_source", TableSourceNodeOptions(orders)),
                            Declaration("table_source", TableSourceNodeOptions(customers))},
                           arrow::acero::HashJoinNodeOptions({"customer"}, {"id"}));
  const arrow::compute::Ordering order(
      {arrow::compute::SortKey("order"), arrow::compute::SortKey("rank")});
  const Declaration sorted("order_by", {joined}, arrow::acero::OrderByNodeOptions(order));
  ARROW_ASSIGN_OR_RAISE(result.joined,
                        arrow::acero::DeclarationToTable(sorted, /*use_threads=*/false));
  result.milliseconds =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  return result;
}

arrow::Status compare_joins(const std::string& path, std::int64_t customer_count,
                            std::int64_t row_group_count) {
  ARROW_ASSIGN_OR_RAISE(const Table unsliced,
                        make_table("id", "rank", customer_count + 3,
                                   [=](std::int64_t i) { return i % row_group_count; }));
  const Table customers = unsliced->Slice(3);
  std::array<std::array<JoinResult, 5>, 2> runs;
  for (std::size_t round = 0; round < runs[0].size(); ++round) {
    ARROW_ASSIGN_OR_RAISE(runs[0][round], run_join(path, customers, false));
    ARROW_ASSIGN_OR_RAISE(runs[1][round], run_join(path, customers, true));
  }
  for (auto& rounds : runs) std::ranges::sort(rounds, {}, &JoinResult::milliseconds);
  const JoinResult& plain = runs[0][2];
  const JoinResult& filtered = runs[1][2];
  if (plain.joined->num_rows() == 0 || !plain.joined->Equals(*filtered.joined)) {
    return arrow::Status::Invalid("the filtered join and the plain join give different rows");
  }
  std::println("{} customers in {} of {} row groups: both joins give the same {} rows",
               customer_count, row_group_count, kRowGroupCount, plain.joined->num_rows());
  std::println("  {} of {} rows skipped unread, and {} more dropped by select",
               plain.read_row_count - filtered.read_row_count, plain.read_row_count,
               filtered.read_row_count - filtered.probed_row_count);
  std::println("  {:.1f} ms instead of {:.1f} ms: {:.1f}x", filtered.milliseconds,
               plain.milliseconds, plain.milliseconds / filtered.milliseconds);
  return arrow::Status::OK();
}

}  // namespace

int main() try {
  const std::string path =
      std::filesystem::temp_directory_path() / std::format("bloomline-orders-{}.parquet", getpid());
  arrow::Status status = arrow::compute::Initialize() & write_orders(path);
  if (status.ok()) status = compare_joins(path, 300, 6);
  if (status.ok()) status = compare_joins(path, 20'000, kRowGroupCount);
  std::filesystem::remove(path);
  if (!status.ok()) throw std::runtime_error(status.ToString());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
