// The contracts of columns whose arrays overlap the output, or whose parts differ in null policy.
#include "support.hpp"

namespace test {

TEST_SUITE_BEGIN("api");

TEST_CASE("select may overwrite a descending selection that spans several chunks") {
  constexpr std::uint32_t kRowCount = 3000;
  Filter filter = Filter::for_fpr(kRowCount, 1e-9);
  std::vector<std::uint32_t> keys(kRowCount);
  std::vector<std::uint32_t> rows;
  std::vector<std::uint32_t> expected_rows;
  std::ranges::iota(keys, 1'000'000U);
  for (std::uint32_t row = kRowCount; row-- > 0;) {
    rows.push_back(row);
    if (row % 3 == 0) continue;
    filter.add(keys[row]);
    expected_rows.push_back(row);
  }
  rows.resize(filter.select(Column(keys).with_selection(rows), rows));
  CHECK_RANGES_EQUAL(rows, expected_rows);
}

TEST_CASE("select refuses to overwrite keys that a selection or a dictionary reads out of order") {
  const Filter filter = Filter::pass_all();
  const std::vector<std::uint32_t> expected_keys = {10, 20, 30};
  const std::vector<std::uint32_t> indices = {2, 1, 0};
  std::vector<std::uint32_t> keys = expected_keys;
  CHECK_ERROR(filter.select(Column(keys).with_selection(indices), keys), invalid_argument, "rows",
              "same array");
  CHECK_ERROR(filter.select(Column::from_dictionary(indices, keys), keys), invalid_argument, "rows",
              "same array");
  CHECK_RANGES_EQUAL(keys, expected_keys);
}

TEST_CASE("the nulls of a dictionary pass if they do in its indices or in its values") {
  const Filter filter = Filter::for_fpr(100, 0.01);
  const std::array<std::int32_t, 3> indices = {0, 1, 0};
  const std::array<std::int64_t, 2> values = {10, 20};
  const std::array<std::uint8_t, 1> index_validity = {0b011};
  const std::array<std::uint8_t, 1> value_validity = {0b01};
  for (const Nulls index_nulls : {Nulls::miss, Nulls::pass}) {
    for (const Nulls value_nulls : {Nulls::miss, Nulls::pass}) {
      const Column column =
          Column::from_dictionary(Column(indices).with_validity(index_validity, 0, index_nulls),
                                  Column(values).with_validity(value_validity, 0, value_nulls));
      std::array<std::uint8_t, 1> bitmap{};
      filter.check_batch(column, bitmap);
      CHECK(bitmap[0] == (index_nulls == Nulls::pass || value_nulls == Nulls::pass ? 0b110 : 0));
    }
  }
}

TEST_SUITE_END();

}  // namespace test
