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

TEST_CASE("select throws invalid_argument if rows aliases keys that are read out of order") {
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

TEST_CASE("with_validity keeps the null policy unless it is given one") {
  const Filter filter = Filter::for_fpr(100, 0.01);
  const std::array<std::int32_t, 2> keys = {0, 1};
  const std::array<std::uint8_t, 1> validity = {0b01};
  const Column passing = Column(keys).with_nulls(Nulls::pass);
  std::array<std::uint8_t, 1> bitmap{};
  CHECK(filter.check_batch(passing.with_validity(validity), bitmap) == 1);
  CHECK(filter.check_batch(Column(keys).with_validity(validity).with_nulls(Nulls::pass), bitmap) ==
        1);
  CHECK(filter.check_batch(Column::from_dictionary(keys, passing).with_validity(validity),
                           bitmap) == 1);
  CHECK(filter.check_batch(passing.with_validity(validity, 0, Nulls::miss), bitmap) == 0);
}

TEST_CASE("every batch call takes a built-in array") {
  long keys[3] = {1, 2, 3};  // NOLINT(misc-const-correctness): a writable array is the test.
  std::uint8_t bitmap[1] = {};
  std::uint32_t rows[3] = {};
  bool results[3] = {};
  const auto check_calls = [&](auto filter) {
    filter.add_batch(keys);
    CHECK(filter.check_batch(keys, bitmap) == 3);
    CHECK(filter.check_batch_bools(keys, results) == 3);
    CHECK(filter.select(keys, rows) == 3);
  };
  check_calls(Filter::for_fpr(10, 0.01));
  check_calls(CountingFilter::for_fpr(10, 0.01));
  check_calls(ScalableFilter::for_fpr(10, 0.01));
  check_calls(ParquetFilter<std::int64_t>::for_fpr(10, 0.01));
  CHECK(Filter::for_fpr(10, 1e-6).check_and_add_batch(keys, bitmap) == 0);
}

TEST_CASE("a range of uint8_t is the key of its bytes") {
  const std::vector<std::uint8_t> bytes = {'a', 0, 0xff};
  const std::uint64_t expected = hash(std::string_view("a\0\xff", 3));
  CHECK(hash(bytes) == expected);
  CHECK(hash(std::span<const std::uint8_t>(bytes)) == expected);
  CHECK(hash(std::array<std::uint8_t, 3>{'a', 0, 0xff}) == expected);
}

TEST_CASE("from_arrow reads only known extension types as their storage") {
  const std::array<std::byte, 16> storage{};
  for (const std::string name :
       {"arrow.uuid", "arrow.json", "arrow.opaque", "arrow.bool8", "pandas.period"}) {
    std::string metadata;
    const auto append_length = [&](std::size_t length) {
      metadata.append_range(std::bit_cast<std::array<char, 4>>(static_cast<std::int32_t>(length)));
    };
    append_length(1);
    for (const std::string& text : {std::string("ARROW:extension:name"), name}) {
      append_length(text.size());
      metadata += text;
    }
    ArrowProducer producer;
    ArrowNode& values = producer.make_array("w:16", 1, {nullptr, storage.data()});
    values.schema.metadata = metadata.data();
    const ArrowNode& encoded = ArrowProducer::attach_dictionary(
        producer.make_array("c", 1, {nullptr, storage.data()}), values);
    if (name == "arrow.uuid" || name == "arrow.json") {
      CHECK(values.to_column().size() == 1);
    } else {
      CHECK_ERROR(values.to_column(), unsupported, name);
      CHECK_ERROR(encoded.to_column(), unsupported, name, "array.dictionary");
    }
  }
}

TEST_SUITE_END();

}  // namespace test
