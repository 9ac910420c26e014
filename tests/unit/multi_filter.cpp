// Keys against many filters.
#include "support.hpp"

namespace test {
namespace {

// Runs of filters share their settings, because the calls then mix a key once. Filter i holds the
// multiples of i % 7 + 1.
template <class F>
std::vector<F> make_mixed_filters(Random& random, std::size_t filter_count) {
  std::vector<F> filters;
  Options options;
  while (filters.size() < filter_count) {
    if (random() % 8 == 0) options = kKernelOptions[random() % (std::same_as<F, Filter> ? 5 : 4)];
    if (random() % 8 == 0) options.seed = random();
    std::vector<std::uint64_t> keys = make_sequence(0, 40);
    for (std::uint64_t& key : keys) key *= filters.size() % 7 + 1;
    const std::size_t block_count = random() % 50 == 0 ? 40'000 : 1 + random() % 20;
    filters.push_back(make_filter_with_keys<F>(keys, 64 * block_count, options));
  }
  return filters;
}

void compare_with_loop(const auto& filters) {
  CAPTURE(filters.size());
  GuardPageBuffer output;
  for (std::uint64_t key = 0; key < 12; ++key) {
    std::vector<std::uint8_t> expected = make_bitmap(filters.size());
    std::size_t hit_count = 0;
    for (std::size_t index = 0; index < filters.size(); ++index) {
      set_bit(expected, index, filters[index].check(key));
      hit_count += filters[index].check(key);
    }
    const auto bitmap = output.copy_to_tail(make_bitmap(filters.size(), 0xa5));
    CHECK(check_filters(filters, key, bitmap) == hit_count);
    CHECK_BYTES_EQUAL(bitmap, expected);
  }
  const std::vector<std::uint8_t> validity = make_bitmap(2100, 0xdb);
  for (const std::size_t key_count : {0U, 1U, 3U, 8U, 15U, 16U, 17U, 64U, 65U, 2100U}) {
    CAPTURE(key_count);
    const auto keys = make_sequence(0, key_count);
    for (const Column& column : {Column(keys), Column(keys).with_validity(validity),
                                 Column(keys).with_validity(validity, 0, Nulls::pass)}) {
      std::vector<std::uint8_t> expected;
      std::size_t hit_count = 0;
      for (const auto& filter : filters) {
        std::vector<std::uint8_t> bitmap = make_bitmap(key_count);
        hit_count += filter.check_batch(column, bitmap);
        expected.append_range(bitmap);
      }
      const auto bitmaps = output.copy_to_tail(make_bitmap(8 * expected.size(), 0xa5));
      CHECK(check_filters_batch(filters, column, bitmaps) == hit_count);
      CHECK_BYTES_EQUAL(bitmaps, expected);
    }
  }
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE_TEMPLATE("many filters of mixed sizes, layouts and seeds give the results of a loop", F,
                   Filter, CountingFilter) {
  for_each_target([] {
    Random random(1);
    for (const std::size_t filter_count : {0U, 1U, 5U, 8U, 17U, 64U, 65U, 300U}) {
      const std::vector<F> filters = make_mixed_filters<F>(random, filter_count);
      compare_with_loop(filters);
      compare_with_loop(std::vector<typename F::View>(filters.begin(), filters.end()));
    }
  });
}

TEST_CASE("check_filters takes strings, and filters that pass every key") {
  std::array filters = {Filter::with_bytes(64), Filter::pass_all(), Filter::with_bytes(640)};
  filters[2].add("alice");
  std::array<std::uint8_t, 1> bitmap{};
  CHECK(check_filters(filters, "alice", bitmap) == 2);
  CHECK(bitmap[0] == 0b110);
}

TEST_CASE("a short output for many filters throws invalid_argument") {
  const std::vector filters(9, Filter::with_bytes(64));
  std::array<std::uint8_t, 26> bitmaps{};
  CHECK_ERROR(check_filters(filters, 1, std::span(bitmaps).first(1)), invalid_argument,
              "check_filters", "1", "2");
  CHECK_ERROR(check_filters_batch(filters, make_sequence(0, 17), bitmaps), invalid_argument,
              "check_filters_batch", "26", "17", "9");
}

TEST_SUITE_END();

}  // namespace test
