// FilterBuilder.
#include <bloomline/detail/hyperloglog.hpp>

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

// Returns `count` integers that are too far apart for a bitmap.
std::vector<std::uint64_t> make_sparse_keys(std::size_t count) {
  std::vector<std::uint64_t> keys = make_sequence(0, count);
  for (std::uint64_t& key : keys) key *= 1001;
  return keys;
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

// The index of each is its form.
std::vector<std::vector<std::byte>> store_every_builder_form() {
  std::vector<std::vector<std::byte>> forms;
  for (const auto& keys : {make_sparse_keys(5), make_sequence(0, 90), make_sparse_keys(500),
                           make_sparse_keys(50), make_sparse_keys(5000)}) {
    forms.push_back(make_builder_with_keys(keys, {}, 1000).serialize());
    REQUIRE(read_field<std::uint8_t>(forms.back(), 12) == forms.size() - 1);
  }
  return forms;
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
  CHECK_ERROR(FilterBuilder(kBuilderFpr, {.key_kind = KeyKind{3}}), invalid_argument, "key_kind");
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
  copy.clear();
  copy.add_batch(keys);
  CHECK(copy.build_filter() == expected);
}

TEST_CASE("a builder for bits per key equals for_bits_per_key of the distinct count") {
  CHECK_ERROR(FilterBuilder::for_bits_per_key(0), invalid_argument, "bits_per_key");
  for (const std::size_t key_count : {0U, 30U, 3200U}) {
    const auto keys = make_sequence(0, key_count);
    auto builder = FilterBuilder::for_bits_per_key(14, {.seed = 2});
    for (const std::uint64_t key : keys) builder.add(key);
    builder.add_batch(keys);
    auto expected = Filter::for_bits_per_key(key_count, 14, {.seed = 2});
    expected.add_batch(keys);
    CHECK_BYTES_EQUAL(FilterBuilder::deserialize(builder.serialize()).build_filter().serialize(),
                      expected.serialize());
  }
}

TEST_CASE("add_rows adds the combined hash of each row without a null") {
  const std::vector ids = {1, 2, 3};
  const std::vector<std::string> names = {"a", "b", "c"};
  const std::array<std::uint8_t, 1> validity = {0b101};
  FilterBuilder builder(kBuilderFpr);
  builder.add_rows({ids, Column(names).with_validity(validity)});
  FilterBuilder expected(kBuilderFpr);
  expected.add(hash_combine(1, hash("a")));
  expected.add(hash_combine(3, hash("c")));
  CHECK(builder.build_filter() == expected.build_filter());
  CHECK(builder.build_runtime_filter().has_null());
  CHECK_ERROR(builder.add_rows({}), invalid_argument, "add_rows", "columns is empty");
  CHECK_ERROR(builder.add_rows({ids, std::vector{1}}), invalid_argument, "add_rows", "column 1");
}

TEST_CASE("keys that are chosen to raise the sketch's estimate take no more memory") {
  // The inverse of the sketch's mixer, for a word with each register's index and a rank of 31.
  std::vector<std::uint64_t> keys = make_sequence(0, 4096);
  for (std::uint64_t& key : keys) {
    key = key << 51 | 1U << 30;
    for (const std::uint64_t multiplier : detail::kRoundMultipliers | std::views::reverse) {
      key = std::rotl(key, 32);
      std::uint64_t low = 0;
      for (int bit = 0; bit < 32; ++bit) low = (key ^ low * multiplier) & 0xffffffff;
      key ^= low * multiplier;
    }
    key ^= reference::mix(reference::mix(0));
  }
  detail::HyperLogLog sketch;
  sketch.add_hashes(keys.data(), keys.size());
  REQUIRE(sketch.estimate_count() > 1'000'000'000'000);

  TrackingResource memory;
  memory.max_bytes = 50 * keys.size();
  const FilterBuilder builder = make_builder_with_keys(keys, {.memory = &memory});
  CHECK(builder.build_filter().get_sizing_target() == SizingTarget{keys.size(), kBuilderFpr});
}

TEST_CASE("a merge with another key normalization throws, and changes nothing") {
  FilterBuilder builder = make_builder_with_keys(std::vector{1});
  const FilterBuilder folded =
      make_builder_with_keys(std::vector{2}, {.key_normalization = {.ignore_case = true}});
  CHECK_ERROR(builder.merge(folded), incompatible, "ignore_case");
  CHECK(builder.estimate_count() == 1);
  CHECK_ERROR(FilterBuilder::deserialize(folded.serialize()), incompatible, "ignore_case");
}

TEST_CASE("a merge gives the same key kind in either order, and throws for text with numbers") {
  const FilterBuilder unspecified = make_builder_with_keys(std::vector{1});
  const FilterBuilder numbers =
      make_builder_with_keys(std::vector{2}, {.key_kind = KeyKind::numbers});
  FilterBuilder left = unspecified;
  FilterBuilder right = numbers;
  left.merge(numbers);
  right.merge(unspecified);
  CHECK(left.build_filter().key_kind() == KeyKind::numbers);
  CHECK_BYTES_EQUAL(left.serialize(), right.serialize());
  CHECK_ERROR(left.merge(FilterBuilder(kBuilderFpr, {.key_kind = KeyKind::text})), incompatible,
              "key_kind");
  CHECK_BYTES_EQUAL(left.serialize(), right.serialize());
}

TEST_CASE("a merge keeps every key of a builder that has moved to a filter") {
  const auto keys = make_sparse_keys(1000);
  const FilterBuilder part = make_builder_with_keys(keys, {}, 4096);
  for (const std::uint64_t seed : {0U, 1U}) {
    for (const std::uint64_t max_bytes : {kNoByteLimit, std::uint64_t{4096}, std::uint64_t{2000}}) {
      FilterBuilder total = make_builder_with_keys(std::vector{-1}, {.seed = seed}, max_bytes);
      total.merge(part);
      CHECK(total.passes_all() == (seed != 0 || max_bytes < 4096));
      CHECK(count_hits(total.build_filter(), keys) == keys.size());
      CHECK(total.build_filter().check(-1));
      CHECK(total.build_runtime_filter().check_range(-1, -1));
      CHECK_FALSE(total.build_runtime_filter().check_range(1'000'000, 2'000'000));
    }
  }
}

TEST_CASE("every changed byte and every truncation of a stored builder throws") {
  for (std::vector<std::byte>& stored : store_every_builder_form()) {
    std::size_t accepted_count = 0;
    for (std::size_t i = 0; i < stored.size(); i += i < 100 ? 1 : 31) {
      CHECK_ERROR(FilterBuilder::deserialize(std::span(stored).first(i)), corrupt);
      stored[i] ^= std::byte{1} << i % 8;
      accepted_count += !catch_error([&] { std::ignore = FilterBuilder::deserialize(stored); });
      stored[i] ^= std::byte{1} << i % 8;
    }
    CHECK(accepted_count == 0);
  }
}

TEST_CASE("an invalid field of a stored builder throws even with a valid checksum") {
  const auto forms = store_every_builder_form();
  const auto load_with_field = [&](std::size_t form, std::size_t offset, auto value) {
    std::vector<std::byte> stored = forms[form];
    write_field(stored, offset, value);
    repair_envelope_checksum(stored);
    return FilterBuilder::deserialize(stored);
  };
  for (const std::size_t offset : {12U, 13U, 14U, 15U, 40U, 41U, 44U, 47U}) {
    CAPTURE(offset);
    CHECK_ERROR(load_with_field(0, offset, std::uint8_t{8}), unsupported, "unknown");
  }
  CHECK_ERROR(load_with_field(0, 42, std::uint8_t{0}), unsupported, "k = 0");
  CHECK_ERROR(load_with_field(0, 42, std::uint8_t{5}), corrupt, "options.k");
  CHECK_ERROR(load_with_field(0, 43, std::uint8_t{2}), corrupt, "layout");
  CHECK_ERROR(load_with_field(0, 16, std::nan("")), corrupt, "fpr");
  CHECK_ERROR(load_with_field(0, 48, INT64_MAX), corrupt, "not ascending");
  CHECK_ERROR(load_with_field(1, 56, std::int64_t{2'000'000'000}), corrupt, "bitmap's length");
  CHECK_ERROR(load_with_field(1, 64, std::uint8_t{2}), corrupt, "first and last bits");
  CHECK_ERROR(load_with_field(2, 32, std::uint64_t{64}), corrupt, "filter's size");
  CHECK_ERROR(load_with_field(2, 41, std::uint8_t{1}), corrupt, "filter's size");
  CHECK_ERROR(load_with_field(2, 12, std::uint8_t{4}), corrupt, "bytes follow");
  CHECK_ERROR(load_with_field(4, 12, std::uint8_t{3}), corrupt, "whole blocks");
  CHECK_ERROR(load_with_field(4, 48, INT64_MAX), corrupt, "reversed");
}

TEST_CASE("past its byte limit, a builder keeps dense integers exact within that limit") {
  constexpr std::uint64_t kMaxBuilderBytes = 24'000;
  constexpr std::uint64_t kMaxSpan = 2 * kMaxBuilderBytes - 1;
  for (const std::uint64_t first : {0ULL, 1ULL << 63, (1ULL << 63) - 1 - kMaxSpan}) {
    for (const bool is_descending : {false, true}) {
      std::vector<std::uint64_t> keys = make_sequence(first, kMaxSpan + 1);
      std::erase_if(keys, [&](std::uint64_t key) { return (key - first) % 3 == 1; });
      if (is_descending) std::ranges::reverse(keys);
      TrackingResource memory;
      FilterBuilder builder = make_builder_with_keys(keys, {.memory = &memory}, kMaxBuilderBytes);
      CHECK(builder.get_memory_bytes() == memory.allocated_bytes);
      CHECK(memory.peak_bytes <= kMaxBuilderBytes + 4096);
      const std::vector<std::byte> stored = builder.serialize();
      CHECK(stored.size() == 72 + kMaxSpan / 8 + 1);
      const RuntimeFilter filter = FilterBuilder::deserialize(stored).build_runtime_filter();
      CHECK(filter.is_exact());
      CHECK(count_hits(filter, keys) == keys.size());
      CHECK(count_hits(filter, make_sequence(first - 9, kMaxSpan + 99)) == keys.size());

      builder.add(first + kMaxSpan + 1);
      CHECK(builder.passes_all());
    }
  }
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
    for (const FilterBuilder& builder : {repeated, merge_partial_builders(rows, random),
                                         FilterBuilder::deserialize(repeated.serialize())}) {
      CHECK_BYTES_EQUAL(builder.serialize(), expected.serialize());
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
    std::uint64_t estimate = 0;
    bool is_monotonic = true;
    for (std::uint64_t key_count = 1; key_count <= 60'000; ++key_count) {
      memory.peak_bytes = memory.allocated_bytes;
      for (std::uint64_t i = 0; i < copy_count; ++i) builder.add(key_count);
      max_bytes_per_key =
          std::max(max_bytes_per_key,
                   (static_cast<double>(memory.peak_bytes) - 300) / static_cast<double>(key_count));
      if (key_count % 13 != 0) continue;
      const std::uint64_t earlier_estimate = std::exchange(estimate, builder.estimate_count());
      is_monotonic = is_monotonic && estimate >= earlier_estimate;
    }
    CHECK(is_monotonic);
    CHECK(max_bytes_per_key < 25);
    CHECK(builder.get_memory_bytes() == memory.allocated_bytes);
    builder.give_up();
    CHECK(memory.allocated_bytes == 0);
  }
}

TEST_CASE("at its byte limit, FilterBuilder continues in a filter until that misses the FPR") {
  constexpr std::uint64_t kMaxBuilderBytes = 1 << 20;
  for (const std::size_t key_count :
       {200U, 40'000U, 50'000U, 131'000U, 820'000U, 840'000U, 1'000'000U}) {
    CAPTURE(key_count);
    const auto keys = make_sparse_keys(key_count);
    TrackingResource memory;
    const FilterBuilder builder =
        make_builder_with_keys(keys, {.memory = &memory}, kMaxBuilderBytes);
    CHECK(memory.allocated_bytes <= kMaxBuilderBytes);
    CHECK(memory.peak_bytes <= kMaxBuilderBytes * 3 / 2);
    const std::vector<std::byte> stored = builder.serialize();
    CHECK(stored.size() <= std::min(10 * key_count, kMaxBuilderBytes));

    const Filter filter = FilterBuilder::deserialize(stored).build_filter();
    CHECK(filter == builder.build_filter());
    CHECK(count_hits(filter, keys) == key_count);
    CHECK(filter.passes_all() == (key_count > 820'000));
    if (filter.passes_all()) continue;
    CHECK(filter.estimate_fpr() <= 1.2 * kBuilderFpr);
    CHECK(filter.size_bytes() <= 2 * Filter::shape_for_fpr(key_count, kBuilderFpr).size_bytes);
    CHECK_FALSE(filter.is_over_capacity());
    if (key_count > kExactKeyCount) CHECK(filter.estimate_fpr() <= kBuilderFpr);
  }
  const FilterBuilder builder =
      make_builder_with_keys(make_sparse_keys(1'000'000), {}, kMaxBuilderBytes);
  CHECK(builder.passes_all());
  CHECK(builder.get_memory_bytes() == 0);
}

TEST_CASE("with a byte limit, FilterBuilder does not depend on order, repeats or splitting") {
  Random random(settings.seed);
  for (const std::size_t key_count : {1U, 9U, 700U, 8192U, 8193U, 20'000U}) {
    CAPTURE(key_count);
    const auto keys = make_sparse_keys(key_count);
    const auto rows = make_shuffled_copies(keys, 2, random);
    const FilterBuilder unlimited = make_builder_with_keys(keys);
    const std::uint64_t hash_bytes = 24 * unlimited.estimate_count();
    CHECK(make_builder_with_keys(rows, {}, hash_bytes).build_filter() == unlimited.build_filter());
    for (const std::uint64_t max_bytes :
         {hash_bytes, hash_bytes - 1, hash_bytes / 4, hash_bytes / 24}) {
      CAPTURE(max_bytes);
      const FilterBuilder expected = make_builder_with_keys(keys, {}, max_bytes);
      for (const FilterBuilder& builder : {make_builder_with_keys(rows, {}, max_bytes),
                                           merge_partial_builders(rows, random, max_bytes)}) {
        CHECK_BYTES_EQUAL(builder.serialize(), expected.serialize());
        CHECK_BYTES_EQUAL(builder.build_filter().serialize(), expected.build_filter().serialize());
        CHECK_BYTES_EQUAL(builder.build_runtime_filter().serialize(),
                          expected.build_runtime_filter().serialize());
      }
    }
  }
}

TEST_CASE("FilterBuilder switches to pass-all and frees its memory when any allocation fails") {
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
