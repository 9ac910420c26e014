// Building and probing the runtime filter of a join.
#include <bloomline/bloomline.hpp>
#include <random>

#include "suites/suites.hpp"

namespace bench {
namespace {

using bloomline::Column;
using bloomline::Filter;
using bloomline::FilterBuilder;
using bloomline::RuntimeFilterProbe;

constexpr double kJoinFpr = 0.02;
constexpr std::size_t kScanRowCount = 256 * kBatchSize;
constexpr const char* kProbe = "RuntimeFilterProbe";
constexpr const char* kPlainFilter = "register-blocked Filter";
constexpr const char* kHashVector = "vector and sized Filter";
constexpr const char* kBuilder = "FilterBuilder";

// Makes a row that calls select(first_row, rows) for each batch of a scan.
Row make_scan_row(const char* name, auto select) {
  const auto call = [select, rows = std::vector<std::uint32_t>(kBatchSize)] mutable {
    for (std::size_t first = 0; first < kScanRowCount; first += kBatchSize) {
      benchmark::DoNotOptimize(select(first, std::span(rows)));
    }
  };
  return {name, {{"select", kScanRowCount, call}}};
}

// The build side has one in `id_step` of the ids below `id_count`.
Comparison compare_integer_scans(std::uint64_t id_count, std::uint64_t id_step, bool is_sorted) {
  std::mt19937_64 random(1);
  std::vector<IntKey> keys(id_count / id_step);
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = i * id_step + random() % id_step;
  const auto ids = std::make_shared<std::vector<IntKey>>(kScanRowCount);
  for (std::size_t i = 0; i < kScanRowCount; ++i) (*ids)[i] = is_sorted ? i : random() % id_count;

  auto filter = Filter::for_fpr(keys.size(), kJoinFpr, kRegisterOptions);
  filter.add_batch(keys);
  FilterBuilder builder(kJoinFpr);
  builder.add_batch(keys);
  const auto make_row = [&](const char* name, auto subject) {
    return make_scan_row(name, [=](std::size_t first, std::span<std::uint32_t> rows) {
      return subject->select(std::span(*ids).subspan(first, kBatchSize), rows);
    });
  };
  return {kPlainFilter,
          {make_row(kPlainFilter, std::make_shared<Filter>(std::move(filter))),
           make_row(kProbe, std::make_shared<RuntimeFilterProbe>(builder.build_runtime_filter()))},
          "ns per row"};
}

// Each scan sets its dictionary once.
Comparison compare_dictionary_scans(std::size_t value_count) {
  struct Scan {
    std::vector<std::string> values;
    std::vector<std::int32_t> indices;
    std::vector<std::int32_t> offsets = {0};
    std::string decoded;
  };
  const auto scan = std::make_shared<Scan>();
  for (std::size_t i = 0; i < value_count; ++i) {
    scan->values.push_back(std::format("Customer#{:09}", i));
  }
  std::mt19937_64 random(1);
  for (std::size_t i = 0; i < kScanRowCount; ++i) {
    const std::size_t index = random() % value_count;
    scan->indices.push_back(static_cast<std::int32_t>(index));
    scan->decoded += scan->values[index];
    scan->offsets.push_back(static_cast<std::int32_t>(scan->decoded.size()));
  }
  FilterBuilder builder(kJoinFpr);
  builder.add_batch(std::span(scan->values).first(value_count / 20));
  const auto probe = std::make_shared<RuntimeFilterProbe>(builder.build_runtime_filter());
  const auto select_decoded = [=](std::size_t first, std::span<std::uint32_t> rows) {
    return probe->select(
        Column::strings(std::span(scan->offsets).subspan(first, kBatchSize + 1), scan->decoded),
        rows);
  };
  const auto select_encoded = [=](std::size_t first, std::span<std::uint32_t> rows) {
    if (first == 0) probe->set_dictionary(scan->values);
    return probe->select_by_dictionary(std::span(scan->indices).subspan(first, kBatchSize), rows);
  };
  return {"decoded strings",
          {make_scan_row("decoded strings", select_decoded), make_scan_row(kProbe, select_encoded)},
          "ns per row"};
}

// Each call includes allocating and freeing all that it uses.
Comparison compare_join_builds(std::size_t key_count) {
  constexpr double kFpr = 0.01;
  constexpr std::size_t kStringBytes = 24;
  const auto keys = generate_keys<IntKey>(0, key_count);
  const auto text = std::make_shared<std::string>();
  for (const IntKey key : keys->keys) std::format_to(std::back_inserter(*text), "user{:020}", key);
  const auto for_each_string = [=](auto visit) {
    for (std::size_t i = 0; i < key_count; ++i) {
      visit(std::string_view(text->data() + kStringBytes * i, kStringBytes));
    }
  };
  const auto build_sized = [](const std::vector<IntKey>& hashes) {
    auto filter = Filter::for_fpr(hashes.size(), kFpr);
    filter.add_batch(hashes);
    benchmark::DoNotOptimize(filter.blocks().data());
  };

  const auto collect_batches = [=] {
    std::vector<IntKey> hashes;
    for_each_batch(std::span<const IntKey>(keys->keys), kBatchSize,
                   [&](std::span<const IntKey> batch) { hashes.append_range(batch); });
    build_sized(hashes);
  };
  const auto merge_builders = [=] {
    std::vector parts(4, FilterBuilder(kFpr));
    for (std::size_t i = 0; i < parts.size(); ++i) {
      for_each_batch(
          std::span<const IntKey>(keys->keys).subspan(i * (key_count / 4), key_count / 4),
          kBatchSize, [&](std::span<const IntKey> batch) { parts[i].add_batch(batch); });
    }
    for (const FilterBuilder& part : std::span(parts).subspan(1)) parts[0].merge(part);
    benchmark::DoNotOptimize(parts[0].build_filter().k());
  };
  const auto collect_strings = [=] {
    std::vector<IntKey> hashes;
    for_each_string([&](std::string_view key) { hashes.push_back(bloomline::hash(key)); });
    build_sized(hashes);
  };
  const auto add_strings = [=] {
    FilterBuilder builder(kFpr);
    for_each_string([&](std::string_view key) { builder.add(key); });
    benchmark::DoNotOptimize(builder.build_filter().k());
  };
  return {
      .baseline_row = kHashVector,
      .rows = {{kHashVector,
                {{"batches", key_count, collect_batches}, {"strings", key_count, collect_strings}}},
               {kBuilder,
                {{"batches", key_count, merge_builders}, {"strings", key_count, add_strings}}}},
      .max_round_count = 7};
}

}  // namespace

void run_joins_suite(Session& session, WordLists /*word_lists*/) {
  struct IntegerScan {
    const char* name;
    std::uint64_t id_count;
    std::uint64_t id_step;
    bool is_sorted;
  };
  for (const IntegerScan& scan :
       {IntegerScan{"5% of 200,000 ids", 200'000, 20, false},
        IntegerScan{"5% of 2 million ids", 2'000'000, 20, false},
        IntegerScan{"10% of 15 million ids", 15'000'000, 10, false},
        IntegerScan{"2.5% of 60 million ids", 60'000'000, 40, false},
        IntegerScan{"2.5% of 60 million ids, sorted rows", 60'000'000, 40, true},
        IntegerScan{"50,000 sparse ids", 1'000'000'000, 20'000, false},
        IntegerScan{"all of 200,000 ids", 200'000, 1, false}}) {
    session.compare(
        std::format("Runtime filter of {}", scan.name), scan.id_count / scan.id_step,
        [&] { return compare_integer_scans(scan.id_count, scan.id_step, scan.is_sorted); });
  }
  session.compare("Runtime filter of 5% of a dictionary of 20,000 strings", 64 * kKiB,
                  [] { return compare_dictionary_scans(20'000); });
  for (const std::size_t key_count : {10'000UZ, 100'000UZ, 1'000'000UZ, 10'000'000UZ}) {
    session.compare(std::format("Collecting {} keys", key_count), 8 * key_count,
                    [&] { return compare_join_builds(key_count); });
  }
}

}  // namespace bench
