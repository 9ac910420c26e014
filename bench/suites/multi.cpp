// Keys against many filters, as in a read of an LSM tree or a skip index.
#include <bloomline/filter_index.hpp>
#include <bloomline/multi_filter.hpp>
#include <cstring>

#include "suites/suites.hpp"

namespace bench {
namespace {

using bloomline::Filter;
using bloomline::FilterIndex;

constexpr double kListFpr = 0.01;

struct FilterList {
  std::vector<Filter> filters;
  std::vector<bloomline::FilterView> views;
};

std::shared_ptr<const FilterList> make_filter_list(std::size_t filter_count,
                                                   std::size_t keys_per_filter) {
  const auto list = std::make_shared<FilterList>();
  const Filter empty_filter = Filter::for_fpr(keys_per_filter, kListFpr);
  for (std::size_t i = 0; i < filter_count; ++i) {
    const auto keys = generate_keys<IntKey>(i * keys_per_filter, keys_per_filter);
    list->filters.emplace_back(empty_filter).add_batch(keys->keys);
  }
  list->views.assign(list->filters.begin(), list->filters.end());
  return list;
}

Comparison compare_filter_list(std::size_t filter_count, std::size_t keys_per_filter,
                               std::size_t batch_size) {
  const auto list = make_filter_list(filter_count, keys_per_filter);
  // A call checks about a million pairs of a key and a filter, and at least 512 keys.
  const std::size_t probe_count = std::max(kMiB / filter_count, 512UZ);
  const FilterListWorkload workload{
      filter_count, keys_per_filter, batch_size,
      generate_keys<IntKey>(filter_count * keys_per_filter, probe_count)};
  Comparison comparison{kBoostLoop, {}, "ns per key and filter"};
  const auto add_row = [&](const char* name, auto check) {
    comparison.rows.push_back({name, {workload.make_cell(make_batch_call<IntKey>(check))}});
    set_accuracy(comparison.rows.back(), list->filters[0], keys_per_filter);
  };

  add_row("loop of check", [=](std::span<const IntKey> keys, std::uint8_t* __restrict results) {
    for (const IntKey key : keys) {
      for (const auto& view : list->views) *results++ = view.check(key) ? 1 : 0;
    }
  });
  if (batch_size == 1) {
    add_row("check_filters", [=](std::span<const IntKey> keys, std::uint8_t* results) {
      bloomline::check_filters(list->views, keys[0], {results, filter_count});
    });
    const auto index = std::make_shared<FilterIndex>(FilterIndex::from_filters(list->views));
    const auto indices = std::make_shared<std::vector<std::uint32_t>>(filter_count);
    add_row("FilterIndex", [=](std::span<const IntKey> keys, std::uint8_t* /*results*/) {
      benchmark::DoNotOptimize(index->select_filters(keys[0], *indices));
    });
    comparison.rows.back().bits_per_key =
        compute_ratio(8 * index->size_bytes(), filter_count * keys_per_filter);
  } else {
    add_row("check_filters_batch", [=](std::span<const IntKey> keys, std::uint8_t* results) {
      bloomline::check_filters_batch(list->views, keys, {results, filter_count * keys.size()});
    });
  }
  add_boost_filter_list_rows(comparison.rows, list->filters[0].size_bytes(), workload);
  return comparison;
}

Comparison compare_index_build(std::size_t filter_count, std::size_t keys_per_filter) {
  const auto list = make_filter_list(filter_count, keys_per_filter);
  const std::size_t size_bytes = FilterIndex::from_filters(list->views).size_bytes();
  const auto source = std::make_shared<std::vector<std::byte>>(size_bytes, std::byte{1});
  const auto destination = std::make_shared<std::vector<std::byte>>(size_bytes);
  const auto copy = [=] { std::memcpy(destination->data(), source->data(), size_bytes); };
  const auto build = [=] {
    benchmark::DoNotOptimize(FilterIndex::from_filters(list->views).size_bytes());
  };
  return {"memcpy",
          {{"memcpy", {{"time", size_bytes / kKiB, copy}}},
           {"from_filters", {{"time", size_bytes / kKiB, build}}}},
          "ns per KiB"};
}

}  // namespace

void run_multi_suite(Session& session, WordLists /*word_lists*/) {
  const auto compare_list = [&](std::string_view prefix, std::size_t filter_count,
                                std::size_t keys_per_filter, auto build) {
    session.compare(std::format("{}, {} filters of {} keys", prefix, filter_count, keys_per_filter),
                    filter_count * Filter::shape_for_fpr(keys_per_filter, kListFpr).size_bytes,
                    [&] { return build(filter_count, keys_per_filter); });
  };
  for (const auto& [filter_count, keys_per_filter] :
       {std::pair(5UZ, 3200UZ), {30, 3200}, {5, 16'000'000}, {30, 2'000'000}}) {
    compare_list("One string", filter_count, keys_per_filter, compare_gets);
  }
  compare_list("32 strings in 7 levels", 7 * kFilesPerLevel, 4'000'000, compare_multi_gets);
  for (const std::size_t keys_per_filter : {256UZ, 8192UZ}) {
    compare_list("One key", 10'000, keys_per_filter, std::bind_back(compare_filter_list, 1));
  }
  for (const std::size_t batch_size : {4UZ, 64UZ}) {
    compare_list(std::format("{} keys", batch_size), 50, 2'000'000,
                 std::bind_back(compare_filter_list, batch_size));
  }
  for (const std::size_t keys_per_filter : {256UZ, 8192UZ}) {
    compare_list("Building a FilterIndex", 10'000, keys_per_filter, compare_index_build);
  }
}

}  // namespace bench
