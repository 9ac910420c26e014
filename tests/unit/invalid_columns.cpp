// Invalid offsets, views, indices and run ends throw before anything changes.
#include "support.hpp"

namespace test {
namespace {

constexpr std::size_t kInvalidColumnRows = 3000;  // More than one chunk.

// Every batch call rejects `column`, with `fragment` in its message.
void check_column_is_refused(const Column& column, std::string_view fragment) {
  CAPTURE(fragment);
  std::vector<std::uint8_t> bytes(column.size());
  std::vector<std::uint32_t> rows(column.size());
  std::vector<std::uint64_t> hashes(column.size());
  CHECK_ERROR(hash_batch({column}, hashes), invalid_argument, fragment);
  for (const Layout layout : kLayouts) {
    std::array filters = {Filter::with_bytes(4096, {.layout = layout})};
    Filter& filter = filters[0];
    CHECK_ERROR(filter.add_batch(column), invalid_argument, fragment);
    CHECK_ERROR(filter.add_batch_concurrent(column), invalid_argument, fragment);
    CHECK_ERROR(filter.check_and_add_batch(column, bytes), invalid_argument, fragment);
    CHECK_ERROR(filter.check_and_add_batch_concurrent(column, bytes), invalid_argument, fragment);
    CHECK_ERROR(filter.check_batch(column, bytes), invalid_argument, fragment);
    CHECK_ERROR(filter.check_batch_bools(column, bytes), invalid_argument, fragment);
    CHECK_ERROR(filter.select(column, rows), invalid_argument, fragment);
    CHECK_ERROR(filter.select_concurrent(column, rows), invalid_argument, fragment);
    CHECK_ERROR(check_filters_batch(filters, column, bytes), invalid_argument, fragment);
    CHECK(filter.estimate_fpr() == 0);
  }

  // This filter has no zero counter, so any removal would change it.
  const auto original = make_filter_with_keys<CountingFilter>(make_sequence(0, 150), 64);
  CountingFilter counting = original;
  CHECK_ERROR(counting.add_batch(column), invalid_argument, fragment);
  CHECK(counting == original);
  CHECK_ERROR(counting.remove_batch(column), invalid_argument, fragment);
  CHECK(counting == original);

  auto scalable = ScalableFilter::for_fpr(64, 0.01);
  CHECK_ERROR(scalable.add_batch(column), invalid_argument, fragment);
  CHECK(scalable.estimate_count() == 0);
  FilterBuilder builder(0.01);
  CHECK_ERROR(builder.add_batch(column), invalid_argument, fragment);
  CHECK(builder.estimate_count() == 0);
  CHECK_FALSE(builder.passes_all());
}

template <class T>
std::vector<T> make_ascending(T first, std::size_t count) {
  std::vector<T> values(count);
  std::ranges::iota(values, first);
  return values;
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE_TEMPLATE("offsets that decrease or exceed the bytes throw invalid_argument", Offset,
                   std::int32_t, std::int64_t) {
  for_each_target([] {
    const std::string bytes(kInvalidColumnRows, 'x');
    auto offsets = make_ascending<Offset>(0, kInvalidColumnRows + 1);
    check_column_is_refused(Column::strings(offsets, Bytes(bytes.data(), 2999)), "2999");
    offsets[2500] = -1;
    check_column_is_refused(Column::strings(offsets, bytes), "2499");
    std::vector<std::uint32_t> selection(kInvalidColumnRows, 1);
    selection.back() = 2500;
    check_column_is_refused(Column::strings(offsets, bytes).with_selection(selection), "2500");
    const std::array indices = {0, 1, 2500};
    check_column_is_refused(Column::from_dictionary(indices, Column::strings(offsets, bytes)), "2");
    const auto run_ends = make_ascending(1, kInvalidColumnRows);
    check_column_is_refused(
        Column::from_run_ends(run_ends, Column::strings(offsets, bytes), kInvalidColumnRows),
        "2499");
  });
}

TEST_CASE("a selection past the last row throws invalid_argument") {
  for_each_target([] {
    const auto keys = make_ascending(1, 2500);
    std::vector<std::uint32_t> selection(kInvalidColumnRows, 1);
    for (const std::uint32_t row : {2500U, 0x80000000U, 0xffffffffU}) {
      selection.back() = row;
      for (const Column& column : {Column(keys), Column::from_run_ends(keys, keys, 2500)}) {
        check_column_is_refused(column.with_selection(selection), std::to_string(row));
      }
    }
  });
}

TEST_CASE("an Arrow view outside its data buffers throws invalid_argument") {
  for_each_target([] {
    const std::string bytes(100, 'x');
    const std::array<Bytes, 1> buffers = {bytes};
    const std::string_view text = std::string_view(bytes).substr(0, 20);
    std::vector views(kInvalidColumnRows, make_arrow_view(text, 0, 80));
    CHECK(make_filter_with_keys(Column::from_arrow_views(views, buffers), 64).check(text));
    for (const StringView& view :
         {make_arrow_view(text, 1, 0), make_arrow_view(text, 0xffffffff, 0),
          make_arrow_view(text, 0, 81), make_arrow_view(text, 0, 0xfffffff0),
          StringView{.size = 0xffffffff}}) {
      views[2777] = view;
      check_column_is_refused(Column::from_arrow_views(views, buffers), "2777");
    }
  });
}

TEST_CASE("a slice or pointer view of bytes at a null pointer throws invalid_argument") {
  std::vector slices(kInvalidColumnRows, ByteSlice{"abc", 3});
  slices[2777] = {nullptr, 5};
  check_column_is_refused(Column::from_slices(slices), "2777");
  std::vector views(kInvalidColumnRows, make_pointer_view("abc"));
  views[2777] = {.size = 13};
  check_column_is_refused(Column::from_pointer_views(views), "2777");
}

TEST_CASE_TEMPLATE("a dictionary index outside the values throws invalid_argument", Index,
                   std::int8_t, std::uint16_t, std::int32_t, std::int64_t) {
  for_each_target([] {
    // With 200 values, the int8_t -128 would be in range if it were read as unsigned.
    const auto values = make_sequence(0, std::same_as<Index, std::int8_t> ? 200 : 100);
    std::vector<Index> invalid_indices = {static_cast<Index>(-1)};
    invalid_indices.push_back(static_cast<Index>(-128));
    if constexpr (sizeof(Index) > 1) invalid_indices.push_back(100);
    if constexpr (sizeof(Index) == 8) invalid_indices.push_back(Index{1} << 32);
    for (const Index invalid_index : invalid_indices) {
      for (const std::size_t row_count : {std::size_t{3}, kInvalidColumnRows}) {
        std::vector<Index> indices(row_count, 99);
        indices.back() = invalid_index;
        check_column_is_refused(Column::from_dictionary(indices, values),
                                std::to_string(invalid_index));
      }
    }
  });
}

TEST_CASE("run ends that do not ascend or do not cover the rows throw invalid_argument") {
  for_each_target([] {
    const auto values = make_sequence(0, kInvalidColumnRows);
    const auto check_refused = [&](const std::vector<int>& run_ends, std::size_t row_count,
                                   std::size_t first_row) {
      // The factory takes constant time, so it may detect only some of these.
      std::optional<Column> column;
      if (catch_error(
              [&] { column = Column::from_run_ends(run_ends, values, row_count, first_row); })) {
        return;
      }
      check_column_is_refused(column.value(), "run");
    };
    auto run_ends = make_ascending(1, kInvalidColumnRows);
    check_refused(run_ends, kInvalidColumnRows + 1, 0);
    check_refused(run_ends, kInvalidColumnRows, 1);
    check_refused(run_ends, 10, SIZE_MAX - 5);
    for (const int invalid_end : {2000, -1}) {
      run_ends[2777] = invalid_end;
      check_refused(run_ends, kInvalidColumnRows, 0);
    }
  });
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("api");

TEST_CASE("the factories throw invalid_argument with the invalid value") {
  const std::array<std::uint8_t, 2> bytes{};
  const std::array<std::uint32_t, 16> integers{};
  const std::array<double, 16> doubles{};
  CHECK_ERROR(Column(integers).with_validity(bytes, 1), invalid_argument, "with_validity", "2",
              "3");
  CHECK_ERROR(Column(integers).with_validity(bytes, SIZE_MAX - 3), invalid_argument,
              "with_validity");
  CHECK_ERROR(Column::fixed_width(bytes, 3), invalid_argument, "fixed_width", "2", "3");
  CHECK_ERROR(Column::fixed_width(bytes, 0), invalid_argument, "width", "0");
  CHECK_ERROR(Column::from_booleans(bytes, 16, 1), invalid_argument, "from_booleans", "2", "3");
  CHECK_ERROR(Column::from_decimals(bytes, 1, 0), invalid_argument, "from_decimals", "width", "1");
  CHECK_ERROR(Column::from_decimals(bytes, 4, 0), invalid_argument, "from_decimals", "2", "4");

  const Column dictionary = Column::from_dictionary(integers, doubles);
  const Column selected = Column(integers).with_selection(integers);
  CHECK_ERROR(Column::from_dictionary(doubles, doubles), invalid_argument, "from_dictionary",
              "indices");
  CHECK_ERROR(Column::from_dictionary(dictionary, doubles), invalid_argument, "from_dictionary",
              "indices");
  CHECK_ERROR(Column::from_dictionary(integers, dictionary), invalid_argument, "from_dictionary",
              "values");
  CHECK_ERROR(Column::from_dictionary(integers, selected), invalid_argument, "from_dictionary",
              "values");
  CHECK_ERROR(Column::from_run_ends(doubles, doubles, 0), invalid_argument, "from_run_ends",
              "run_ends");
  CHECK_ERROR(Column::from_run_ends(selected, doubles, 0), invalid_argument, "from_run_ends",
              "run_ends");
  CHECK_ERROR(Column::from_run_ends(integers, dictionary, 0), invalid_argument, "from_run_ends",
              "values");
  CHECK_ERROR(Column::from_run_ends(integers, std::span(doubles).first(15), 0), invalid_argument,
              "16", "15");
}

TEST_SUITE_END();

}  // namespace test
