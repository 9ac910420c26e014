// The fixed cost of a call: single keys, short batches, and one very large batch.
#include "harness/huge_pages.hpp"
#include "suites/suites.hpp"

namespace bench {
namespace {

Comparison compare_single_keys(std::size_t size_bytes) {
  SubjectList<IntKey> subjects = {
      make_single_key_subject<IntKey>(kBloomline, make_filter(size_bytes)),
      make_c_api_loop_subject(size_bytes)};
  add_boost_subject(subjects, size_bytes, BoostLayout::multiblock64_k8, CallStyle::loop);
  add_boost_subject(subjects, size_bytes, BoostLayout::multiblock64_k8, CallStyle::out_of_line);
  add_parquet_cpp_subject(subjects, size_bytes, CallStyle::loop);
  return {kBoost, Workload<IntKey>{get_capacity(size_bytes)}.prepare_rows(subjects)};
}

Comparison compare_single_word_keys(std::size_t size_bytes) {
  SubjectList<IntKey> subjects = {
      make_single_key_subject<IntKey>(kRegisterBlocked, make_filter(size_bytes, kRegisterOptions))};
  add_boost_subject(subjects, size_bytes, BoostLayout::block64_k4, CallStyle::loop);
  return {kBoostBlock, Workload<IntKey>{get_capacity(size_bytes)}.prepare_rows(subjects)};
}

// Returns a row for each batch size, with the columns "check NAME" and "add NAME" for each of the
// filled `subjects`. A loop runs inside the same batching as a batch call, so both include its
// cost.
std::vector<Row> make_batch_size_rows(const SubjectList<IntKey>& subjects,
                                      Workload<IntKey> workload,
                                      std::initializer_list<std::size_t> batch_sizes) {
  std::vector<Row> rows;
  for (const std::size_t batch_size : batch_sizes) {
    workload.batch_size = batch_size;
    std::vector<Row> subject_rows = workload.make_rows(subjects);
    Row& row = rows.emplace_back(Row{.name = std::format("{} at a time", batch_size),
                                     .bits_per_key = subject_rows[0].bits_per_key,
                                     .fpr = subject_rows[0].fpr});
    for (Row& subject_row : subject_rows) {
      for (Cell& cell : subject_row.cells) {
        row.cells.emplace_back(std::move(cell)).column += " " + subject_row.name;
      }
    }
  }
  return rows;
}

Comparison compare_batches_with_loops(std::size_t size_bytes) {
  const Workload<IntKey> workload{get_capacity(size_bytes), 256 * kKiB};
  const auto filter = make_filled_filter(workload);
  return {"", make_batch_size_rows({make_batch_subject<IntKey>("batch", filter),
                                    make_single_key_subject<IntKey>("loop", filter)},
                                   workload, {1, 2, 3, 4, 7, 8, 9, 12, 16, 17, 33, 64, 1000})};
}

Comparison compare_short_batches(std::size_t size_bytes) {
  const Workload<IntKey> workload{
      .inserted_count = get_capacity(size_bytes), .absent_count = kMiB, .max_probe_count = kMiB};
  SubjectList<IntKey> subjects = {make_bloomline_subject<IntKey>("batch", size_bytes)};
  add_boost_subject(subjects, size_bytes, BoostLayout::multiblock64_k8, CallStyle::loop);
  if (subjects.size() > 1) subjects[1].name = "Boost loop";
  workload.fill_subjects(subjects);
  return {"", make_batch_size_rows(subjects, workload, {4, 8, 15})};
}

Comparison compare_partitioned_batch(std::size_t size_bytes) {
  constexpr std::size_t kKeyCount = 64 * kMiB;
  const auto scratch = allocate_huge_pages(10 * kKeyCount);
  const auto filter = make_filter(size_bytes);
  SubjectList<IntKey> subjects = {make_batch_subject<IntKey>(kBloomline, filter)};
  add_boost_subject(subjects, size_bytes);
  const Workload<IntKey> workload{.inserted_count = get_capacity(size_bytes),
                                  .absent_count = kKeyCount,
                                  .batch_size = kKeyCount};
  workload.fill_subjects(subjects);

  const auto add = [=](std::span<const IntKey> keys, std::uint8_t* /*results*/) {
    filter->add_batch(keys, *scratch);
  };
  const auto check = [=](std::span<const IntKey> keys, std::uint8_t* results) {
    filter->check_batch(keys, {results, keys.size()}, *scratch);
  };
  subjects.push_back({std::format("Bloomline, {} of scratch", format_size(scratch->size())),
                      size_bytes,
                      {make_batch_call<IntKey>(add)},
                      {make_batch_call<IntKey>(check)}});
  return {.baseline_row = kBoost, .rows = workload.make_rows(subjects), .max_round_count = 3};
}

}  // namespace

void run_calls_suite(Session& session, WordLists /*word_lists*/) {
  session.compare_sizes("One key at a time", {16 * kKiB, 256 * kKiB}, compare_single_keys);
  session.compare_sizes("Register-blocked, one key at a time", {16 * kKiB, 256 * kKiB},
                        compare_single_word_keys);
  session.compare_sizes("Batches against loops", {256 * kKiB}, compare_batches_with_loops);
  session.compare_sizes("Short batches", {128 * kMiB}, compare_short_batches);
  session.compare_sizes("One call with 64 Mi keys", {512 * kMiB}, compare_partitioned_batch);
}

}  // namespace bench
