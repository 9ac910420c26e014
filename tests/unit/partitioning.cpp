// Batches that use scratch memory to visit a large filter one partition at a time.
#include "support.hpp"

namespace test {

TEST_SUITE_BEGIN("large");

TEST_CASE("scratch memory changes no byte and no result") {
  constexpr std::size_t kSizeBytes = (std::size_t{64} << 20) + 640;
  Random random(2);
  std::vector<std::uint64_t> keys = make_random_keys<std::uint64_t>(random, 2'200'003);
  // The repeats fill one partition long before the others.
  std::fill_n(keys.begin() + 1'000'000, 50'000, 5);
  const auto validity = make_random_keys<std::uint8_t>(random, keys.size() / 8 + 1);
  std::vector<std::uint32_t> selection(keys.size());
  std::ranges::iota(selection | std::views::reverse, 0U);
  std::vector<std::byte> scratch(10'000'000);
  const auto unaligned_scratch = std::span(scratch).subspan(3);

  const auto check_partitioning = [&]<class F>(F filter) {
    F expected = filter;
    std::memset(scratch.data(), 0, scratch.size());
    filter.add_batch(Column(keys).with_validity(validity), unaligned_scratch);
    expected.add_batch(Column(keys).with_validity(validity));
    CHECK(filter == expected);
    CHECK(std::ranges::any_of(scratch, [](std::byte value) { return value != std::byte{0}; }));
    for (const Column& column : {Column(keys), Column(keys).with_validity(validity, 2, Nulls::pass),
                                 Column(keys).with_selection(selection)}) {
      std::vector<std::uint8_t> bitmap = make_bitmap(keys.size(), 0xa5);
      std::vector<std::uint8_t> expected_bitmap = bitmap;
      CHECK(filter.check_batch(column, bitmap, unaligned_scratch) ==
            filter.check_batch(column, expected_bitmap));
      CHECK_BYTES_EQUAL(bitmap, expected_bitmap);
      CHECK(filter.check_batch(column, bitmap, unaligned_scratch.first(1000)) ==
            count_hits(filter, column));
    }
  };
  for_each_target([&] {
    for (const Layout layout : kLayouts) {
      check_partitioning(Filter::with_bytes(kSizeBytes, {.layout = layout}));
    }
    check_partitioning(CountingFilter::with_bytes(kSizeBytes));
  });
}

TEST_SUITE_END();

}  // namespace test
