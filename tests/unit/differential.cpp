// The differential fuzzer's check, on seeded cases. --seed and --scale give other and more cases.
#include "differential.hpp"

#include "support.hpp"

namespace test {
namespace {

void compare_random_cases(std::uint64_t seed, std::uint64_t case_count) {
  for_each_target([&] {
    Random random(seed);
    for (std::uint64_t index = 0; index < case_count * settings.scale; ++index) {
      report_mismatch(__FILE__, __LINE__, find_reference_mismatch(random()));
    }
  });
}

}  // namespace

TEST_CASE("every batch call matches the reference on random columns" *
          doctest::test_suite("kernels")) {
  compare_random_cases(settings.seed, 300);
}

TEST_CASE("every batch call matches the reference on many random columns" *
          doctest::test_suite("soak")) {
  compare_random_cases(~settings.seed, 1500);
}

}  // namespace test
