// A filter knows what it was sized for.
#include "support.hpp"

namespace test {

TEST_SUITE_BEGIN("api");

TEST_CASE_TEMPLATE("the sizing target survives copies, views, storage and clear", F, Filter,
                   CountingFilter) {
  constexpr SizingTarget kTarget = {12'345, 0.003};
  F filter = F::for_fpr(kTarget.key_count, kTarget.fpr);
  const std::vector<std::byte> stored = filter.serialize();
  CHECK(F(filter).get_sizing_target() == kTarget);
  CHECK(typename F::View(filter).get_sizing_target() == kTarget);
  CHECK(F::View::open_unverified(stored).get_sizing_target() == kTarget);
  CHECK(F::deserialize(stored).get_sizing_target() == kTarget);
  CHECK(inspect(stored).sizing_target == kTarget);
  filter.clear();
  CHECK(filter.get_sizing_target() == kTarget);

  const F by_bits = F::for_bits_per_key(1000, 40);
  CHECK(by_bits.get_sizing_target() ==
        SizingTarget{1000, F::model_fpr({by_bits.size_bytes(), by_bits.k()}, 1000)});
  CHECK(F::deserialize(F::for_fpr(0, 0.5).serialize()).get_sizing_target() == SizingTarget{0, 0.5});
  for (const auto& [key_count, bits_per_key] :
       {std::pair{0U, 10.0}, {1U, 1e6}, {1'000'000U, 1e-6}}) {
    const F extreme = F::for_bits_per_key(key_count, bits_per_key);
    CHECK(F::deserialize(extreme.serialize()).get_sizing_target() == extreme.get_sizing_target());
  }

  CHECK_FALSE(F::with_bytes(640).get_sizing_target().has_value());
  CHECK_FALSE(
      F::View::over_blocks(filter.blocks(), {.k = filter.k()}).get_sizing_target().has_value());
  const F version_1 = F::deserialize(convert_to_version_1(stored));
  CHECK_FALSE(version_1.get_sizing_target().has_value());
  CHECK(version_1 == filter);
}

TEST_CASE(
    "a merge keeps the larger key count and the larger FPR, and other calls keep the target") {
  const auto large = Filter::for_fpr(50'000, 0.001, {.mergeable = true});
  const auto small = Filter::for_fpr(700, 0.02, {.mergeable = true});
  for (const auto& [first, second] : {std::pair{&large, &small}, {&small, &large}}) {
    Filter filter = *first;
    filter.merge(*second);
    CHECK(filter.get_sizing_target() == SizingTarget{50'000, 0.02});
    filter = *first;
    filter.intersect(*second);
    CHECK(filter.get_sizing_target() == first->get_sizing_target());
    filter.fold_to_fpr(0.5);
    CHECK(filter.size_bytes() == 64);
    CHECK(filter.get_sizing_target() == first->get_sizing_target());
  }
  auto counting = CountingFilter::for_fpr(1000, 0.01, {.mergeable = true});
  counting.merge(CountingFilter::for_fpr(990, 0.011, {.mergeable = true}));
  CHECK(counting.get_sizing_target() == SizingTarget{1000, 0.011});
}

TEST_CASE("is_over_capacity is false at the sized key count, and true well above it") {
  const auto keys = make_sequence(0, 400'000);
  const auto check_capacity = [&](auto filter) {
    const std::size_t key_count = filter.get_sizing_target().value().key_count;
    CHECK_FALSE(filter.is_over_capacity());
    filter.add_batch(std::span(keys).first(key_count));
    CHECK_FALSE(filter.is_over_capacity());
    filter.add_batch(std::span(keys).subspan(key_count, key_count));
    CHECK(filter.is_over_capacity());
  };
  for_each_target([&] {
    // The larger filters have more blocks than the sample.
    for (const std::size_t key_count : {2000U, 200'000U}) {
      CAPTURE(key_count);
      for (const Layout layout : kLayouts) {
        check_capacity(Filter::for_fpr(key_count, 0.01, {.layout = layout}));
      }
      check_capacity(Filter::for_fpr(key_count, 1e-5));
      check_capacity(CountingFilter::for_fpr(key_count, 0.01));
      check_capacity(ParquetFilter<std::int64_t>::for_fpr(key_count, 0.01, {.any_size = true}));
    }
  });
  CHECK_FALSE(make_filter_with_keys(keys, 640).is_over_capacity());
}

TEST_SUITE_END();

}  // namespace test
