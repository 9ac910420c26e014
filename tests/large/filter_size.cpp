// Filters whose offsets do not fit 32 bits.
#include "support.hpp"

namespace test {

TEST_CASE("a filter past 4 GiB fills evenly") {
  constexpr std::size_t kPartBytes = std::size_t{1} << 29;
  const auto keys = make_sequence(0, 9'000'000);
  for (const Layout layout : kLayouts) {
    CAPTURE(layout);
    const Filter filter = make_filter_with_keys(keys, 9 * kPartBytes + 64, {.layout = layout});
    const Options options = {.k = filter.k(), .layout = layout};
    for_each_target([&] {
      const auto view = FilterView::over_blocks(filter.blocks(), options);
      const auto sample = std::span(keys).first(200'000);
      CHECK(count_hits(view, sample) == sample.size());
      CHECK(std::ranges::all_of(sample, [&](std::uint64_t key) { return view.check(key); }));
    });
    CHECK(count_hits(filter, keys) == keys.size());
    CHECK_NEAR(filter.estimate_count(), keys.size(), 0.001);
    for (std::size_t part = 0; part < 9; ++part) {
      const auto view =
          FilterView::over_blocks(filter.blocks().subspan(part * kPartBytes, kPartBytes), options);
      CHECK_NEAR(view.estimate_count(), 1e6, 0.01);
    }
  }
}

}  // namespace test
