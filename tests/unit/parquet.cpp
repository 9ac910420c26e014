// ParquetFilter<T>: physical values, probes, sizes and whole-filter operations.
#include <cfenv>

#include "support.hpp"

namespace test {

TEST_SUITE_BEGIN("api");

TEST_CASE("Parquet integers are probed at the width of the column") {
  auto narrow = ParquetFilter<std::int32_t>::with_bytes(1024);
  narrow.add_batch(std::array{-1, 255, -2'000'000'000, 7});
  CHECK(narrow.check(std::int8_t{-1}));
  CHECK(narrow.check(std::uint8_t{255}));
  CHECK(narrow.check(2'294'967'296U));
  CHECK_FALSE(narrow.check(std::uint16_t{65535}));
  auto wide = ParquetFilter<std::int64_t>::with_bytes(1024);
  wide.add(std::int64_t{42});
  CHECK(wide.check(42));
}

TEST_CASE("a Parquet filter checks wider keys by value") {
  auto integers = ParquetFilter<std::int32_t>::with_bytes(1024);
  integers.add_batch(std::array{7, -1});
  constexpr std::int64_t kTwoTo32 = std::int64_t{1} << 32;
  const std::array<std::int64_t, 6> keys = {7, kTwoTo32 + 7, -1, kTwoTo32 - 1, -kTwoTo32 - 1, 8};
  std::array<std::uint8_t, 6> results{};
  CHECK(integers.check_batch_bools(keys, results) == 3);
  CHECK_RANGES_EQUAL(results, std::array<std::uint8_t, 6>{1, 0, 1, 1, 0, 0});
  for (std::size_t i = 0; i < keys.size(); ++i) CHECK(integers.check(keys[i]) == (results[i] != 0));
}

TEST_CASE("a Parquet FLOAT filter finds 0.1 as one key, in a batch and in a probe") {
  auto filter = ParquetFilter<float>::with_bytes(1024);
  filter.add(0.1);
  CHECK(filter.check(0.1));
  CHECK(count_hits(filter, std::vector{0.1}) == 1);
  CHECK(filter.check_any(ParquetProbe<float>(std::vector{0.1})));
  CHECK(count_hits(filter, std::vector{0.2}) == 0);
}

TEST_CASE_TEMPLATE("one key and a batch are rounded as a cast rounds them", K, std::int8_t,
                   std::uint32_t, std::int64_t, std::uint64_t, float, double) {
  Random random(1);
  auto keys = make_random_keys<K>(random, 300);
  if constexpr (IntegerKey<K> && sizeof(K) == 8) {
    // Rounding first to a double would make this a tie between two floats.
    keys.push_back((K{1} << 60) + (K{1} << 36) + 1);
  }
  const auto check_type = [&]<class T>(T) {
    auto expected = ParquetFilter<T>::with_bytes(1 << 14);
    auto single_key_filter = expected;
    auto batch_filter = expected;
    for (const K key : keys) expected.add(static_cast<T>(key));
    std::fesetround(FE_UPWARD);
    for (const K key : keys) single_key_filter.add(key);
    batch_filter.add_batch(keys);
    std::fesetround(FE_TONEAREST);
    CHECK(single_key_filter == expected);
    CHECK(batch_filter == expected);
    CHECK(count_hits(expected, keys) == keys.size());
    CHECK(std::ranges::all_of(keys, [&](const K& key) {
      return expected.check(key) && expected.check_any(ParquetProbe<T>(std::span(&key, 1)));
    }));
  };
  check_type(float{});
  check_type(double{});
}

TEST_CASE("a range of uint8_t is one Parquet string key") {
  auto filter = ParquetFilter<std::string_view>::with_bytes(64);
  const std::array<std::uint8_t, 2> bytes = {'a', 'b'};
  filter.add(std::span(bytes));
  CHECK(filter.check("ab"));
}

TEST_CASE("a typed Parquet class is a column class of physical values") {
  auto filter = ParquetFilter<std::int32_t>::with_bytes(64);
  filter.add(7);
  const ParquetColumnFilter copy =
      ParquetColumnFilter::deserialize(filter.get_column_type(), filter.serialize());
  CHECK(copy == filter);
  CHECK(copy.check_any(ParquetProbe<std::int32_t>(std::array{7})));
  CHECK(count_hits(copy, std::array{7, 8}) == 1);
  CHECK(copy.estimate_count() == 1);
  CHECK_ERROR(copy.check_any(ParquetProbe<float>(std::array{7})), incompatible, "INT32", "FLOAT");
}

TEST_CASE("physical values that need a logical type throw invalid_argument") {
  auto filter = ParquetFilter<std::int64_t>::with_bytes(1024);
  const std::array<std::int64_t, 1> values = {1999};
  CHECK_ERROR(filter.add_batch(Column::from_decimals({values.data(), 8}, 8, 2)), invalid_argument,
              "add_batch", "decimals of scale 2");
  CHECK_ERROR(count_hits(filter, Column::from_times(values, TimeUnit::seconds)), invalid_argument,
              "check_batch", "dates or times", "INT64");
  CHECK_ERROR(ParquetProbe<std::string_view>(values), invalid_argument, "numbers", "BYTE_ARRAY");
}

TEST_CASE_TEMPLATE("a Parquet check tries both zeros, and a NaN always hits", T, float, double) {
  const T nan = std::numeric_limits<T>::quiet_NaN();
  for (const T zero : {T{0}, -T{0}}) {
    auto filter = ParquetFilter<T>::with_bytes(1024);
    const std::array keys = {T{1}, -zero, nan, zero, T{2}};
    CHECK_FALSE(filter.check(zero));
    CHECK_FALSE(filter.check_any(ParquetProbe<T>(std::array{zero})));
    CHECK(filter.check(-nan));
    CHECK(filter.check_any(ParquetProbe<T>(std::array{T{1}, nan})));
    CHECK(count_hits(filter, Column(keys)) == 1);
    filter.add(zero);
    CHECK(filter.check(-zero));
    CHECK(filter.check(0));
    CHECK(filter.check_any(ParquetProbe<T>(std::array{-zero})));
    CHECK(count_hits(filter, keys) == 3);
    CHECK(count_hits(filter, Column(keys)) == 3);
    CHECK(count_hits(filter, std::array{0}) == 1);
  }
}

TEST_CASE_TEMPLATE("a short Parquet range gives the results of a Column", K, std::int32_t,
                   std::int64_t, float, double, std::string) {
  using T = std::conditional_t<TextKey<K>, std::string_view, K>;
  Random random(2);
  auto keys = make_random_keys<K>(random, 17);
  if constexpr (FloatKey<K>) {
    keys[1] = K{0};
    keys[12] = -K{0};
    keys[14] = std::numeric_limits<K>::quiet_NaN();
  }
  for (std::size_t count = 1; count <= keys.size(); ++count) {
    auto filter = ParquetFilter<T>::with_bytes(1024);
    auto expected = filter;
    const std::span added = std::span(keys).first(count / 2 + 1);
    filter.add_batch(added);
    expected.add_batch(Column(added));
    CHECK(filter == expected);

    const std::span checked = std::span(keys).last(count);
    std::array<std::uint8_t, 3> bitmap{};
    std::array<std::uint8_t, 3> expected_bitmap{};
    const std::size_t hit_count = filter.check_batch(Column(checked), expected_bitmap);
    CHECK(filter.check_batch(checked, bitmap) == hit_count);
    CHECK(bitmap == expected_bitmap);
    std::array<std::uint32_t, 17> rows{};
    CHECK(filter.select(checked, rows) == hit_count);
  }
}

TEST_CASE_TEMPLATE("a Parquet intersection keeps zeros of opposite signs", T, float, double) {
  auto filter = ParquetFilter<T>::with_bytes(1024);
  auto other = filter;
  filter.add(T{0});
  other.add(-T{0});
  filter.intersect(other);
  CHECK(filter.check(T{0}));
  filter.intersect(ParquetFilter<T>::with_bytes(1024));
  CHECK_FALSE(filter.check(T{0}));
}

TEST_CASE("a double is rounded to a Parquet FLOAT as the CPU rounds it") {
  Random random(1);
  for (int i = 0; i < 4000; ++i) {
    // Few fraction bits make ties frequent. The exponents span subnormals and overflow.
    const auto significand = static_cast<double>(static_cast<std::int64_t>(random()) >> 37);
    const double value = std::ldexp(significand, static_cast<int>(random() % 290) - 180);
    const float rounded = detail::parquet::round_to_float(value);
    CHECK(std::bit_cast<std::uint32_t>(rounded) ==
          std::bit_cast<std::uint32_t>(static_cast<float>(value)));
    CHECK(detail::parquet::widen_to_double(rounded) == double{rounded});
  }
}

TEST_CASE("check_any finds one key at any index of a probe") {
  for (const std::size_t key_count : {1U, 3U, 15U, 16U, 17U, 3000U}) {
    const ParquetProbe<std::int64_t> probe(make_sequence(0, key_count));
    for (std::size_t i = 0; i < key_count; i += 1 + i / 7) {
      auto filter = ParquetFilter<std::int64_t>::with_bytes(64);
      CHECK_FALSE(filter.check_any(probe));
      filter.add(key_count - 1 - i);
      CHECK(filter.check_any(probe));
    }
  }
}

TEST_CASE("a Parquet probe follows the null policy") {
  auto filter = ParquetFilter<std::int64_t>::with_bytes(64);
  filter.add(1);
  const auto keys = make_sequence(0, 3);
  const auto check_any = [&](std::uint8_t validity, Nulls nulls) {
    return filter.check_any(
        ParquetProbe<std::int64_t>(Column(keys).with_validity({&validity, 1}, 0, nulls)));
  };
  CHECK_FALSE(check_any(0b101, Nulls::miss));
  CHECK(check_any(0b010, Nulls::miss));
  CHECK(check_any(0b101, Nulls::pass));
  CHECK_FALSE(filter.check_any(ParquetProbe<std::int64_t>(Column(make_sequence(2, 0)))));
}

TEST_CASE("Parquet sizes are powers of two unless any_size is set") {
  using Int64Filter = ParquetFilter<std::int64_t>;
  CHECK(Int64Filter::with_bytes(0).size_bytes() == 32);
  CHECK(Int64Filter::with_bytes(96).size_bytes() == 128);
  CHECK(Int64Filter::with_bytes(65, {.any_size = true}).size_bytes() == 96);
  CHECK(Int64Filter::for_bits_per_key(100, 10).size_bytes() == 128);
  CHECK(Int64Filter::shape_for_fpr(1'000'000, 0.01).size_bytes == 2 << 20);
  CHECK_NEAR(Int64Filter::shape_for_fpr(1'000'000, 0.01, {.any_size = true}).size_bytes,
             10.53e6 / 8, 0.01);
  CHECK_ERROR(Int64Filter::for_fpr(1'000'000'000, 0.01), invalid_argument, "134217728");
  CHECK_ERROR(Int64Filter::with_bytes(1U << 31, {.any_size = true}), invalid_argument,
              "2147483616");
}

TEST_CASE("Parquet filters merge, fold and intersect") {
  using Int64Filter = ParquetFilter<std::int64_t>;
  for_each_target([] {
    auto filter = Int64Filter::with_bytes(1 << 17);
    auto other = Int64Filter::with_bytes(1 << 16);
    filter.add_batch(make_sequence(0, 3000));
    other.add_batch(make_sequence(3000, 3000));
    filter.merge(other);
    CHECK(filter.size_bytes() == 1 << 17);
    filter.fold_to_fpr(0.01);
    auto expected = Int64Filter::for_fpr(6000, 0.01);
    expected.add_batch(make_sequence(0, 6000));
    CHECK(Int64Filter::deserialize(filter.serialize()) == expected);
    CHECK_NEAR(filter.estimate_count(), 6000, 0.02);
    CHECK_NEAR(filter.estimate_fpr(), measure_fpr(filter, 200'000), 0.1);
    filter.intersect(other);
    CHECK(count_hits(filter, make_sequence(3000, 3000)) == 3000);
  });
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("kernels");

TEST_CASE_TEMPLATE("Parquet batches equal the reference filter", K, std::int8_t, std::uint32_t,
                   std::int64_t, float, double, std::string) {
  using T = std::conditional_t<
      std::is_class_v<K>, std::string_view,
      std::conditional_t<std::floating_point<K>, K,
                         std::conditional_t<sizeof(K) == 8, std::int64_t, std::int32_t>>>;
  Random random(1);
  // The counts reach the scalar tail, the vector loop, the grouping by length, and a second chunk.
  for (const std::size_t key_count : {1U, 17U, 64U, 200U, 1100U}) {
    const auto keys = make_random_keys<K>(random, key_count);
    const auto added_keys = std::span(keys).first((key_count + 1) / 2);
    reference::ParquetFilter<T> reference_filter(992);
    for (const K& key : added_keys) reference_filter.add(key);
    auto expected_bitmap = make_bitmap(key_count);
    for (std::size_t i = 0; i < key_count; ++i) {
      set_bit(expected_bitmap, i, reference_filter.check(keys[i]));
    }
    for_each_target([&] {
      auto filter = ParquetFilter<T>::with_bytes(992, {.any_size = true});
      filter.add_batch(Column(added_keys));
      CHECK_BYTES_EQUAL(filter.blocks(), reference_filter.get_blocks());
      auto bitmap = make_bitmap(key_count, 0xff);
      filter.check_batch(Column(keys), bitmap);
      CHECK_BYTES_EQUAL(bitmap, expected_bitmap);
    });
  }
}

TEST_CASE("Parquet strings of each length equal the reference filter") {
  Random random(2);
  for (std::size_t width = 1; width <= 40; ++width) {
    GuardPageBuffer buffer;
    const auto bytes = buffer.copy_to_tail(make_random_keys<char>(random, 5 * width));
    std::vector<std::string_view> keys;
    reference::ParquetFilter<std::string_view> expected(256);
    for (std::size_t offset = 0; offset < bytes.size(); offset += width) {
      expected.add(keys.emplace_back(&bytes[offset], width));
    }
    for (const Column& column : {Column(keys), Column::fixed_width(bytes, width)}) {
      auto filter = ParquetFilter<std::string_view>::with_bytes(256);
      filter.add_batch(column);
      CHECK_BYTES_EQUAL(filter.blocks(), expected.get_blocks());
    }
  }
}

TEST_SUITE_END();

}  // namespace test
