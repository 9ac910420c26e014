// The outputs of batch checks: bitmaps, bools and row indices.
#include "support.hpp"

namespace test {
namespace {

template <class F>
void check_select_in_place(const F& empty) {
  for (std::uint32_t key_count = 0; key_count <= 2100; key_count += key_count < 70 ? 1 : 1015) {
    CAPTURE(key_count);
    // Keys are far from their row indices, so a key that is overwritten too early misses.
    std::vector<std::uint32_t> keys(key_count);
    std::ranges::iota(keys, 1'000'000U);
    F filter = empty;
    filter.add_batch(keys);
    std::vector<std::uint32_t> column_keys = keys;
    CHECK(filter.select(keys, keys) == key_count);
    CHECK_RANGES_EQUAL(keys, make_sequence(0, key_count));
    CHECK(filter.select(Column(column_keys), column_keys) == key_count);
    CHECK_RANGES_EQUAL(column_keys, keys);
  }
}

}  // namespace

TEST_SUITE_BEGIN("api");

TEST_CASE("select may overwrite its keys at every batch size") {
  for_each_target([] {
    for (const Layout layout : kLayouts) {
      check_select_in_place(Filter::with_bytes(8192, {.layout = layout}));
    }
    check_select_in_place(CountingFilter::with_bytes(32768));
    check_select_in_place(ScalableFilter::for_fpr(100, 0.001));
    check_select_in_place(ParquetFilter<std::int32_t>::with_bytes(8192));
    check_select_in_place(ParquetFilter<std::int64_t>::with_bytes(8192));
  });
}

TEST_CASE_TEMPLATE("bools are 0 or 1, and nothing after the last key is written", F, Filter,
                   CountingFilter, ParquetFilter<std::int64_t>, ScalableFilter) {
  for_each_target([] {
    F filter = F::for_fpr(100, 1e-4);
    filter.add_batch(std::array{1, 4});
    const std::array keys = {0, 1, 2, 3, 4};
    std::vector<std::uint8_t> bytes(7, 9);
    CHECK(filter.check_batch_bools(keys, bytes) == 2);
    CHECK_RANGES_EQUAL(bytes, std::array{0, 1, 0, 0, 1, 9, 9});
    std::array<bool, 5> bools{true, false, true, false, false};
    CHECK(filter.check_batch_bools(keys, std::span(bools)) == 2);
    CHECK_RANGES_EQUAL(bools, std::array{false, true, false, false, true});
    std::array<std::uint8_t, 2> bitmap = {0xff, 0xff};
    CHECK(filter.check_batch(keys, bitmap) == 2);
    CHECK_RANGES_EQUAL(bitmap, std::array{0b10010, 0xff});
  });
}

TEST_CASE("a short output throws invalid_argument with its size and the required size") {
  auto filter = Filter::with_bytes(64);
  const auto keys = make_sequence(0, 17);
  std::array<std::uint8_t, 2> bitmap{};
  std::array<bool, 16> bools{};
  std::array<std::uint32_t, 16> rows{};
  std::array<std::uint64_t, 16> hashes{};
  CHECK_ERROR(filter.check_batch(keys, bitmap), invalid_argument, "check_batch", "bitmap", "2",
              "3");
  CHECK_ERROR(filter.check_batch(make_sequence(0, 1), {}), invalid_argument, "0", "1");
  CHECK_ERROR(filter.check_batch_concurrent(keys, bitmap), invalid_argument,
              "check_batch_concurrent: bitmap", "2", "3");
  CHECK_ERROR(filter.check_and_add_batch(keys, bitmap), invalid_argument, "check_and_add_batch",
              "2", "3");
  CHECK_ERROR(filter.check_and_add_batch_concurrent(keys, bitmap), invalid_argument,
              "check_and_add_batch_concurrent: bitmap", "2", "3");
  CHECK_ERROR(filter.check_batch_bools(keys, bools), invalid_argument, "check_batch_bools", "16",
              "17");
  CHECK_ERROR(filter.select(keys, rows), invalid_argument, "select", "rows", "16", "17");
  CHECK_ERROR(filter.select_concurrent(keys, rows), invalid_argument, "select_concurrent: rows",
              "16", "17");
  const std::array<std::uint32_t, 1> selection = {17};
  CHECK_ERROR(filter.add_batch_concurrent(Column(keys).with_selection(selection)), invalid_argument,
              "add_batch_concurrent: selection");
  CHECK_ERROR(filter.select(make_sequence(0, 2), std::span(rows).first(1)), invalid_argument, "1",
              "2");
  CHECK_ERROR(hash_batch({keys}, hashes), invalid_argument, "hash_batch", "16", "17");
  CHECK(filter == Filter::with_bytes(64));
}

TEST_SUITE_END();

}  // namespace test
