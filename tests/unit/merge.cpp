// Unions and intersections.
#include "support.hpp"

namespace test {
namespace {

template <class F>
void check_large_filter_survives_merge(const F& empty_large, const F& empty_small) {
  const auto keys = make_sequence(0, 20'000);
  F filled = empty_large;
  filled.add_batch(keys);
  F large_first = filled;
  F small_first = empty_small;
  large_first.merge(empty_small);
  small_first.merge(filled);
  for (const F* merged : {&large_first, &small_first}) {
    CHECK(*merged == filled);
    CHECK(merged->estimate_fpr() <= 0.0105);
    CHECK(merged->get_sizing_target() == SizingTarget{20'000, 0.01});
  }
}

// The union answers exactly as one filter does whose keys set their bits in each copy of a block.
std::vector<std::byte> compute_union(Bytes small, Bytes large) {
  std::vector<std::byte> blocks(large.begin(), large.end());
  const std::size_t factor = large.size() / small.size();
  for (std::size_t i = 0; i < blocks.size(); ++i) blocks[i] |= small[i / 64 / factor * 64 + i % 64];
  return blocks;
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE(
    "a merge has the larger size in either order, and equal sizes give the bytes of one build") {
  for_each_target([] {
    for (const Options& options : kKernelOptions) {
      for (const std::size_t factor : {1U, 2U, 7U}) {
        INFO("k ", options.k, ", layout ", options.layout, ", factor ", factor);
        const Filter small = make_filter_with_keys(make_sequence(0, 40), 192, options);
        const Filter large = make_filter_with_keys(make_sequence(40, 40), 192 * factor, options);
        Filter merged = small;
        merged.merge(large);
        CHECK_BYTES_EQUAL(merged.blocks(), compute_union(small.blocks(), large.blocks()));
        CHECK(count_hits(merged, make_sequence(0, 80)) == 80);
        Filter reversed = large;
        reversed.merge(small);
        CHECK(reversed == merged);
        reversed.merge(reversed);
        CHECK(reversed == merged);
        if (factor == 1) CHECK(merged == make_filter_with_keys(make_sequence(0, 80), 192, options));
      }
    }
  });
}

TEST_CASE("intersect keeps the common keys, at the smaller size") {
  for_each_target([] {
    for (const Layout layout : kLayouts) {
      const Filter small = make_filter_with_keys(make_sequence(0, 2000), 6400, {.layout = layout});
      const Filter large =
          make_filter_with_keys(make_sequence(1500, 2000), 19200, {.layout = layout});
      Filter small_first = small;
      Filter large_first = large;
      small_first.intersect(large);
      large_first.intersect(small);
      CHECK(small_first == large_first);
      CHECK(small_first.size_bytes() == 6400);
      CHECK(count_hits(small_first, make_sequence(1500, 500)) == 500);
      CHECK(count_hits(small_first, make_sequence(0, 1500)) < 10);
    }
  });
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("api");

TEST_CASE("merging an empty small filter preserves the FPR") {
  for (const Layout layout : kLayouts) {
    for (const bool mergeable : {false, true}) {
      const Options options = {.mergeable = mergeable, .layout = layout};
      check_large_filter_survives_merge(Filter::for_fpr(20'000, 0.01, options),
                                        Filter::for_fpr(10, 0.01, options));
    }
  }
  using Parquet = ParquetFilter<std::int64_t>;
  check_large_filter_survives_merge(Parquet::for_fpr(20'000, 0.01), Parquet::for_fpr(10, 0.01));

  auto counting = CountingFilter::for_fpr(20'000, 0.01);
  const CountingFilter original = counting;
  CHECK_ERROR(counting.merge(CountingFilter::with_bytes(64, {.k = counting.k()})), incompatible,
              "64", std::to_string(original.size_bytes()));
  CHECK(counting == original);
}

TEST_CASE("a Parquet merge of unequal sizes keeps the keys of both") {
  auto small = ParquetFilter<std::int64_t>::with_bytes(96, {.any_size = true});
  auto large = ParquetFilter<std::int64_t>::with_bytes(96 * 5, {.any_size = true});
  small.add_batch(make_sequence(0, 20));
  large.add_batch(make_sequence(20, 20));
  const auto original_small = small;
  small.merge(large);
  large.merge(original_small);
  CHECK(small == large);
  CHECK(small.size_bytes() == 96 * 5);
  CHECK(count_hits(small, make_sequence(0, 40)) == 40);
}

TEST_CASE("filters with other settings do not combine, and nothing changes") {
  const Filter original = make_filter_with_keys(make_sequence(0, 100), 640, {.k = 4});
  Filter filter = original;
  const auto check_refused = [&](std::size_t size_bytes, const Options& options,
                                 std::string_view fragment) {
    CHECK_ERROR(filter.merge(Filter::with_bytes(size_bytes, options)), incompatible, "merge",
                fragment);
    CHECK_ERROR(filter.intersect(Filter::with_bytes(size_bytes, options)), incompatible,
                "intersect", fragment);
  };
  check_refused(640, {.seed = 9, .k = 4}, "seed");
  check_refused(320, {.k = 12}, "12");
  check_refused(640, {.layout = Layout::register_blocked}, "layout");
  check_refused(640, {.k = 4, .key_normalization = {.trim = true}}, "normalization");
  check_refused(256, {.k = 4}, "256");
  check_refused(704, {.k = 4}, "704");
  CHECK(filter == original);
}

TEST_CASE("any two mergeable filters combine") {
  for (const Layout layout : kLayouts) {
    const Options options = {.mergeable = true, .layout = layout};
    auto merged = Filter::for_fpr(123'456, layout == Layout::cache_line ? 1e-5 : 0.002, options);
    const std::array<std::uint64_t, 4> key_counts = {77'777, 5000, 1'000'000, 10};
    for (const std::uint64_t key_count : key_counts) {
      auto part = Filter::for_fpr(key_count, key_count < 6000 ? 0.1 : 0.001, options);
      part.add(key_count);
      merged.merge(part);
    }
    CHECK(count_hits(merged, key_counts) == 4);
  }
}

TEST_CASE_TEMPLATE("a merge keeps the key kind only if both agree", F, Filter, CountingFilter) {
  auto filter = F::with_bytes(64, {.key_kind = KeyKind::text});
  filter.merge(F::with_bytes(64, {.key_kind = KeyKind::text}));
  CHECK(filter.key_kind() == KeyKind::text);
  filter.merge(F::with_bytes(64, {.key_kind = KeyKind::numbers}));
  CHECK(filter.key_kind() == KeyKind::unspecified);
}

TEST_CASE("pass_all stays so through any merge, and is the identity of intersect") {
  for (const Options& options :
       {Options{.seed = 5, .k = 12}, Options{.seed = 5, .layout = Layout::register_blocked}}) {
    const Filter other = make_filter_with_keys(make_sequence(0, 10), 448, options);
    Filter pass_all_first = Filter::pass_all();
    Filter other_first = other;
    pass_all_first.merge(other);
    other_first.merge(Filter::deserialize(Filter::pass_all().serialize()));
    for (Filter* filter : {&pass_all_first, &other_first}) {
      filter->add(1);
      filter->add_batch_concurrent(make_sequence(0, 100));
      filter->fold_to_fpr(0.5);
      CHECK(filter->passes_all());
      CHECK(filter->estimate_fpr() == 1);
      CHECK(measure_fpr(*filter, 1000) == 1);
      filter->intersect(other);
      CHECK(*filter == other);
      filter->intersect(Filter::pass_all());
      CHECK(*filter == other);
    }
  }
}

TEST_CASE("clear restores the size from before a merge with pass_all") {
  for (const Layout layout : kLayouts) {
    const auto empty = Filter::for_fpr(1000, 0.01, {.seed = 3, .layout = layout});
    Filter filter = empty;
    filter.add(1);
    filter.merge(Filter::pass_all());
    filter.merge(Filter::pass_all());
    CHECK(filter.passes_all());
    Filter copy = filter;
    Filter moved = std::move(filter);
    for (Filter* cleared : {&copy, &moved}) {
      cleared->clear();
      CHECK(*cleared == empty);
      CHECK(cleared->get_sizing_target() == empty.get_sizing_target());
      cleared->add_batch(make_sequence(0, 1000));
      CHECK(cleared->estimate_fpr() < 0.015);
    }
  }
}

TEST_SUITE_END();

}  // namespace test
