// The conversion of keys by logical type, in ParquetColumnFilter, its view and its probe.
#include "parquet_column.hpp"

namespace test::parquet_column {

TEST_SUITE_BEGIN("api");

TEST_CASE("a Parquet integer column represents the integers in its range") {
  CHECK(is_stored_as(kInt32, make_key(std::int64_t{INT32_MIN}), INT32_MIN));
  CHECK(is_stored_as(kInt32, make_key(std::int8_t{-3}), -3));
  CHECK(is_unrepresentable(kInt32, make_key(std::int64_t{INT32_MIN} - 1)));
  CHECK(is_unrepresentable(kInt32, make_key(1U << 31)));
  CHECK(is_unrepresentable(kInt32, make_key(UINT64_MAX)));
  CHECK(is_stored_as(kUint32, make_key(std::int64_t{UINT32_MAX}), -1));
  CHECK(is_unrepresentable(kUint32, make_key(-1)));
  CHECK(is_unrepresentable(kUint32, make_key(std::int64_t{1} << 32)));
  CHECK(is_unrepresentable(kInt64, make_key(std::uint64_t{1} << 63)));
  CHECK(is_stored_as(kUint64, make_key(UINT64_MAX), UINT64_MAX));
  CHECK(is_unrepresentable(kUint64, make_key(std::int64_t{-1})));

  CHECK(is_stored_as(kInt64, make_key(Int128{INT64_MIN}), INT64_MIN));
  CHECK(is_unrepresentable(kInt64, make_key(Int128{INT64_MIN} - 1)));
  CHECK(is_unrepresentable(kInt64, make_key(~detail::UInt128{0})));
  CHECK(is_stored_as(kInt32, Column::from_booleans("\x02"sv, 1, 1), 1));
  CHECK(is_stored_as(kInt32, make_decimal(std::int16_t{-4200}, 2), -42));
  CHECK(is_stored_as(kInt32, make_decimal(42, -3), 42'000));
  CHECK(is_unrepresentable(kInt32, make_decimal(4201, 2)));
  CHECK(is_stored_as(kInt32, make_key(-42.0), -42));
  CHECK(is_stored_as(kUint32, make_key(-0.0F), 0));
  CHECK(is_stored_as(kUint64, make_key(0x1p63), std::uint64_t{1} << 63));
  for (const double key : {0.5, 0x1p63, 1e300, 5e-324, kNan, kInfinity}) {
    CHECK(is_unrepresentable(kInt64, make_key(key)));
  }
}

TEST_CASE("a Parquet decimal is found at any width and scale") {
  CHECK(is_stored_as(make_decimal_type(Physical::int32, 2), make_decimal(Int128{1999}, 2), 1999));
  CHECK(is_stored_as(make_decimal_type(Physical::int32, 2), make_decimal(19990, 3), 1999));
  CHECK(is_stored_as(make_decimal_type(Physical::int32, 2), make_key(-21'474'836), -2'147'483'600));
  CHECK(is_unrepresentable(make_decimal_type(Physical::int32, 2), make_key(-21'474'837)));
  CHECK(
      is_unrepresentable(make_decimal_type(Physical::int64, 18), make_key(std::int64_t{1} << 46)));
  CHECK(is_stored_as(make_decimal_type(Physical::int64, 30), make_key(0), std::int64_t{0}));

  const ParquetColumnType nine_bytes = make_fixed_decimal_type(9, 2);
  CHECK(is_stored_as(nine_bytes, make_decimal(Int128{1999}, 2), "\0\0\0\0\0\0\0\x07\xcf"sv));
  CHECK(is_stored_as(nine_bytes, make_key(-1), "\xff\xff\xff\xff\xff\xff\xff\xff\x9c"sv));
  CHECK(is_stored_as(nine_bytes, make_decimal(-(Int128{1} << 71), 2), "\x80\0\0\0\0\0\0\0\0"sv));
  CHECK(is_unrepresentable(nine_bytes, make_decimal(Int128{1} << 71, 2)));
  CHECK(is_unrepresentable(nine_bytes, make_decimal(-(Int128{1} << 71) - 1, 2)));
  CHECK(
      is_stored_as(nine_bytes, make_decimal(-19990, 3), "\xff\xff\xff\xff\xff\xff\xff\xf8\x31"sv));
  CHECK(is_stored_as(make_fixed_decimal_type(9, 0), make_key(UINT64_MAX),
                     '\0' + std::string(8, '\xff')));
  CHECK(is_unrepresentable(make_fixed_decimal_type(1, 1), make_key(13)));
  CHECK(is_unrepresentable(nine_bytes, make_decimal(1, INT32_MAX)));
  CHECK(is_unrepresentable(nine_bytes, make_decimal(1, INT32_MIN)));
  CHECK(is_stored_as(make_fixed_decimal_type(4, 0), make_key(258), "\0\0\x01\x02"sv));

  const std::array<std::uint64_t, 4> lowest = {0, 0, 0, std::uint64_t{1} << 63};
  CHECK(is_stored_as(make_fixed_decimal_type(32, 5), make_decimal(lowest, 5),
                     '\x80' + std::string(31, '\0')));
  CHECK(is_unrepresentable(make_fixed_decimal_type(32, 6), make_decimal(lowest, 5)));
}

TEST_CASE("a Parquet time is found in any unit") {
  using enum TimeUnit;
  const ParquetColumnType millis = make_timestamp_type(milliseconds);
  CHECK(is_stored_as(millis, make_time(std::int64_t{-17}, seconds), std::int64_t{-17'000}));
  CHECK(is_stored_as(millis, make_time(std::int64_t{-5'000'000}, nanoseconds), std::int64_t{-5}));
  CHECK(is_stored_as(millis, make_time(2, days), std::int64_t{172'800'000}));
  CHECK(is_unrepresentable(millis, make_time(std::int64_t{-1001}, microseconds)));
  const ParquetColumnType nanos = make_timestamp_type(nanoseconds);
  CHECK(is_stored_as(nanos, make_time(std::int64_t{9'223'372'036}, seconds),
                     std::int64_t{9'223'372'036'000'000'000}));
  CHECK(is_unrepresentable(nanos, make_time(std::int64_t{9'223'372'037}, seconds)));
  CHECK(is_unrepresentable(nanos, make_time(INT64_MIN, days)));
  CHECK(is_stored_as(kDate, make_time(std::int64_t{-86'400'000}, milliseconds), -1));
  CHECK(is_unrepresentable(kDate, make_time(3600, seconds)));
  CHECK(is_unrepresentable(kDate, make_time(std::int64_t{1} << 31, days)));
  CHECK(is_stored_as({Physical::int32, 0, Logical::time, 0, milliseconds}, make_time(60, seconds),
                     60'000));
}

TEST_CASE("a Parquet column of fixed length represents only strings of that length") {
  const ParquetColumnType fixed = {Physical::fixed_len_byte_array, 3};
  CHECK(is_stored_as(fixed, make_key("abc"sv), "abc"sv));
  CHECK(is_stored_as(fixed, Column::fixed_width("abc"sv, 3), "abc"sv));
  CHECK(is_unrepresentable(fixed, make_key("ab"sv)));
  CHECK(is_unrepresentable(fixed, Column::fixed_width("abcd"sv, 4)));
  CHECK(is_stored_as({Physical::int96}, make_key("twelve bytes"sv), "twelve bytes"sv));
  CHECK(is_unrepresentable({Physical::int96}, make_key("abc"sv)));
  CHECK(is_stored_as({Physical::byte_array}, make_key(""sv), ""sv));
}

TEST_CASE("an unsupported Parquet type always checks present") {
  CHECK(is_ambiguous({Physical::boolean}, Column::from_booleans("\x01"sv, 1)));
  CHECK(is_ambiguous({Physical::int96}, make_time(1, TimeUnit::days)));
  CHECK(is_ambiguous(make_decimal_type(Physical::byte_array, 2), make_decimal(1999, 2)));
  CHECK(is_ambiguous(make_fixed_decimal_type(33, 2), make_decimal(1999, 2)));
  CHECK(is_ambiguous({Physical::fixed_len_byte_array, 12, Logical::other}, make_key(1)));
  CHECK_FALSE(hits_uniform_filter({Physical::boolean}, make_key(1).with_validity("\0"sv), 0xff));
}

TEST_CASE("invalid Parquet types and keys of another category throw invalid_argument") {
  const auto make_probe = [](const ParquetColumnType& type) {
    return ParquetColumnProbe(type, make_key(1));
  };
  CHECK_ERROR(make_probe(kDate), invalid_argument, "numbers", "INT32 DATE takes dates or times");
  CHECK_ERROR(ParquetColumnProbe(kDate, make_time(1, static_cast<TimeUnit>(9))), invalid_argument,
              "unit is 9");
  CHECK_ERROR(make_probe({Physical::byte_array}), invalid_argument, "takes strings");
  CHECK_ERROR(ParquetColumnProbe(kFloat16, make_key("ab"sv)), invalid_argument, "takes numbers");
  CHECK_ERROR(make_probe(make_timestamp_type(TimeUnit::seconds)), invalid_argument,
              "INT64 TIMESTAMP(seconds)");
  CHECK_ERROR(make_probe({Physical::int32, 0, Logical::time, 0, TimeUnit::microseconds}),
              invalid_argument, "TIME(microseconds)");
  CHECK_ERROR(make_probe({Physical::int64, 0, Logical::date}), invalid_argument, "expected INT32");
  CHECK_ERROR(make_probe(make_decimal_type(Physical::int32, -1)), invalid_argument, "scale -1");
  CHECK_ERROR(make_probe(make_decimal_type(Physical::float32, 1)), invalid_argument, "FLOAT DEC");
  CHECK_ERROR(ParquetColumnFilter::with_bytes({Physical::fixed_len_byte_array}, 32),
              invalid_argument, "type_length");
  CHECK_ERROR(ParquetColumnFilterView::over_blocks({static_cast<Physical>(8)}, Bytes()),
              invalid_argument, "physical_type 8");
}

TEST_CASE("a Parquet TIME or TIMESTAMP without a unit throws invalid_argument") {
  const auto stored = ParquetColumnFilter::with_bytes(kInt64, 32).serialize();
  for (const Logical logical : {Logical::time, Logical::timestamp}) {
    const ParquetColumnType type = {.physical_type = Physical::int64, .logical_type = logical};
    CHECK_ERROR(ParquetColumnProbe(type, make_time(1, TimeUnit::seconds)), invalid_argument,
                "unit is not set");
    CHECK_ERROR(ParquetColumnFilter::with_bytes(type, 32), invalid_argument, "unit is not set");
    CHECK_ERROR(ParquetColumnFilterView::open(type, stored), invalid_argument, "unit is not set");
  }
  // An INT96 timestamp has no unit.
  CHECK(is_always_present({Physical::int96, 0, Logical::timestamp}, make_time(1, TimeUnit::days)));
}

TEST_CASE("Parquet filters and probes of different types are incompatible") {
  auto filter = ParquetColumnFilter::with_bytes(kInt32, 64);
  const auto other = ParquetColumnFilter::with_bytes(kUint32, 64);
  const ParquetColumnFilterView view = filter;
  CHECK_ERROR(view.check_any(ParquetColumnProbe(kInt64, make_key(1))), incompatible, "check_any",
              "INT32", "INT64");
  // Readers fill the fields that a type does not use in different ways.
  CHECK_FALSE(view.check_any(ParquetColumnProbe({Physical::int32, -1, {}, -1}, make_key(1))));
  const auto same = ParquetColumnFilter::with_bytes({Physical::int32, -1, {}, -1}, 64);
  filter.merge(same);
  CHECK(filter == same);
  CHECK(view == ParquetColumnFilterView(same));
  CHECK_FALSE(filter == other);
  CHECK_ERROR(filter.merge(other), incompatible, "merge", "INT32 unsigned");
  CHECK_ERROR(filter.intersect(other), incompatible, "intersect");
}

TEST_CASE("a rejected Parquet batch names the key and adds nothing") {
  auto keys = make_sequence(0, 3000);
  keys.back() = std::uint64_t{1} << 40;
  auto filter = ParquetColumnFilter::with_bytes(kInt32, 1024);
  const auto empty_bytes = filter.serialize();
  CHECK_ERROR(filter.add_batch(keys), invalid_argument,
              "key 1099511627776 is not representable in column type INT32");
  CHECK_ERROR(filter.add_batch(make_decimal(Int128{-15}, 1)), invalid_argument, "key -15e-1");
  CHECK_ERROR(filter.add_batch(make_key(0.5F)), invalid_argument, "key 0.5");
  CHECK_BYTES_EQUAL(filter.serialize(), empty_bytes);

  // Null rows and unused dictionary entries may hold anything.
  auto validity = make_bitmap(keys.size(), 0xff);
  set_bit(validity, keys.size() - 1, false);
  filter.add_batch(Column(keys).with_validity(validity));
  filter.add_batch(Column::from_dictionary(make_key(5), keys));
  const std::span<const Int128> no_values;
  filter.add_batch(Column::from_dictionary(make_key(5).with_validity("\0"sv), no_values));
  CHECK(count_hits(filter, keys) == keys.size() - 1);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("kernels");

TEST_CASE_TEMPLATE("converted Parquet keys keep their rows in every encoding", K, std::int64_t,
                   Int128, double) {
  constexpr std::size_t kRowCount = 1100;
  Random random(1);
  // In a DECIMAL of scale 2, a third are added, a third are not, and a third are out of range.
  std::vector<K> values(300);
  auto expected = ParquetFilter<std::int32_t>::with_bytes(1 << 13);
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    values[static_cast<std::size_t>(i)] = static_cast<K>(i < 200 ? i - 50 : i - 250 + (1LL << 32));
    if (i < 100) expected.add(static_cast<std::int32_t>(100 * (i - 50)));
  }
  std::vector<std::uint32_t> indices(kRowCount);
  std::vector<K> rows(kRowCount);
  auto validity = make_bitmap(kRowCount);
  auto expected_bitmap = make_bitmap(kRowCount);
  auto expected_nullable_bitmap = make_bitmap(kRowCount);
  for (std::size_t i = 0; i < kRowCount; ++i) {
    indices[i] = static_cast<std::uint32_t>(random() % values.size());
    rows[i] = values[indices[i]];
    set_bit(validity, i, random() % 4 != 0);
    set_bit(expected_bitmap, i, indices[i] < 100);
    set_bit(expected_nullable_bitmap, i, indices[i] < 100 || !get_bit(validity, i));
  }
  const auto run_ends = make_sequence(1, kRowCount);
  for_each_target([&] {
    const ParquetColumnType type = make_decimal_type(Physical::int32, 2);
    auto filter = ParquetColumnFilter::with_bytes(type, 1 << 13);
    filter.add_batch(std::span(values).first(100));
    CHECK_BYTES_EQUAL(filter.serialize(), expected.serialize());
    const auto check_rows = [&](const Column& column) {
      auto bitmap = make_bitmap(kRowCount);
      ParquetColumnFilterView(filter).check_batch(column, bitmap);
      return bitmap;
    };
    CHECK_BYTES_EQUAL(check_rows(Column(values).with_selection(indices)), expected_bitmap);
    for (const Column& column : {Column(rows), Column::from_dictionary(indices, values),
                                 Column::from_run_ends(run_ends, rows, kRowCount)}) {
      CHECK_BYTES_EQUAL(check_rows(column), expected_bitmap);
      CHECK_BYTES_EQUAL(check_rows(column.with_validity(validity, 0, Nulls::pass)),
                        expected_nullable_bitmap);
    }
  });
}

TEST_SUITE_END();

}  // namespace test::parquet_column
