// RuntimeFilter: its forms, ranges, bounds and stored form.
#include <set>

#include "support.hpp"

namespace test {
namespace {

RuntimeFilter build_runtime_filter(const Column& keys, double fpr = 0.01,
                                   std::uint64_t max_bytes = kNoByteLimit) {
  FilterBuilder builder(fpr, {}, max_bytes);
  builder.add_batch(keys);
  return builder.build_runtime_filter();
}

std::vector<std::int64_t> make_strided_keys(std::int64_t first, std::int64_t stride, int count) {
  std::vector<std::int64_t> keys(static_cast<std::size_t>(count));
  for (int i = 0; std::int64_t& key : keys) key = first + stride * i++;
  return keys;
}

// Returns the bitmap of at most 64 ranges.
std::uint64_t check_range_columns(const RuntimeFilter& filter, const Column& min_keys,
                                  const Column& max_keys) {
  std::array<std::uint64_t, 1> bitmap = {~std::uint64_t{0}};
  const std::size_t hit_count = filter.check_ranges(min_keys, max_keys, bitmap);
  CHECK(std::cmp_equal(hit_count, std::popcount(bitmap[0])));
  return bitmap[0];
}

// One filter of each form. The last two are past their byte limits.
std::vector<RuntimeFilter> build_every_form() {
  const auto sparse_keys = make_strided_keys(-5'000'000, 100'003, 1100);
  return {build_runtime_filter(std::span<const int>()),
          build_runtime_filter(std::vector{-3, 70, 90'000}),
          build_runtime_filter(make_strided_keys(-50, 3, 100)),
          build_runtime_filter(std::span(sparse_keys).first(5), 1e-6),
          build_runtime_filter(sparse_keys),
          build_runtime_filter(std::span(sparse_keys).first(200), 0.01, 1000),
          build_runtime_filter(sparse_keys, 0.01, 1000)};
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("a bitmap gives exact results for keys in any order, inside and outside its range") {
  for_each_target([] {
    Random random(settings.seed);
    for (const std::int64_t first : {std::int64_t{-700}, std::int64_t{INT64_MAX} - 20'000}) {
      for (const std::uint64_t span : {1U, 64U, 127U, 255U, 256U, 513U, 20'000U}) {
        CAPTURE(span);
        const auto origin = static_cast<std::uint64_t>(first);
        std::set<std::uint64_t> keys;
        for (std::uint64_t i = 0; i <= span / 3; ++i) keys.insert(origin + random() % span);
        const RuntimeFilter filter = build_runtime_filter(std::vector(keys.begin(), keys.end()));
        REQUIRE(filter.is_exact());

        // Ascending rows, and then single outliers, and then random rows.
        std::vector<std::uint64_t> rows = make_sequence(origin - 300, 2500);
        for (std::size_t i = 1100; i < rows.size(); i += i < 1800 ? 97 : 1) {
          rows[i] = origin + random() % span + (random() % 3 << (random() % 2 == 0 ? 32 : 63));
        }
        std::vector<std::uint32_t> expected;
        for (std::uint32_t i = 0; i < rows.size(); ++i) {
          if (keys.contains(rows[i])) expected.push_back(i);
        }
        std::vector<std::uint32_t> selected(rows.size());
        selected.resize(filter.select(rows, selected));
        CHECK_RANGES_EQUAL(selected, expected);
      }
    }
  });
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("api");

TEST_CASE("a runtime filter chooses its form from the keys") {
  const std::vector<RuntimeFilter> filters = build_every_form();
  for (std::size_t i = 0; i < filters.size(); ++i) {
    CAPTURE(i);
    CHECK(filters[i].is_empty() == (i == 0));
    CHECK(filters[i].is_exact() == (i <= 2));
    CHECK(filters[i].passes_all() == (i == 6));
    CHECK(filters[i].get_bounds().has_value() == (i != 0));
    CHECK(filters[i].copy_keys(2000).has_value() == (i <= 3));
    CHECK_FALSE(filters[i].has_null());
  }
  CHECK(filters[1].copy_keys(3) == std::vector<std::int64_t>{-3, 70, 90'000});
  CHECK_FALSE(filters[1].copy_keys(2).has_value());
  CHECK(filters[3].copy_keys(5) == make_strided_keys(-5'000'000, 100'003, 5));
  CHECK_FALSE(filters[3].copy_keys(4).has_value());
  CHECK(filters[6].get_bounds() == KeyBounds{-5'000'000, -5'000'000 + 1099 * 100'003});
}

TEST_CASE("a runtime filter of a few sparse keys has almost no false positive") {
  const RuntimeFilter filter = build_runtime_filter(make_strided_keys(0, 1'000'003, 57), 0.02);
  CHECK(count_hits(filter, make_sequence(1, 1'000'000)) < 20);
}

TEST_CASE("check_range never excludes a key, and is exact for a bitmap or a list") {
  Random random(settings.seed);
  for (const int key_count : {1, 40, 1024, 3000}) {
    for (const std::uint64_t spacing : {2U, 40U, 1'000'000U}) {
      for (const std::uint64_t max_bytes : {kNoByteLimit, std::uint64_t{2000}}) {
        const std::uint64_t span = spacing * static_cast<std::uint64_t>(key_count);
        const auto draw = [&] { return static_cast<std::int64_t>(random() % span - span / 2); };
        std::set<std::int64_t> keys;
        for (int i = 0; i < key_count; ++i) keys.insert(draw());
        const RuntimeFilter filter =
            build_runtime_filter(std::vector(keys.begin(), keys.end()), 0.01, max_bytes);
        const bool is_exact = filter.copy_keys(keys.size()).has_value();
        std::size_t error_count = 0;
        for (int trial = 0; trial < 300; ++trial) {
          const auto key = keys.lower_bound(draw());
          const std::int64_t min_key = (key != keys.end() ? *key : 0) + trial % 5 - 3;
          const std::int64_t max_key =
              min_key + (trial % 2 == 0 ? trial % 7 : std::abs(draw()) / 99);
          const bool has_key = keys.lower_bound(min_key) != keys.upper_bound(max_key);
          const bool is_hit = filter.check_range(min_key, max_key);
          error_count += is_exact ? is_hit != has_key : has_key && !is_hit;
        }
        CHECK(error_count == 0);
        CHECK(filter.check_range(INT64_MIN, INT64_MAX));
        CHECK(filter.check_range(1, 0));
        CHECK_FALSE(filter.check_range(*keys.rbegin() + 1, INT64_MAX));
        CHECK_FALSE(filter.check_range(INT64_MIN, *keys.begin() - 1));
      }
    }
  }
}

TEST_CASE("unsigned keys above 2^63 match their ranges, and give no bounds") {
  constexpr std::uint64_t kHalf = std::uint64_t{1} << 63;
  const RuntimeFilter filter = build_runtime_filter(std::vector{kHalf + 5});
  const std::vector<std::uint64_t> min_keys = {0, kHalf - 1, kHalf + 5, kHalf + 6, 0};
  const std::vector<std::uint64_t> max_keys = {UINT64_MAX, kHalf + 5, kHalf + 5, UINT64_MAX, kHalf};
  CHECK(check_range_columns(filter, min_keys, max_keys) == 0b00111);
  CHECK_FALSE(filter.get_bounds().has_value());
  CHECK_FALSE(filter.copy_keys(10).has_value());
  CHECK(build_runtime_filter(std::vector{kHalf - 1}).get_bounds() ==
        KeyBounds{INT64_MAX, INT64_MAX});
}

TEST_CASE("dates whose nanoseconds wrap match their ranges in any unit") {
  constexpr std::int32_t kLastDay = 2'932'896;  // 9999-12-31.
  constexpr std::int32_t kFirstDay = -719'162;  // 0001-01-01.
  constexpr std::int32_t kWrapDay = 106'752;    // The first with 2^63 nanoseconds or more.
  for (const std::int32_t day : {kLastDay, kFirstDay, kWrapDay - 1, kWrapDay, 20'000}) {
    CAPTURE(day);
    const RuntimeFilter filter =
        build_runtime_filter(Column::from_times(std::vector{day}, TimeUnit::days));
    const std::vector min_days = {kFirstDay, day, day - 200'000, day - 1, day + 1, day - 30};
    const std::vector max_days = {kLastDay, day, day + 5, day + 1, day + 30, day - 1};
    std::vector<std::int64_t> max_seconds;
    max_seconds.reserve(max_days.size());
    for (const std::int64_t max_day : max_days) max_seconds.push_back(86'400 * max_day);
    const Column minima = Column::from_times(min_days, TimeUnit::days);
    CHECK(check_range_columns(filter, minima, Column::from_times(max_days, TimeUnit::days)) == 0xf);
    CHECK(check_range_columns(filter, minima, Column::from_times(max_seconds, TimeUnit::seconds)) ==
          0xf);
    CHECK_FALSE(filter.get_bounds().has_value());
  }
}

TEST_CASE("floats and decimals that equal integers match those rows and ranges") {
  const std::vector<std::int64_t> unscaled = {700, 1250};
  const Column decimals = Column::from_decimals(std::as_bytes(std::span(unscaled)), 8, 2);
  const std::vector doubles = {7.0, 12.5};
  for (const Column& keys : {decimals, Column(doubles)}) {
    const RuntimeFilter filter = build_runtime_filter(keys);
    CHECK(filter.check(7));
    CHECK(filter.check(12.5F));
    CHECK(check_range_columns(filter, std::vector{7, 0}, std::vector{7, 6}) == 0b01);
    CHECK(check_range_columns(filter, std::vector{12.0}, std::vector{13.0}) == 1);
    CHECK_FALSE(filter.get_bounds().has_value());
    CHECK_FALSE(filter.copy_keys(10).has_value());

    const RuntimeFilter integers = build_runtime_filter(std::vector{7, 12, 13});
    CHECK(integers.is_exact());
    CHECK(count_hits(integers, keys) == 1);
    CHECK(check_range_columns(integers, keys, keys) == 0b11);
  }
}

TEST_CASE("check_ranges passes the ranges that it cannot compare") {
  const std::vector<std::uint8_t> first_is_null = {0b110};
  const std::vector keys = {0, 100, 101};
  const std::vector bounds = {1, 2, 3};
  const std::vector<std::string> strings = {"a", "b", "c"};
  const RuntimeFilter filter = build_runtime_filter(Column(keys).with_validity(first_is_null));
  CHECK(filter.has_null());
  CHECK(check_range_columns(filter, bounds, Column(bounds).with_validity(first_is_null)) == 0b001);
  CHECK(check_range_columns(filter, bounds, std::vector{1, 1, 3}) == 0b010);
  CHECK(check_range_columns(filter, strings, strings) == 0b111);
  CHECK(check_range_columns(filter, Column(bounds).with_nulls(Nulls::pass), bounds) == 0b111);
  CHECK(check_range_columns(build_runtime_filter(std::span<const int>()), strings, strings) == 0);
  CHECK_ERROR(check_range_columns(filter, bounds, std::vector{1}), invalid_argument, "max_keys");
  CHECK_ERROR(filter.check_ranges(bounds, bounds, std::span<std::uint8_t>()), invalid_argument,
              "bitmap");

  const auto many_bounds = make_strided_keys(-2000, 1, 2500);
  std::vector<std::uint8_t> bitmap = make_bitmap(many_bounds.size());
  CHECK(filter.check_ranges(many_bounds, many_bounds, bitmap) == 2);
  CHECK(get_bit(bitmap, 2100));
}

TEST_CASE("keys of several columns exclude no range") {
  const auto ids = make_sequence(0, 3);
  FilterBuilder builder(0.01);
  builder.add_rows({ids, ids});
  const RuntimeFilter filter =
      RuntimeFilter::deserialize(builder.build_runtime_filter().serialize());
  CHECK(filter.check_range(0, 0));
  CHECK(check_range_columns(filter, ids, ids) == 0b111);
  CHECK_FALSE(filter.check(0));
}

TEST_CASE("a stored list cannot ask for a large filter") {
  const auto keys = make_strided_keys(0, 1'000'003, 2);
  std::vector<std::byte> stored = build_runtime_filter(keys).serialize();
  write_field(stored, 16, 1.2e-19);
  repair_envelope_checksum(stored);
  CHECK_ERROR(RuntimeFilter::deserialize(stored), corrupt, "1e-15");
  CHECK(count_hits(RuntimeFilter::deserialize(build_runtime_filter(keys, 1e-17).serialize()),
                   keys) == 2);
}

TEST_CASE("after give_up, a runtime filter passes every key, range and null") {
  FilterBuilder part(0.01);
  part.give_up();
  FilterBuilder builder(0.01);
  builder.add(5);
  builder.merge(FilterBuilder::deserialize(part.serialize()));
  const RuntimeFilter filter = builder.build_runtime_filter();
  CHECK(filter.passes_all());
  CHECK(filter.has_null());
  CHECK(filter.check_range(INT64_MIN, INT64_MIN));
  CHECK_FALSE(filter.get_bounds().has_value());
}

TEST_CASE("a stored runtime filter gives the same results") {
  const auto rows = make_strided_keys(-5'000'000, 100'003, 3000);
  for (const RuntimeFilter& filter : build_every_form()) {
    const std::vector<std::byte> stored = filter.serialize();
    TrackingResource memory;
    const RuntimeFilter loaded = RuntimeFilter::deserialize(stored, &memory);
    CHECK_BYTES_EQUAL(loaded.serialize(), stored);
    CHECK(memory.allocated_bytes >= loaded.size_bytes());
    CHECK(loaded.size_bytes() == filter.size_bytes());
    CHECK(loaded.get_bounds() == filter.get_bounds());
    CHECK(loaded.copy_keys(2000) == filter.copy_keys(2000));
    CHECK(count_hits(loaded, rows) == count_hits(filter, rows));
    if (const auto keys = filter.copy_keys(1024)) CHECK(stored.size() <= 40 + 8 * keys->size());
    CHECK_ERROR(RuntimeFilter::deserialize(stored, nullptr, {.trim = true}), incompatible, "trim");
    CHECK_ERROR(Filter::deserialize(stored), unsupported, "RuntimeFilter");
    CHECK_ERROR(FilterBuilder::deserialize(stored), unsupported, "RuntimeFilter");
    CHECK_ERROR(inspect(stored), unsupported, "RuntimeFilter");
  }
}

TEST_CASE("every changed byte and every truncation of a stored runtime filter throws") {
  for (const RuntimeFilter& filter : build_every_form()) {
    std::vector<std::byte> stored = filter.serialize();
    std::size_t accepted_count = 0;
    for (std::size_t i = 0; i < stored.size(); i += i < 100 ? 1 : 211) {
      CHECK_ERROR(RuntimeFilter::deserialize(std::span(stored).first(i)), corrupt);
      stored[i] ^= std::byte{1} << i % 8;
      accepted_count += !catch_error([&] { std::ignore = RuntimeFilter::deserialize(stored); });
      stored[i] ^= std::byte{1} << i % 8;
    }
    CHECK(accepted_count == 0);
  }
}

TEST_CASE("a form that a runtime filter does not have throws unsupported") {
  for (const int form : {3, 5}) {
    std::vector<std::byte> stored = build_runtime_filter(std::vector{1}).serialize();
    write_field(stored, 12, static_cast<std::uint8_t>(form));
    repair_envelope_checksum(stored);
    CHECK_ERROR(RuntimeFilter::deserialize(stored), unsupported, "unknown form");
  }
}

TEST_CASE("a stored bitmap whose bounds exceed its bytes throws before it allocates") {
  std::vector<std::byte> stored = build_runtime_filter(make_strided_keys(0, 1, 100)).serialize();
  write_field<std::int64_t>(stored, 24, 2'000'000'000);
  repair_envelope_checksum(stored);
  TrackingResource memory;
  CHECK_ERROR(RuntimeFilter::deserialize(stored, &memory), corrupt, "bitmap's length");
  CHECK(memory.peak_bytes < 1000);
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("accuracy");

TEST_CASE("a runtime filter of sparse keys meets its FPR") {
  const auto keys = make_strided_keys(0, 1'000'003, 200'000);
  for (const double fpr : {0.05, 0.01, 0.002}) {
    CAPTURE(fpr);
    const RuntimeFilter filter = build_runtime_filter(keys, fpr);
    CHECK(count_hits(filter, keys) == keys.size());
    CHECK(measure_fpr(filter, 2'000'000) <= fpr);
    CHECK(measure_fpr(filter, 2'000'000) >= fpr / 2);
  }
}

TEST_SUITE_END();

}  // namespace test
