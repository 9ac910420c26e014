// RuntimeFilterProbe. The differential test covers its results on every kind of column.
#include "support.hpp"

namespace test {
namespace {

RuntimeFilterProbe make_probe(std::initializer_list<Column> columns) {
  FilterBuilder builder(0.01);
  builder.add_rows(columns);
  return RuntimeFilterProbe(builder.build_runtime_filter());
}

using Rows = std::vector<std::int32_t>;

Rows select_probe_rows(RuntimeFilterProbe& probe, std::initializer_list<Column> columns) {
  Rows rows(columns.begin()->size());
  rows.resize(probe.select_rows(columns, rows));
  return rows;
}

Rows select_dictionary_rows(RuntimeFilterProbe& probe, const Column& indices) {
  Rows rows(indices.size());
  rows.resize(probe.select_by_dictionary(indices, rows));
  return rows;
}

// Gives `probe` a whole sample of its key in `columns`, each of which has one row.
void pause_probe(RuntimeFilterProbe& probe, std::vector<Column> columns) {
  Rows rows(4096, 0);
  for (Column& column : columns) column = column.with_selection(rows);
  CHECK(probe.select_rows(columns, rows) == 4096);
  REQUIRE(probe.get_statistics().is_paused);
}

}  // namespace

TEST_SUITE_BEGIN("api");

TEST_CASE("a probe takes int32_t selections and bitmaps of 64-bit words") {
  const std::vector keys = {10, 20, 30};
  RuntimeFilterProbe probe = make_probe({keys});
  const std::vector<std::int16_t> values = {30, 11, 10, 20, 20};
  const std::vector<std::uint64_t> validity = {0b01111};
  const Column column = Column(values).with_validity(validity);
  Rows rows = {4, 3, 1, 0};
  rows.resize(probe.select(column.with_selection(rows), rows));
  CHECK(rows == Rows{3, 0});
  std::array<std::uint64_t, 2> bitmap = {~std::uint64_t{0}, 77};
  CHECK(probe.check_batch(column, bitmap) == 3);
  CHECK(bitmap == std::array<std::uint64_t, 2>{0b01101, 77});
  std::array<std::uint32_t, 5> unsigned_rows{};
  CHECK(RuntimeFilterProbe(probe).select(column, std::span(unsigned_rows)) == 3);
  CHECK(RuntimeFilterProbe(probe).check_batch(column, {bitmap.data(), 1}) == 3);
  static_assert(!std::convertible_to<const Rows&, detail::RowSpan>);
  rows = {-1};
  CHECK_ERROR(probe.select(column.with_selection(rows), rows), invalid_argument, "selection");
  CHECK(probe.get_statistics().row_count == 9);
  CHECK(probe.get_statistics().selected_row_count == 5);
}

TEST_CASE("a row with a null in any column matches only a null-safe join with a null") {
  const std::vector ids = {1, 2, 3, 1};
  const std::vector<std::string> names = {"a", "b", "c", "b"};
  const std::vector<std::uint8_t> second_is_null = {0b1101};
  const Column nullable_names = Column(names).with_validity(second_is_null);
  const std::vector<std::uint32_t> build_rows = {0, 1, 2};
  const Column build_ids = Column(ids).with_selection(build_rows);

  RuntimeFilterProbe with_null = make_probe({build_ids, nullable_names.with_selection(build_rows)});
  CHECK(select_probe_rows(with_null, {ids, names}) == Rows{0, 2});
  CHECK(select_probe_rows(with_null, {ids, nullable_names}) == Rows{0, 2});
  CHECK(select_probe_rows(with_null, {ids, nullable_names.with_nulls(Nulls::pass)}) ==
        Rows{0, 1, 2});

  RuntimeFilterProbe without_null =
      make_probe({build_ids, Column(names).with_selection(build_rows)});
  CHECK(select_probe_rows(without_null, {ids, names}) == Rows{0, 1, 2});
  CHECK(select_probe_rows(without_null, {ids, nullable_names.with_nulls(Nulls::pass)}) ==
        Rows{0, 2});
  CHECK_ERROR(select_probe_rows(without_null, {ids, build_ids}), invalid_argument,
              "column 1 has 3");

  pause_probe(without_null, {ids, names});
  CHECK(select_probe_rows(without_null, {ids, nullable_names}) == Rows{0, 2, 3});
}

TEST_CASE("a probe pauses while nearly all rows pass, and samples again later") {
  const auto keys = make_sequence(0, 2048);
  const auto mostly_present = make_sequence(100, 2048);
  const auto half_present = make_sequence(1024, 2048);
  RuntimeFilterProbe probe = make_probe({keys});
  for (int batch = 0; batch < 10; ++batch) {
    CHECK(select_probe_rows(probe, {half_present}).size() == 1024);
  }
  std::size_t paused_row_count = 0;
  for (const std::size_t pause_factor : {8U, 16U, 32U, 64U, 64U}) {
    for (int batch = 0; batch < 2; ++batch) {
      CHECK(select_probe_rows(probe, {mostly_present}).size() == 1948);
    }
    std::size_t selected_count = 0;
    while (probe.get_statistics().is_paused) {
      selected_count += select_probe_rows(probe, {half_present}).size();
    }
    CHECK(selected_count == pause_factor * 4096);
    paused_row_count += selected_count;
  }
  for (int batch = 0; batch < 10; ++batch) {
    CHECK(select_probe_rows(probe, {half_present}).size() == 1024);
  }
  CHECK(probe.get_statistics().paused_row_count == paused_row_count);
}

TEST_CASE("a probe keeps the results of a dictionary after its values are gone") {
  const std::vector<std::string> keys = {"ann", "", "cy"};
  const std::vector<std::uint8_t> second_is_null = {0b1101};
  RuntimeFilterProbe probe = make_probe({Column(keys).with_validity(second_is_null)});
  const std::vector<std::uint8_t> indices = {2, 0, 1, 3};
  CHECK_ERROR(select_dictionary_rows(probe, indices), invalid_argument, "set_dictionary");
  probe.set_dictionary(
      Column(std::vector<std::string>{"cy", "ann", "bob", "ann"}).with_validity(second_is_null));
  CHECK(select_dictionary_rows(probe, indices) == Rows{1, 3});
  CHECK(select_dictionary_rows(probe, Column(indices).with_nulls(Nulls::pass)) == Rows{1, 2, 3});
  CHECK(select_dictionary_rows(probe, Column(indices).with_validity(second_is_null)) == Rows{3});
  CHECK_ERROR(select_dictionary_rows(probe, std::vector{4}), invalid_argument, "4");
  CHECK_ERROR(select_dictionary_rows(probe, keys), invalid_argument, "integers");

  pause_probe(probe, {keys});
  CHECK(select_dictionary_rows(probe, indices) == Rows{1, 3});
  probe.set_dictionary(std::vector<std::string>{"w", "x", "y", "z"});
  CHECK(select_dictionary_rows(probe, Column(indices).with_validity(second_is_null)) ==
        Rows{0, 2, 3});
}

TEST_SUITE_END();

}  // namespace test
