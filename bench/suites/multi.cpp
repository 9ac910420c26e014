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

// One long key against filters that are not in the cache.
Comparison compare_url_reads() {
  constexpr std::size_t kFilterCount = 24;
  const auto filters = std::make_shared<std::vector<Filter>>();
  for (std::size_t i = 0; i < kFilterCount; ++i) {
    filters->emplace_back(Filter::with_bytes((8 + i) * kMiB)).clear();  // Makes the pages resident.
  }
  const auto urls = generate_keys<TextKey>(0, 64 * kKiB);
  // A real read branches on its results before the next key. Making the next index depend on the
  // hit count models that.
  const auto make_row = [&](const char* name, auto count_matches) {
    const auto call = [=] {
      std::size_t dependency = 0;
      for (std::size_t i = 0; i < urls->keys.size(); ++i) {
        dependency = count_matches(urls->keys[i - dependency]) / (kFilterCount + 1);
      }
      benchmark::DoNotOptimize(dependency);
    };
    return Row{name, {{"check", urls->keys.size() * kFilterCount, call}}};
  };
  const auto check_each = [=](const auto& key) {
    return static_cast<std::size_t>(
        std::ranges::count_if(*filters, [&](const Filter& filter) { return filter.check(key); }));
  };
  const auto prefetch_and_check = [=](TextKey url) {
    const std::uint64_t hash = bloomline::hash(url);
    for (const Filter& filter : *filters) filter.prefetch(hash);
    return check_each(hash);
  };
  const auto check_together = [=](TextKey url) {
    std::array<std::uint8_t, kFilterCount / 8> bitmap;
    return bloomline::check_filters(*filters, url, bitmap);
  };
  return {"hash each time",
          {make_row("hash each time", check_each),
           make_row("hash once", [=](TextKey url) { return check_each(bloomline::hash(url)); }),
           make_row("hash once and prefetch", prefetch_and_check),
           make_row("check_filters", check_together)},
          "ns per filter"};
}

}  // namespace

void run_multi_suite(Session& session, WordLists /*word_lists*/) {
  const auto compare_list = [&](std::string_view prefix, std::size_t filter_count,
                                std::size_t keys_per_filter, auto build) {
    session.compare(std::format("{}, {} filters of {} keys", prefix, filter_count, keys_per_filter),
                    filter_count * Filter::shape_for_fpr(keys_per_filter, kListFpr).size_bytes,
                    [&] { return build(filter_count, keys_per_filter); });
  };
  for (const auto& [filter_count, keys_per_filter] : {std::pair(5UZ, 2000UZ),
                                                      {5, 500'000},
                                                      {32, 2000},
                                                      {32, 500'000},
                                                      {10'000, 256},
                                                      {10'000, 8192}}) {
    compare_list("One key", filter_count, keys_per_filter, std::bind_back(compare_filter_list, 1));
  }
  for (const std::size_t batch_size : {4UZ, 16UZ, 64UZ}) {
    compare_list(std::format("{} keys", batch_size), 50, 2'000'000,
                 std::bind_back(compare_filter_list, batch_size));
  }
  for (const std::size_t keys_per_filter : {256UZ, 8192UZ}) {
    compare_list("Building a FilterIndex", 10'000, keys_per_filter, compare_index_build);
  }
  session.compare("One URL against 24 filters", 468 * kMiB, compare_url_reads);
}

}  // namespace bench
