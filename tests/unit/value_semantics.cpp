// Filters copy, move and compare as values.
#include "support.hpp"

namespace test {

TEST_SUITE_BEGIN("api");

// NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
TEST_CASE_TEMPLATE("filters copy, move and compare", F, Filter, CountingFilter,
                   ParquetFilter<std::int64_t>) {
  static_assert(std::is_nothrow_move_constructible_v<F> && std::is_nothrow_move_assignable_v<F>);
  static_assert(sizeof(F) <= 256);
  F original = F::for_fpr(1000, 0.001);
  const F empty = original;
  original.add(1);
  CHECK(original != empty);
  F copy = original;
  CHECK(copy == original);
  copy.clear();
  CHECK(copy == empty);
  CHECK(original.check(1));
  copy = std::move(original);
  CHECK(copy.check(1));
  CHECK_FALSE(copy.check(2));
  CHECK(original.check(2));
  original = copy;
  CHECK(original == copy);
  const F& alias = original;
  original = alias;
  CHECK(original == copy);
  CHECK(F(typename F::View(original)) == original);
}

TEST_CASE_TEMPLATE("a filter that was moved from supports every call", F, Filter, CountingFilter) {
  for_each_target([] {
    F filter = F::for_fpr(1000, 0.01);
    const F destination = std::move(filter);
    const auto keys = make_sequence(0, 100);
    filter.add_batch(keys);
    CHECK(filter.passes_all());
    CHECK(F(filter).passes_all());
    CHECK(F::deserialize(filter.serialize()).passes_all());
    if constexpr (std::same_as<F, CountingFilter>) filter.remove_batch(make_sequence(0, 5000));
    CHECK(measure_fpr(filter, 1000) == 1);
    filter.clear();
    filter.add_batch(keys);
    CHECK(count_hits(filter, keys) == keys.size());
    CHECK(destination.estimate_count() == 0);
  });
}
// NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move)

TEST_CASE("equality compares every setting but the sizing target and the memory resource") {
  const auto filter = Filter::with_bytes(640, {.k = 4});
  for (const Options& options :
       {Options{.seed = 1, .k = 4}, Options{.k = 8}, Options{.k = 4, .key_kind = KeyKind::text},
        Options{.k = 4, .key_normalization = {.ignore_case = true}},
        Options{.k = 4, .key_normalization = {.trim = true}},
        Options{.k = 4, .layout = Layout::register_blocked}}) {
    CHECK(Filter::with_bytes(640, options) != filter);
  }
  CHECK(Filter::with_bytes(704, {.k = 4}) != filter);
  TrackingResource memory;
  CHECK(Filter::for_bits_per_key(512, 10, {.k = 4, .memory = &memory}) == filter);
}

TEST_SUITE_END();

}  // namespace test
