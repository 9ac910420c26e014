// CountingFilter beside Filter, and ParquetFilter beside Parquet C++.
#include <bit>
#include <bloomline/counting.hpp>
#include <bloomline/parquet.hpp>

#include "suites/suites.hpp"

namespace bench {
namespace {

using bloomline::CountingFilter;

constexpr double kCountingBitsPerKey = 46;  // For 1% FPR.

// Returns a call that passes the batches of `keys` to `process`, `repeat_count` times.
std::function<void()> make_update_call(const SharedKeys<IntKey>& keys, std::size_t repeat_count,
                                       auto process) {
  return [=] {
    for (std::size_t i = 0; i < repeat_count; ++i) {
      for_each_batch<IntKey>(keys->keys, kBatchSize, process);
    }
  };
}

// Returns the cells "add" and "remove". Both start each call from the same state, because repeated
// adds would otherwise overflow every counter.
std::vector<Cell> make_counting_cells(const std::shared_ptr<CountingFilter>& filter,
                                      const SharedKeys<IntKey>& keys, std::size_t repeat_count) {
  const auto add = make_update_call(
      keys, repeat_count, [=](std::span<const IntKey> batch) { filter->add_batch(batch); });
  const auto remove = make_update_call(
      keys, repeat_count, [=](std::span<const IntKey> batch) { filter->remove_batch(batch); });
  const auto clear = [=] { filter->clear(); };
  const auto refill = [=] {
    clear();
    add();
  };
  const std::size_t item_count = repeat_count * keys->keys.size();
  return {{"add", item_count, add, clear}, {"remove", item_count, remove, refill}};
}

// Filter has no remove, so its add is the baseline for both cells.
std::vector<Cell> make_plain_cells(const std::shared_ptr<bloomline::Filter>& filter,
                                   const SharedKeys<IntKey>& keys, std::size_t repeat_count) {
  const auto add = make_update_call(
      keys, repeat_count, [=](std::span<const IntKey> batch) { filter->add_batch(batch); });
  const std::size_t item_count = repeat_count * keys->keys.size();
  return {{"add", item_count, add, add}, {"remove", item_count, add, add}};
}

Comparison compare_counting(std::size_t size_bytes) {
  constexpr std::size_t kRepeatCount = 6;
  const Workload<IntKey> workload{get_capacity(size_bytes, kCountingBitsPerKey)};
  const auto keys =
      generate_keys<IntKey>(0, std::min(workload.inserted_count, workload.get_probe_count()));
  const auto plain = make_filter(size_bytes);
  std::vector<Row> rows = workload.prepare_rows(
      {make_batch_subject<IntKey>("Filter", plain),
       make_batch_subject<IntKey>("CountingFilter", make_filter<CountingFilter>(size_bytes))});
  for (Row& row : rows) row.cells.resize(1);  // Keeps the cell "check".
  rows[0].cells.append_range(make_plain_cells(plain, keys, kRepeatCount));
  rows[1].cells.append_range(
      make_counting_cells(make_filter<CountingFilter>(size_bytes), keys, kRepeatCount));
  return {.baseline_row = "Filter",
          .rows = std::move(rows),
          .max_round_count = size_bytes > 8 * kMiB ? 3 : 9};
}

// Fills an empty filter with as many adds as it has capacity.
Comparison compare_counter_overflow(std::size_t size_bytes) {
  const std::size_t key_count = get_capacity(size_bytes, kCountingBitsPerKey);
  const auto distinct_keys = generate_keys<IntKey>(0, key_count);
  Comparison comparison{"distinct keys"};
  for (const auto& [name, keys] : {std::pair("distinct keys", distinct_keys),
                                   {"Zipf stream", sample_zipf_keys(key_count, key_count)}}) {
    const auto filter = make_filter<CountingFilter>(size_bytes);
    filter->add_batch(keys->keys);
    Row row{.name = name,
            .cells = make_counting_cells(filter, keys, 1),
            .metrics = {{"overflow, % of the blocks",
                         100 * compute_ratio(filter->get_overflow_bytes(), size_bytes)}}};
    set_accuracy(row, *filter, key_count);
    comparison.rows.push_back(std::move(row));
  }
  return comparison;
}

template <class Physical, class Key>
Comparison compare_parquet(std::size_t size_bytes, const Workload<Key>& workload) {
  const auto make_parquet_filter = [&] {
    using ParquetFilter = bloomline::ParquetFilter<Physical>;
    return std::make_shared<ParquetFilter>(ParquetFilter::with_bytes(size_bytes));
  };
  SubjectList<Key> subjects;
  for_each_target([&](const std::string& target) {
    subjects.push_back(make_batch_subject<Key>("ParquetFilter " + target, make_parquet_filter()));
  });
  subjects.push_back(
      make_single_key_subject<Key>("ParquetFilter, one at a time", make_parquet_filter()));
  add_parquet_cpp_subject(subjects, size_bytes);
  return {kParquetCpp, workload.prepare_rows(subjects)};
}

// An IN list of 100 absent keys against 256 row groups, whose filters exceed the L2 cache.
Comparison compare_row_group_pruning() {
  using ParquetFilter = bloomline::ParquetFilter<std::int64_t>;
  constexpr std::size_t kGroupCount = 256;
  constexpr std::size_t kKeysPerGroup = 20'000;
  const auto filters = std::make_shared<std::vector<ParquetFilter>>();
  for (std::size_t i = 1; i <= kGroupCount; ++i) {
    filters->emplace_back(ParquetFilter::for_fpr(kKeysPerGroup, 1e-4))
        .add_batch(generate_keys<IntKey>(i * kKeysPerGroup, kKeysPerGroup)->keys);
  }
  const std::vector<IntKey> keys = generate_keys<IntKey>(0, 100)->keys;
  const auto check_each_key = [=] {
    for (const ParquetFilter& filter : *filters) {
      benchmark::DoNotOptimize(
          std::ranges::any_of(keys, [&](IntKey key) { return filter.check(key); }));
    }
  };
  const auto check_probe = [=] {
    const bloomline::ParquetProbe<std::int64_t> probe(keys);
    for (const ParquetFilter& filter : *filters) benchmark::DoNotOptimize(filter.check_any(probe));
  };
  return {"a loop of check",
          {{"a loop of check", {{"time", kGroupCount, check_each_key}}},
           {"check_any", {{"time", kGroupCount, check_probe}}}},
          "ns per row group"};
}

}  // namespace

void run_kinds_suite(Session& session, WordLists word_lists) {
  session.compare_sizes("Counting", {32 * kKiB, 256 * kKiB, 8 * kMiB, 512 * kMiB},
                        compare_counting);
  session.compare_sizes("Counter overflow", {256 * kKiB, 8 * kMiB}, compare_counter_overflow);

  session.compare_sizes("Parquet INT64", {16 * kKiB, 256 * kKiB}, [](std::size_t size_bytes) {
    return compare_parquet<std::int64_t, IntKey>(size_bytes, {get_capacity(size_bytes)});
  });
  session.compare_sizes("Parquet INT32", {16 * kKiB, 256 * kKiB}, [](std::size_t size_bytes) {
    return compare_parquet<std::int32_t, std::uint32_t>(size_bytes, {get_capacity(size_bytes)});
  });
  if (!word_lists.empty()) {
    word_lists[0].compare(session, "Parquet strings", [](const Workload<TextKey>& workload) {
      return compare_parquet<TextKey>(std::bit_ceil(workload.inserted_count + 32), workload);
    });
  }
  session.compare("Parquet row-group pruning", 32 * kMiB, compare_row_group_pruning);
}

}  // namespace bench
