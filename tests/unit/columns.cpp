// The explicit column factories. differential.cpp runs them on random values.
#include "support.hpp"

namespace test {
namespace {

template <class F>
std::vector<std::uint32_t> select_rows(const F& filter, const Column& keys) {
  std::vector<std::uint32_t> rows(keys.size());
  rows.resize(filter.select(keys, rows));
  return rows;
}

// A Parquet filter has its own hash, so it reads each column layout with other code.
template <class T, class Keys>
void check_parquet_column(const Column& column, const Keys& keys, Random& random) {
  const auto validity = make_random_keys<std::uint8_t>(random, keys.size() + 9);
  std::vector<std::uint32_t> selection;
  for (std::uint32_t row = 0; row < keys.size(); ++row) {
    if (random() % 8 != 0) selection.push_back(row);
  }
  const std::size_t bit_offset = random() % 70;
  const Column masked_column = column.with_validity(validity, bit_offset).with_selection(selection);
  auto filter = ParquetFilter<T>::with_bytes(2048);
  reference::ParquetFilter<T> expected(2048);
  filter.add_batch(masked_column);
  for (const std::uint32_t row : selection) {
    if (get_bit(validity, bit_offset + row)) expected.add(keys[row]);
  }
  CHECK_BYTES_EQUAL(filter.blocks(), expected.get_blocks());
  for (const Nulls nulls : {Nulls::miss, Nulls::pass}) {
    std::vector<std::uint32_t> expected_rows;
    for (const std::uint32_t row : selection) {
      if (get_bit(validity, row) ? expected.check(keys[row]) : nulls == Nulls::pass) {
        expected_rows.push_back(row);
      }
    }
    CHECK_RANGES_EQUAL(select_rows(filter, masked_column.with_validity(validity, 0, nulls)),
                       expected_rows);
  }
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("Parquet filters read columns with nulls and selections") {
  for_each_target([] {
    Random random(1);
    for (const std::size_t row_count : {0U, 5U, 64U, 1300U}) {
      CAPTURE(row_count);
      const auto doubles = make_random_keys<double>(random, row_count);
      check_parquet_column<double>(doubles, doubles, random);

      const auto strings = make_random_keys<std::string>(random, row_count);
      std::string bytes = "prefix";
      std::vector<std::uint64_t> offsets = {bytes.size()};
      std::vector<StringView> views;
      for (const std::string& text : strings) {
        offsets.push_back((bytes += text).size());
        views.push_back(make_pointer_view(text));
      }
      check_parquet_column<std::string_view>(Column::strings(offsets, bytes), strings, random);
      check_parquet_column<std::string_view>(Column::from_pointer_views(views), strings, random);
      const auto indices = make_sequence(0, row_count);
      check_parquet_column<std::string_view>(Column::from_dictionary(indices, strings), strings,
                                             random);
      const auto run_ends = make_sequence(1, row_count);
      check_parquet_column<double>(Column::from_run_ends(run_ends, doubles, row_count), doubles,
                                   random);
    }
  });
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("api");

TEST_CASE("results, validity and selections of a dictionary refer to rows") {
  const std::vector<std::string> values = {"absent", "present", "null value"};
  const std::array<std::uint8_t, 1> value_validity = {0b011};
  const std::array indices = {0, 1, 1, 2, 0, 1};
  const std::array<std::uint8_t, 1> row_validity = {0b111011};
  const std::array<std::uint32_t, 4> selection = {5, 4, 3, 2};
  auto filter = Filter::for_fpr(10, 1e-6);
  filter.add("present");
  filter.add("null value");

  CHECK_RANGES_EQUAL(select_rows(filter, Column::from_dictionary(indices, values)),
                     std::array{1U, 2U, 3U, 5U});
  const Column nullable_values = Column(values).with_validity(value_validity);
  const Column column =
      Column::from_dictionary(indices, nullable_values).with_validity(row_validity);
  CHECK_RANGES_EQUAL(select_rows(filter, column), std::array{1U, 5U});
  CHECK_RANGES_EQUAL(select_rows(filter, column.with_selection(selection)), std::array{5U});
  const Column carried_over = Column::from_dictionary(
      Column(indices).with_validity(row_validity, 0, Nulls::pass).with_selection(selection),
      nullable_values);
  CHECK_RANGES_EQUAL(select_rows(filter, carried_over), std::array{5U, 3U, 2U});
}

TEST_CASE("only the dictionary values that rows use are added, once for each row") {
  const std::array values = {10, 20, 30};
  const std::vector<std::uint8_t> indices(1000, 1);
  const std::vector decoded(1000, 20);
  const Column column = Column::from_dictionary(indices, values);
  CHECK(make_filter_with_keys(column, 640) == make_filter_with_keys(decoded, 640));
  CHECK(make_filter_with_keys<CountingFilter>(column, 640) ==
        make_filter_with_keys<CountingFilter>(decoded, 640));
}

TEST_CASE("a run-end column starts at first_row, and counts each row") {
  const std::array run_ends = {2, 3, 70, 72};
  const std::array values = {10, 20, 30, 20};
  const Column column = Column::from_run_ends(run_ends, values, 70, 1);
  CHECK_RANGES_EQUAL(select_rows(make_filter_with_keys(std::array{20}, 640), column),
                     std::array{1U, 69U});
  auto counting = make_filter_with_keys<CountingFilter>(column, 640);
  CHECK(counting.remove_batch(std::vector(100, 30)) == 67);
}

TEST_CASE("a fixed-width row is a string, not a number") {
  const std::uint64_t number = 42;
  const Bytes bytes(&number, sizeof number);
  const Filter filter = make_filter_with_keys(Column::fixed_width(bytes, 8), 640);
  CHECK(filter.check(bytes));
  CHECK_FALSE(filter.check(number));
}

TEST_CASE("later validity bitmaps and selections replace earlier ones") {
  const auto keys = make_sequence(0, 4);
  const Filter filter = make_filter_with_keys(keys, 64);
  const std::array<std::uint8_t, 1> validity = {0b0110};
  const std::array<std::uint32_t, 2> selection = {3, 1};
  const Column nullable = Column(keys).with_validity(validity);
  CHECK_RANGES_EQUAL(select_rows(filter, nullable.with_validity(validity, 1)), std::array{0U, 1U});
  CHECK(count_hits(filter, nullable.with_validity({})) == 4);
  CHECK(count_hits(filter, nullable.with_selection({})) == 0);
  CHECK_RANGES_EQUAL(select_rows(filter, nullable.with_selection({}).with_selection(selection)),
                     std::array{1U});
}

TEST_CASE("the string_view of a null row is not read") {
  GuardPageBuffer memory;
  const char* const unreadable = memory.get_tail<char>(0).data();
  const std::vector<std::string_view> keys = {"a", {unreadable, 500}, "b", {unreadable, 5}};
  const std::array<std::uint8_t, 1> validity = {0b0101};
  const Column column = Column(keys).with_validity(validity);
  CHECK(count_hits(make_filter_with_keys(column, 64), column) == 2);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("large");

TEST_CASE("a dictionary equals its decoded column at the size limit of the result table") {
  Random random(2);
  for (const std::size_t value_count : {(1U << 18) - 1, 1U << 18, (1U << 18) + 1}) {
    CAPTURE(value_count);
    const auto values = make_sequence(1000, value_count);
    std::vector<std::uint32_t> indices(2 * value_count + 5);
    std::vector<std::uint64_t> decoded;
    for (std::uint32_t& index : indices) {
      index =
          static_cast<std::uint32_t>(decoded.empty() ? value_count - 1 : random() % value_count);
      decoded.push_back(values[index]);
    }
    const Column column = Column::from_dictionary(indices, values);
    for_each_target([&] {
      CHECK(make_filter_with_keys(column, 1 << 19) == make_filter_with_keys(decoded, 1 << 19));
      const Filter filter = make_filter_with_keys(std::span(values).last(100'000), 1 << 17);
      CHECK_RANGES_EQUAL(select_rows(filter, column), select_rows(filter, decoded));
    });
  }
}

TEST_SUITE_END();

}  // namespace test
