// Shrinking a filter to an FPR.
#include "support.hpp"

namespace test {

TEST_SUITE_BEGIN("api");

TEST_CASE("folding corrects a key count that was up to 100 times too large") {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    const Layout layout = round % 3 == 0 ? Layout::register_blocked : Layout::cache_line;
    const double fpr =
        std::array{0.05, 0.02, 0.01, 1e-3, 1e-4}[random() % (round % 3 == 0 ? 3 : 5)];
    const auto keys = make_sequence(0, 5000 + random() % 20'000);
    const std::uint64_t assumed_count = keys.size() * (1 + random() % 100);
    INFO(keys.size(), " keys, sized for ", assumed_count, ", fpr ", fpr, ", layout ", layout);
    auto filter = Filter::for_fpr(assumed_count, fpr, {.layout = layout});
    filter.add_batch(keys);
    const std::size_t original_size = filter.size_bytes();
    filter.fold_to_fpr(fpr);
    if (filter.size_bytes() != original_size) CHECK(filter.estimate_fpr() <= fpr);
    CHECK(10 * filter.size_bytes() <=
          22 * Filter::shape_for_fpr(keys.size(), fpr, {.layout = layout}).size_bytes);
    CHECK(filter ==
          make_filter_with_keys(keys, filter.size_bytes(), {.k = filter.k(), .layout = layout}));
  }
}

TEST_CASE("folding gives the bytes of a build at the smaller size on every target") {
  for_each_target([] {
    const auto keys = make_sequence(0, 500);
    for (const Options& options : kKernelOptions) {
      Filter filter = make_filter_with_keys(keys, 64 * 210, options);
      filter.fold_to_fpr(0.02);
      CHECK(filter.size_bytes() <= 64 * 15);
      CHECK(filter == make_filter_with_keys(keys, filter.size_bytes(), options));
    }
  });
}

TEST_CASE("an empty filter folds to one block, and an invalid FPR throws invalid_argument") {
  auto empty = Filter::for_fpr(100'000, 0.01);
  for (const double fpr : {0.0, 1.0, std::nan("")}) {
    CHECK_ERROR(empty.fold_to_fpr(fpr), invalid_argument, "fpr", "(0, 1)");
  }
  empty.fold_to_fpr(0.01);
  CHECK(empty.size_bytes() == 64);
}

TEST_SUITE_END();

}  // namespace test
