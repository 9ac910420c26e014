// Estimates of the key count and the FPR from the blocks.
#include "support.hpp"

namespace test {

TEST_SUITE_BEGIN("kernels");

TEST_CASE_TEMPLATE("estimates agree with the key count and the measured FPR", F, Filter,
                   CountingFilter) {
  for_each_target([] {
    const std::size_t key_count = std::is_same_v<F, Filter> ? 8000 : 2000;
    for (const Options& options :
         std::span(kKernelOptions).first(std::is_same_v<F, Filter> ? 5 : 4)) {
      INFO("k ", options.k, ", layout ", options.layout);
      const F filter = make_filter_with_keys<F>(make_sequence(0, key_count), 6400, options);
      CHECK_NEAR(filter.estimate_count(), key_count, 0.05);
      CHECK_NEAR(filter.estimate_fpr(), measure_fpr(filter, 60'000), 0.06);
    }
  });
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("api");

TEST_CASE("estimate_count is within 1%, after merging and folding too") {
  const auto first_keys = make_sequence(0, 200'000);
  const auto second_keys = make_sequence(100'000, 200'000);
  for (const Options& options : kKernelOptions) {
    INFO("k ", options.k, ", layout ", options.layout);
    auto filter = Filter::for_fpr(2'000'000, 0.01, options);
    CHECK(filter.estimate_count() == 0);
    CHECK(filter.estimate_fpr() == 0);
    Filter other = filter;
    filter.add_batch(first_keys);
    other.add_batch(second_keys);
    CHECK_NEAR(filter.estimate_count(), 200'000, 0.01);
    filter.merge(other);
    CHECK_NEAR(filter.estimate_count(), 300'000, 0.01);
    filter.fold_to_fpr(0.01);
    CHECK_NEAR(filter.estimate_count(), 300'000, 0.01);

    const Filter full = make_filter_with_keys(first_keys, 640, options);
    CHECK(full.estimate_fpr() == 1);
    CHECK(full.estimate_count() > 2000);
    CHECK(full.estimate_count() < first_keys.size());
  }
}

TEST_SUITE_END();

}  // namespace test
