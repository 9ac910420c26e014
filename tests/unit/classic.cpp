// The textbook filter.
#include "support.hpp"

namespace test {

TEST_SUITE_BEGIN("api");

TEST_CASE("ClassicFilter follows the textbook formulas") {
  CHECK(ClassicFilter::best_k(10'000, 1000) == 7);
  CHECK_NEAR(ClassicFilter::model_fpr(10'000, 7, 1000), 0.008194, 1e-3);
  auto filter = ClassicFilter::for_fpr(50'000, 0.01);
  CHECK_NEAR(filter.size_bits(), 9.59 * 50'000, 0.002);
  const auto count_present = [&](std::uint64_t first_key, std::uint64_t key_count) {
    std::uint64_t hit_count = 0;
    for (std::uint64_t i = 0; i < key_count; ++i) hit_count += filter.check(first_key + i);
    return hit_count;
  };
  for (std::uint64_t key = 0; key < 50'000; ++key) filter.add(key);
  CHECK(count_present(0, 50'000) == 50'000);
  CHECK_NEAR(count_present(50'000, 1'000'000), 10'000, 0.05);

  const ClassicFilter destination = std::move(filter);
  CHECK(destination.check(0));
  CHECK(count_present(50'000, 100) == 100);
}

TEST_CASE("ClassicFilter throws invalid_argument for an invalid size or k") {
  CHECK_ERROR(ClassicFilter(0, 1), invalid_argument, "bit_count", "0");
  CHECK_ERROR(ClassicFilter(8, 65), invalid_argument, "64", "65");
}

TEST_SUITE_END();

}  // namespace test
