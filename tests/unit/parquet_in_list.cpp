// The IN list with which the Python package prunes row groups.
#include <bloomline/detail/parquet_in_list.hpp>

#include "parquet_column.hpp"

namespace test::parquet_column {
namespace {

using detail::parquet::InList;
using Candidates = InList::Candidates;

InList make_in_list(const ParquetColumnType& type, const Column& keys) {
  InList list(type);
  list.add_keys(keys.data());
  list.sort_values();
  return list;
}

template <class T>
Candidates find_between(const InList& list, T min, T max) {
  return list.find_candidates({reinterpret_cast<const char*>(&min), sizeof min},
                              {reinterpret_cast<const char*>(&max), sizeof max});
}

}  // namespace

TEST_SUITE_BEGIN("api");

TEST_CASE("an IN list orders its stored values as the column's statistics do") {
  const std::vector<std::int64_t> keys = {300, -5, 0, 300, 4'000'000'000, -70'000};
  const InList signed_list = make_in_list(kInt32, keys);
  CHECK(signed_list.size() == 4);
  CHECK(find_between(signed_list, -5, 299) == Candidates(1, 3));
  CHECK(find_between(signed_list, 7, -7) == Candidates(0, 4));
  CHECK(find_between(make_in_list(kUint32, keys), 1U, 4'100'000'000U) == Candidates(1, 3));

  const InList decimal_list = make_in_list(make_fixed_decimal_type(3, 1), keys);
  CHECK(decimal_list.find_candidates("\xff\xff\xce"sv, "\0\0\0"sv) == Candidates(1, 3));
  CHECK(decimal_list.find_candidates("\xff"sv, "\0"sv) == Candidates(0, 4));

  // It holds both zeros, and either is within a bound of the other sign.
  const InList float_list = make_in_list(kDouble, keys);
  CHECK(find_between(float_list, -6.0, -0.0) == Candidates(1, 4));
  CHECK(find_between(float_list, 0.0, 1.0) == Candidates(2, 4));
  CHECK(find_between(float_list, kNan, kNan) == Candidates(0, 6));
  CHECK(make_in_list(kDouble, make_key(kNan)).always_matches());

  const std::vector words = {"\xc3\xa9"sv, "pear"sv, ""sv, "apple"sv};
  const InList text_list = make_in_list({Physical::byte_array}, words);
  CHECK(text_list.find_candidates("a", "pe") == Candidates(1, 3));
}

TEST_CASE("the blocks that an IN list locates give the result of the whole filter") {
  Random random(1);
  std::vector<std::int64_t> keys(400);
  for (std::int64_t& key : keys) key = static_cast<std::int64_t>(random());
  const InList list = make_in_list(kInt64, keys);
  for (const std::size_t size : {32U, 96U, 8192U}) {
    auto filter = ParquetColumnFilter::with_bytes(kInt64, size, {.any_size = true});
    filter.add_batch(std::span(keys).first(size == 8192 ? 100 : 10));
    const std::vector<std::byte> stored = filter.serialize();
    std::size_t hit_count = 0;
    for (std::size_t first = 0; first < keys.size(); first += 2) {
      const Candidates candidates(first, first + 2);
      std::vector<std::byte> contents;
      for (const auto& [start, end] : list.locate_blocks(candidates, stored.size())) {
        contents.append_range(std::span(stored).subspan(start, end - start));
      }
      const bool expected = list.check_filter(candidates, stored);
      CHECK(list.check_blocks(candidates, stored.size(), contents) == expected);
      hit_count += expected;
      contents[1] ^= std::byte{2};
      CHECK(list.check_blocks(candidates, stored.size(), contents) == std::nullopt);
    }
    CHECK(hit_count >= 5);
    CHECK(hit_count < 150);
  }
  CHECK(list.locate_blocks({0, 1}, 64).empty());
}

TEST_SUITE_END();

}  // namespace test::parquet_column
