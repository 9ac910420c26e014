// Ranges of keys and single keys on every target, against the scalar reference.
#include "support.hpp"

namespace test {
namespace {

template <class F, class Reference, class Keys>
void compare_results(const F& filter, const Reference& expected, const Keys& keys) {
  std::vector<std::uint8_t> expected_bitmap = make_bitmap(keys.size());
  std::vector<std::uint8_t> bitmap = expected_bitmap;
  std::vector<std::uint32_t> expected_rows;
  for (std::uint32_t row = 0; row < keys.size(); ++row) {
    set_bit(bitmap, row, filter.check(keys[row]));
    if (!expected.check(keys[row])) continue;
    set_bit(expected_bitmap, row);
    expected_rows.push_back(row);
  }
  CHECK_BYTES_EQUAL(bitmap, expected_bitmap);
  std::ranges::fill(bitmap, 0xa5);
  CHECK(filter.check_batch(keys, bitmap) == expected_rows.size());
  CHECK_BYTES_EQUAL(bitmap, expected_bitmap);
  std::vector<std::uint32_t> rows(keys.size());
  rows.resize(filter.select(keys, rows));
  CHECK_RANGES_EQUAL(rows, expected_rows);
}

template <class T, class F, class Reference>
void compare_with_reference(F filter, Reference expected, Random& random) {
  const std::size_t key_count = std::array{random() % 17, random() % 150, random() % 150,
                                           1000 + random() % 300}[random() % 4];
  INFO(key_count, " keys, ", filter.size_bytes(), " bytes, k ", filter.k());
  std::vector<T> keys = make_random_keys<T>(random, key_count);
  filter.add_batch(keys);
  for (const T& key : keys) expected.add(key);
  for (const T& key : make_random_keys<T>(random, 5)) {
    filter.add(key);
    expected.add(key);
  }
  for (T& key : keys) key = random() % 2 == 0 ? key : make_random_key<T>(random);
  compare_results(filter, expected, keys);
  if constexpr (std::is_same_v<F, CountingFilter>) {
    std::size_t removed_count = 0;
    for (const T& key : keys) removed_count += expected.remove(key);
    CHECK(filter.remove_batch(keys) == removed_count);
    const T key = make_random_key<T>(random);
    CHECK(filter.remove(key) == expected.remove(key));
  }
  CHECK_BYTES_EQUAL(filter.blocks(), expected.get_blocks());
}

template <class T>
void compare_blocked_filters(Random& random, std::size_t size_bytes, Options options) {
  options.seed = random() % 2 == 0 ? 0 : random();
  CAPTURE(options.layout);
  const auto filter = Filter::with_bytes(size_bytes, options);
  compare_with_reference<T>(filter, make_reference(filter), random);
  if (options.layout == Layout::cache_line) {
    const auto counting = CountingFilter::with_bytes(size_bytes, options);
    compare_with_reference<T>(counting, make_reference(counting), random);
  }
}

template <class Physical, class... Keys>
void compare_parquet_filters(Random& random) {
  for (const std::size_t size_bytes : {32U, 96U, 2048U}) {
    (compare_with_reference<Keys>(
         ParquetFilter<Physical>::with_bytes(size_bytes, {.any_size = true}),
         reference::ParquetFilter<Physical>(size_bytes), random),
     ...);
  }
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE_TEMPLATE("blocked filters match the reference", T, std::int8_t, std::uint8_t,
                   std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t,
                   std::uint64_t, float, double, std::string) {
  for_each_target([] {
    Random random(sizeof(T));
    for (const Options& options : kKernelOptions) {
      for (const std::size_t block_count : {1U, 3U, 37U}) {
        compare_blocked_filters<T>(random, 64 * block_count, options);
      }
    }
  });
}

TEST_CASE("filters above the prefetch thresholds match the reference") {
  for_each_target([] {
    Random random(2);
    for (const Options& options : kKernelOptions) {
      for (int round = 0; round < 4; ++round) {
        compare_blocked_filters<std::uint64_t>(random, std::size_t{64} * 9001, options);
      }
    }
    for (const Layout layout : kLayouts) {
      for (const std::size_t mebibytes : {3U, 17U}) {
        compare_blocked_filters<std::uint64_t>(random, mebibytes << 20, {.layout = layout});
      }
    }
  });
}

TEST_CASE("Parquet filters match the reference") {
  for_each_target([] {
    Random random(3);
    compare_parquet_filters<std::int32_t, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                            std::int32_t, std::uint32_t>(random);
    compare_parquet_filters<std::int64_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>(
        random);
    compare_parquet_filters<float, float>(random);
    compare_parquet_filters<double, float, double>(random);
    compare_parquet_filters<std::string_view, std::string>(random);
  });
}

TEST_CASE("strings of every length up to 300 bytes match the reference") {
  for_each_target([] {
    Random random(4);
    std::vector<std::string> keys;
    std::vector<std::uint64_t> expected;
    for (std::string key; key.size() <= 300; key += static_cast<char>(random())) {
      keys.push_back(key);
      expected.push_back(reference::hash(key));
      CHECK(hash(key) == expected.back());
    }
    std::vector<std::uint64_t> hashes(keys.size());
    hash_batch({keys}, hashes);
    CHECK_RANGES_EQUAL(hashes, expected);
  });
}

TEST_SUITE_END();

}  // namespace test
