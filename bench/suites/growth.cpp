// Building without a known key count, and deduplicating a stream.
#include <bloomline/builder.hpp>
#include <bloomline/scalable.hpp>

#include "suites/suites.hpp"

namespace bench {
namespace {

using bloomline::Filter;
using bloomline::FilterBuilder;
using bloomline::ScalableFilter;

constexpr double kGrowthFpr = 0.01;
constexpr std::size_t kInitialKeyCount = 1000;

// Returns `container` after add_batch of all `keys`.
auto add_all_keys(auto container, std::span<const IntKey> keys) {
  for_each_batch(keys, kBatchSize,
                 [&](std::span<const IntKey> batch) { container.add_batch(batch); });
  return container;
}

// Each call includes allocating and freeing its filter.
Comparison compare_builds(std::size_t key_count) {
  const auto keys = generate_keys<IntKey>(0, key_count);
  const auto make_row = [&](const char* name, auto build) {
    const auto call = [=] { benchmark::DoNotOptimize(build(keys->keys).size_bytes()); };
    Row row{name, {{"build", key_count, call}}};
    set_accuracy(row, build(keys->keys), key_count);
    return row;
  };
  const auto build_sized = [](std::span<const IntKey> all_keys) {
    return add_all_keys(Filter::for_fpr(all_keys.size(), kGrowthFpr), all_keys);
  };
  const auto build_unsized = [](std::span<const IntKey> all_keys) {
    return add_all_keys(FilterBuilder(kGrowthFpr), all_keys).build_filter();
  };
  const auto build_scalable = [](std::span<const IntKey> all_keys) {
    return add_all_keys(ScalableFilter::for_fpr(kInitialKeyCount, kGrowthFpr), all_keys);
  };
  Comparison comparison{
      .baseline_row = "sized Filter",
      .rows = {make_row("sized Filter", build_sized), make_row("FilterBuilder", build_unsized),
               make_row("ScalableFilter", build_scalable)},
      .max_round_count = 5};
  const FilterBuilder builder = add_all_keys(FilterBuilder(kGrowthFpr), keys->keys);
  comparison.rows[1].metrics = {
      {"builder bytes per key", compute_ratio(builder.get_memory_bytes(), key_count)}};
  return comparison;
}

// An aggregate: all builders are alive at once, and their keys arrive interleaved.
Comparison compare_small_groups(std::size_t group_count) {
  constexpr std::size_t kKeysPerGroup = 3;
  const auto keys = generate_keys<IntKey>(0, kKeysPerGroup * group_count);
  const auto call = [=] {
    std::vector<FilterBuilder> builders(group_count, FilterBuilder(kGrowthFpr));
    auto next_key = keys->keys.begin();
    for (std::size_t i = 0; i < kKeysPerGroup; ++i) {
      for (FilterBuilder& builder : builders) builder.add(*next_key++);
    }
    for (const FilterBuilder& builder : builders) {
      benchmark::DoNotOptimize(builder.build_filter().k());
    }
  };
  return {"", {{"FilterBuilder", {{"time", group_count, call}}}}, "ns per group"};
}

// Compares a snapshot of `scalable`, which holds `key_count` keys, with a Filter sized for them.
Row make_growth_row(const ScalableFilter& scalable, std::size_t key_count) {
  const Workload<IntKey> workload{
      .inserted_count = key_count, .absent_count = kMiB, .max_probe_count = kMiB};
  const auto sized = std::make_shared<Filter>(Filter::for_fpr(key_count, kGrowthFpr));
  const SubjectList<IntKey> subjects = {
      make_batch_subject<IntKey>(std::format("{} keys", key_count),
                                 std::make_shared<ScalableFilter>(scalable)),
      make_batch_subject<IntKey>("sized", sized)};
  workload.fill_subjects({subjects[1]});
  std::vector<Row> rows = workload.make_rows(subjects);
  Row row = std::move(rows[0]);
  row.cells.back() = std::move(rows[1].cells.front());  // Replaces the cell "add".
  row.cells.back().column = "check, sized";
  row.metrics = {{"keys", static_cast<double>(key_count)},
                 {"stages", static_cast<double>(scalable.get_stage_count())},
                 {"memory ratio", compute_ratio(scalable.size_bytes(), sized->size_bytes())}};
  return row;
}

// Has a row just after each growth, when memory and time are at their worst, up to the first growth
// past `growth_factor` times the initial key count.
Comparison compare_scalable_growth(std::size_t growth_factor) {
  auto scalable = ScalableFilter::for_fpr(kInitialKeyCount, kGrowthFpr);
  Comparison comparison{.baseline_row = "", .max_round_count = 5};
  std::size_t next_index = 0;
  while (next_index < growth_factor * kInitialKeyCount) {
    const std::size_t stage_count = scalable.get_stage_count();
    while (scalable.get_stage_count() == stage_count) {
      const std::size_t batch_size = 1 + next_index / 1000;
      scalable.add_batch(generate_keys<IntKey>(next_index, batch_size)->keys);
      next_index += batch_size;
    }
    comparison.rows.push_back(make_growth_row(scalable, next_index));
  }
  return comparison;
}

// Each call starts from an empty filter. The stream has every key twice, in random order.
Comparison compare_check_and_add(std::size_t size_bytes) {
  const std::size_t distinct_count = get_capacity(size_bytes);
  std::vector<IntKey> keys = generate_keys<IntKey>(0, distinct_count)->keys;
  keys.append_range(std::vector(keys));
  const auto stream = shuffle_keys(std::move(keys));

  Comparison comparison{.baseline_row = kBoost, .max_round_count = 5};
  const auto add_layout = [&](const char* name, const bloomline::Options& options,
                              BoostLayout boost_layout) {
    const auto filter = make_filter(size_bytes, options);
    const auto add = [=](std::span<const IntKey> batch, std::uint8_t* /*results*/) {
      filter->add_batch(batch);
    };
    const auto check_and_add = [=](std::span<const IntKey> batch, std::uint8_t* results) {
      filter->check_and_add_batch(batch, {results, batch.size()});
    };
    Row row{name,
            {make_cell("check and add", make_batch_call<IntKey>(check_and_add), stream),
             make_cell("add", make_batch_call<IntKey>(add), stream)}};
    for (Cell& cell : row.cells) cell.prepare = [=] { filter->clear(); };
    filter->add_batch(stream->keys);
    set_accuracy(row, *filter, distinct_count);
    comparison.rows.push_back(std::move(row));
    add_boost_check_and_add_row(comparison.rows, size_bytes, boost_layout, stream, distinct_count);
  };
  add_layout(kBloomline, {}, BoostLayout::multiblock64_k8);
  add_layout(kRegisterBlocked, kRegisterOptions, BoostLayout::block64_k4);
  return comparison;
}

}  // namespace

void run_growth_suite(Session& session, WordLists /*word_lists*/) {
  for (const std::size_t key_count : {10'000UZ, 1'000'000UZ, 10'000'000UZ}) {
    session.compare(std::format("Building from {} distinct keys", key_count), 2 * key_count,
                    [&] { return compare_builds(key_count); });
  }
  session.compare("Building 100000 groups of 3 keys", 16 * kMiB,
                  [] { return compare_small_groups(100'000); });
  session.compare("ScalableFilter, growing 10000-fold", 32 * kMiB,
                  [] { return compare_scalable_growth(10'000); });
  session.compare_sizes("Check and add", {32 * kKiB, 256 * kKiB, 8 * kMiB}, compare_check_and_add);
}

}  // namespace bench
