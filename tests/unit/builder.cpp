// FilterBuilder.
#include "support.hpp"

namespace test {
namespace {

constexpr double kBuilderFpr = 0.01;
constexpr std::size_t kExactKeyCount = 8192;

FilterBuilder make_builder_with_keys(const Column& keys, const Options& options = {},
                                     std::uint64_t max_bytes = kNoByteLimit) {
  FilterBuilder builder(kBuilderFpr, options, max_bytes);
  builder.add_batch(keys);
  return builder;
}

// Returns each of `keys` `copy_count` times, shuffled.
std::vector<std::uint64_t> make_shuffled_copies(std::span<const std::uint64_t> keys,
                                                std::size_t copy_count, Random& random) {
  std::vector<std::uint64_t> rows;
  for (std::size_t i = 0; i < copy_count; ++i) rows.insert(rows.end(), keys.begin(), keys.end());
  std::ranges::shuffle(rows, random);
  return rows;
}

// Adds consecutive slices of `rows` to three builders in turn, and merges them.
FilterBuilder merge_partial_builders(std::span<const std::uint64_t> rows, Random& random,
                                     std::uint64_t max_bytes = kNoByteLimit) {
  std::vector parts(3, FilterBuilder(kBuilderFpr, {}, max_bytes));
  for (std::size_t i = 0; !rows.empty(); ++i) {
    const std::size_t count = std::min<std::size_t>(rows.size(), 1 + random() % 3000);
    parts[i % 3].add_batch(rows.first(count));
    rows = rows.subspan(count);
  }
  parts[2].merge(parts[0]);
  parts[1].merge(parts[2]);
  return parts[1];
}

}  // namespace

TEST_SUITE_BEGIN("api");

TEST_CASE("FilterBuilder equals for_fpr of the exact distinct count up to 8,192 keys") {
  for (const Layout layout : kLayouts) {
    const Options options{.seed = 5, .key_kind = KeyKind::numbers, .layout = layout};
    for (const std::size_t key_count : {0U, 1U, 3U, 8U, 9U, 1000U, 4097U, 8192U}) {
      CAPTURE(key_count);
      const auto keys = make_sequence(0, key_count);
      FilterBuilder builder = make_builder_with_keys(keys, options);
      builder.add_batch(keys);
      auto expected = Filter::for_fpr(key_count, kBuilderFpr, options);
      expected.add_batch(keys);
      const Filter actual = builder.build_filter();
      CHECK(builder.estimate_count() == key_count);
      CHECK(actual == expected);
      CHECK(actual.get_sizing_target() == expected.get_sizing_target());
    }
  }
}

TEST_CASE("FilterBuilder adds single keys, and skips null and unselected rows") {
  const std::vector<std::string> keys = {"", "null", "b", "unselected"};
  const std::array<std::uint8_t, 1> validity = {0b1101};
  const std::array<std::uint32_t, 4> selection = {2, 1, 0, 2};
  FilterBuilder single(kBuilderFpr);
  single.add("");
  single.add("b");
  const FilterBuilder batch =
      make_builder_with_keys(Column(keys).with_validity(validity).with_selection(selection));
  CHECK(batch.estimate_count() == 2);
  CHECK(batch.build_filter() == single.build_filter());
}

TEST_CASE("FilterBuilder rejects invalid arguments and columns without changing") {
  CHECK_ERROR(FilterBuilder(0), invalid_argument, "fpr");
  CHECK_ERROR(FilterBuilder(kBuilderFpr, {.k = 5}), invalid_argument, "5");
  FilterBuilder builder(kBuilderFpr);
  const std::array offsets = {0, 1, 9};
  CHECK_ERROR(builder.add_batch(Column::strings(offsets, std::string_view("ab"))), invalid_argument,
              "add_batch");
  CHECK(builder.estimate_count() == 0);
  CHECK_FALSE(builder.passes_all());
}

TEST_CASE("FilterBuilder allocates nothing while it is empty") {
  TrackingResource memory;
  const FilterBuilder builder = make_builder_with_keys(std::span<const int>(), {.memory = &memory});
  CHECK(sizeof builder < 200);
  CHECK(builder.get_memory_bytes() == 0);
  CHECK(memory.allocation_count == 0);
}

TEST_CASE("FilterBuilder copies, moves, merges with itself and clears") {
  const auto keys = make_sequence(0, 100);
  FilterBuilder builder = make_builder_with_keys(keys, {.seed = 3});
  const Filter expected = builder.build_filter();
  builder.merge(builder);
  FilterBuilder copy(0.5);
  copy = builder;
  const FilterBuilder moved = std::move(builder);
  CHECK(moved.build_filter() == expected);
  CHECK(copy.build_filter() == expected);
  // NOLINTBEGIN(bugprone-use-after-move): the contract specifies this state.
  CHECK(builder.passes_all());
  copy.merge(builder);
  // NOLINTEND(bugprone-use-after-move)
  CHECK(copy.build_filter().passes_all());
  CHECK(copy.copy_hashes().empty());
  copy.clear();
  copy.add_batch(keys);
  CHECK(copy.build_filter() == expected);
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("accuracy");

TEST_CASE("FilterBuilder does not depend on order, repeats or splitting") {
  Random random(settings.seed);
  for (const std::size_t key_count : {500U, 8192U, 8193U, 30'000U}) {
    CAPTURE(key_count);
    const auto keys = make_sequence(random(), key_count);
    const FilterBuilder expected = make_builder_with_keys(keys);
    const Filter expected_filter = expected.build_filter();
    CHECK(count_hits(expected_filter, keys) == key_count);

    const auto rows = make_shuffled_copies(keys, 3, random);
    const FilterBuilder repeated = make_builder_with_keys(rows);
    const auto hashes = repeated.copy_hashes();
    for (const FilterBuilder& builder :
         {repeated, merge_partial_builders(rows, random), make_builder_with_keys(hashes)}) {
      CHECK(builder.estimate_count() == expected.estimate_count());
      CHECK(builder.build_filter() == expected_filter);
    }
  }
}

TEST_CASE("FilterBuilder estimates structured keys, and its filter meets the FPR") {
  constexpr std::size_t kTrialCount = 48;
  double squared_error_sum = 0;
  for (std::size_t shift = 0; shift < kTrialCount; ++shift) {
    CAPTURE(shift);
    auto keys = make_sequence(0, kExactKeyCount + 1 + 1000 * shift);
    for (std::uint64_t& key : keys) key <<= shift;
    const Options options{.seed = shift, .layout = kLayouts[shift % 2]};
    const FilterBuilder builder = make_builder_with_keys(keys, options);
    const double error =
        static_cast<double>(builder.estimate_count()) / static_cast<double>(keys.size()) - 1;
    squared_error_sum += error * error;

    const Filter filter = builder.build_filter();
    CHECK(count_hits(filter, keys) == keys.size());
    CHECK(filter.estimate_fpr() <= kBuilderFpr);
    CHECK_NEAR(filter.size_bytes(),
               Filter::shape_for_fpr(keys.size(), kBuilderFpr, options).size_bytes, 0.11);
  }
  CHECK(std::sqrt(squared_error_sum / kTrialCount) < 0.02);
}

TEST_CASE("FilterBuilder's peak memory and estimate follow the distinct keys") {
  for (const std::uint64_t copy_count : {1U, 2U, 7U}) {
    CAPTURE(copy_count);
    TrackingResource memory;
    FilterBuilder builder(kBuilderFpr, {.memory = &memory});
    double max_bytes_per_key = 0;
    bool is_monotonic = true;
    for (std::uint64_t key_count = 1; key_count <= 60'000; ++key_count) {
      const std::uint64_t earlier_estimate = builder.estimate_count();
      for (std::uint64_t i = 0; i < copy_count; ++i) builder.add(key_count);
      is_monotonic = is_monotonic && builder.estimate_count() >= earlier_estimate;
      max_bytes_per_key =
          std::max(max_bytes_per_key,
                   (static_cast<double>(memory.peak_bytes) - 300) / static_cast<double>(key_count));
    }
    CHECK(is_monotonic);
    CHECK(max_bytes_per_key < 25);
    CHECK(builder.get_memory_bytes() == memory.allocated_bytes);
    builder.give_up();
    CHECK(memory.allocated_bytes == 0);
  }
}

TEST_CASE("FilterBuilder gives up exactly when the key set exceeds max_bytes / 24") {
  Random random(settings.seed);
  for (const std::size_t key_count : {1U, 9U, 8192U, 8193U, 20'000U}) {
    CAPTURE(key_count);
    const auto keys = make_sequence(random(), key_count);
    const auto rows = make_shuffled_copies(keys, 2, random);
    const std::uint64_t required_bytes = 24 * make_builder_with_keys(keys).estimate_count();
    CHECK_FALSE(make_builder_with_keys(rows, {}, required_bytes).passes_all());
    CHECK_FALSE(merge_partial_builders(rows, random, required_bytes).passes_all());
    CHECK(merge_partial_builders(rows, random, required_bytes - 1).passes_all());

    const FilterBuilder builder = make_builder_with_keys(keys, {}, required_bytes - 1);
    CHECK(builder.build_filter().passes_all());
    CHECK(builder.get_memory_bytes() == 0);
  }
}

TEST_CASE("FilterBuilder gives up and frees its memory when any allocation fails") {
  Random random(settings.seed);
  const auto rows = make_shuffled_copies(make_sequence(0, 20'000), 2, random);
  TrackingResource unlimited;
  make_builder_with_keys(rows, {.memory = &unlimited});
  for (std::size_t limit = 0; limit < unlimited.allocation_count; ++limit) {
    CAPTURE(limit);
    TrackingResource memory;
    memory.max_allocation_count = limit;
    FilterBuilder builder(kBuilderFpr, {.memory = &memory});
    CHECK_THROWS_AS(builder.add_batch(rows), std::bad_alloc);
    CHECK(builder.build_filter().passes_all());
    CHECK(memory.allocated_bytes == 0);
  }
}

TEST_CASE("FilterBuilder keeps every key when its log uses mapped memory") {
  const auto keys = make_sequence(0, 1'500'000);
  FilterBuilder builder = make_builder_with_keys(keys);
  const Filter filter = builder.build_filter();
  CHECK(count_hits(filter, keys) == keys.size());
  builder.add_batch(keys);
  CHECK(builder.get_memory_bytes() <= 24 * keys.size());
  CHECK(builder.build_filter() == filter);
}

TEST_SUITE_END();

}  // namespace test
