// CountingFilter's counts are exact.
#include "support.hpp"

namespace test {
namespace {

// Returns keys whose frequencies follow Zipf's law with an exponent of 1.
std::vector<std::uint64_t> make_zipf_stream(Random& random, std::size_t length, double key_limit) {
  std::vector<std::uint64_t> keys(length);
  for (std::uint64_t& key : keys) {
    key = static_cast<std::uint64_t>(
        std::pow(key_limit, static_cast<double>(random() >> 11) * 0x1p-53));
  }
  return keys;
}

// Compares the blocks, and the overflow entries of the stored form.
void check_exact_counts(const CountingFilter& filter, const std::vector<std::uint64_t>& keys) {
  reference::CountingFilter expected = make_reference(filter);
  for (const std::uint64_t key : keys) expected.add(key);
  CHECK_BYTES_EQUAL(filter.blocks(), expected.get_blocks());
  std::vector<std::uint64_t> expected_entries;
  for (const auto& [index, count] : expected.get_counts()) {
    if (count >= 15) expected_entries.insert(expected_entries.end(), {index, count});
  }
  const std::vector<std::byte> stored = filter.serialize();
  CHECK_BYTES_EQUAL(std::span(stored).subspan(kHeaderBytes + filter.size_bytes()),
                    std::as_bytes(std::span(expected_entries)));
  CHECK(filter.serialized_size() == stored.size());
  CHECK(filter.stuck_counters() == 0);
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("a key that was added n times is removed exactly n times") {
  for_each_target([] {
    for (const int k : kSupportedK) {
      auto filter = CountingFilter::with_bytes(640, {.k = k});
      const CountingFilter empty = filter;
      CHECK_FALSE(filter.remove(7));
      CHECK(filter.remove_batch(make_sequence(0, 100)) == 0);
      for (const std::size_t count : {1U, 14U, 15U, 16U, 17U, 40U, 1100U}) {
        INFO("k ", k, ", count ", count);
        const std::vector<std::uint64_t> repeats(count, 7);
        filter.add_batch(repeats);
        check_exact_counts(filter, repeats);
        std::size_t removed_count = 0;
        while (removed_count <= count && filter.remove(7)) ++removed_count;
        CHECK(removed_count == count);
        CHECK(filter == empty);

        for (const std::uint64_t key : repeats) filter.add(key);
        CHECK(filter.remove_batch(std::vector(count + 20, 7)) == count);
        CHECK(filter == empty);
      }
    }
  });
}

TEST_CASE(
    "after matched adds and removes of a Zipf stream, the filter equals one of the remaining "
    "keys") {
  for_each_target([] {
    Random random(1);
    for (const int k : kSupportedK) {
      const auto kept = make_zipf_stream(random, 1500, 1e4);
      auto removed = make_zipf_stream(random, 6000, 1e4);
      auto filter = make_filter_with_keys<CountingFilter>(removed, 6400, {.k = k});
      filter.add_batch(kept);
      std::ranges::shuffle(removed, random);
      CHECK(filter.remove_batch(removed) == removed.size());
      check_exact_counts(filter, kept);
      CHECK(filter == make_filter_with_keys<CountingFilter>(kept, 6400, {.k = k}));
    }
  });
}

TEST_CASE("a merge adds the counts, from a filter, a stored view or the filter itself") {
  for_each_target([] {
    Random random(2);
    for (const int k : kSupportedK) {
      // Some counters reach 15 in neither part, some in one, and some in both.
      const auto first_keys = make_zipf_stream(random, 300, 1e5);
      const auto second_keys = make_zipf_stream(random, 300, 1e5);
      const auto first = make_filter_with_keys<CountingFilter>(first_keys, 192, {.k = k});
      const auto second = make_filter_with_keys<CountingFilter>(second_keys, 192, {.k = k});
      std::vector<std::uint64_t> all_keys = first_keys;
      all_keys.append_range(second_keys);
      CountingFilter merged = first;
      merged.merge(second);
      check_exact_counts(merged, all_keys);

      const std::vector<std::byte> stored = first.serialize();
      CountingFilter reversed = second;
      reversed.merge(CountingFilterView::open(stored));
      CHECK(reversed == merged);

      merged.merge(merged);
      CHECK(merged.remove_batch(all_keys) == all_keys.size());
      CHECK(merged.remove_batch(second_keys) == second_keys.size());
      CHECK(merged == first);
    }
  });
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("api");

TEST_CASE("a sliding window of keys with 5 copies each keeps its FPR, and ends empty") {
  constexpr std::size_t kWindow = 2000;
  auto filter = CountingFilter::for_fpr(kWindow, 0.01);
  const CountingFilter empty = filter;
  for (std::size_t first = 0; first < 101 * kWindow; first += 500) {
    const auto entering = make_sequence(first, first < 100 * kWindow ? 500 : 0);
    const auto leaving = make_sequence(first - kWindow, first >= kWindow ? 500 : 0);
    for (int copy = 0; copy < 5; ++copy) {
      filter.add_batch(entering);
      filter.remove_batch(leaving);
    }
    if (first == 99 * kWindow) CHECK_NEAR(measure_fpr(filter, 200'000), 0.01, 0.25);
  }
  CHECK(filter == empty);
  CHECK(filter.estimate_fpr() == 0);
}

TEST_CASE("counts above 15 survive copies, views and storage") {
  const std::vector<std::uint64_t> repeats(100, 7);
  auto filter = make_filter_with_keys<CountingFilter>(repeats, 640);
  const std::vector<std::byte> stored = filter.serialize();
  const auto view = CountingFilterView::open(stored);
  CHECK(view == CountingFilterView(filter));
  CHECK_BYTES_EQUAL(view.serialize(), stored);
  CHECK(inspect(stored).serialized_size == stored.size());
  for (CountingFilter copy :
       {filter, CountingFilter(view), CountingFilter(CountingFilterView(filter)),
        CountingFilter(CountingFilterView::open_unverified(stored)),
        CountingFilter::deserialize(stored)}) {
    CHECK(copy == filter);
    CHECK(copy.remove(7));
    CHECK(copy != filter);
    CHECK(copy.remove_batch(repeats) == 99);
  }
  const CountingFilterView earlier_view = filter;
  filter.add_batch(make_sequence(0, 3000));
  CHECK(CountingFilter(earlier_view) == filter);
}

TEST_CASE(
    "the overflow table is allocated on demand from the memory resource, and clear frees it") {
  TrackingResource memory;
  auto filter = CountingFilter::with_bytes(640, {.memory = &memory});
  const std::size_t block_bytes = memory.allocated_bytes;
  filter.add_batch(std::vector(14, 7));
  CHECK(filter.get_overflow_bytes() == 0);
  filter.add_batch(make_sequence(0, 5000));
  CHECK(filter.get_overflow_bytes() > 0);
  CHECK(memory.allocated_bytes == block_bytes + filter.get_overflow_bytes());
  filter.clear();
  CHECK(filter.get_overflow_bytes() == 0);
  CHECK(memory.allocated_bytes == block_bytes);
  CHECK(filter == CountingFilter::with_bytes(640));
}

TEST_CASE("without memory for the overflow table, counters saturate and no key is lost") {
  for_each_target([] {
    Random random(3);
    const auto kept = make_zipf_stream(random, 2000, 1e4);
    const auto removed = make_zipf_stream(random, 8000, 1e4);
    for (std::size_t allocation_limit = 1; allocation_limit <= 4; ++allocation_limit) {
      CAPTURE(allocation_limit);
      TrackingResource memory;
      memory.max_allocation_count = allocation_limit;
      auto filter = make_filter_with_keys<CountingFilter>(removed, 1280, {.memory = &memory});
      const std::uint64_t stuck_count = filter.stuck_counters();
      if (allocation_limit == 1) CHECK(stuck_count > 0);
      // A stuck counter has lost its count, so it must stay stuck when memory is available again.
      memory.max_allocation_count = SIZE_MAX;
      filter.add_batch(kept);
      CHECK(filter.remove_batch(removed) == removed.size());
      CHECK(filter.stuck_counters() == stuck_count);
      CHECK(CountingFilter::deserialize(filter.serialize()) == filter);
      CHECK(filter.remove_batch(kept) == kept.size());
    }
  });
}

TEST_CASE("a merge without memory either throws and changes nothing, or loses no key") {
  const auto keys = make_sequence(0, 1500);
  const auto part = make_filter_with_keys<CountingFilter>(keys, 640);
  TrackingResource memory;
  CountingFilter filter(part, &memory);
  memory.max_bytes = memory.allocated_bytes;
  try {
    filter.merge(part);
    CHECK(filter.remove_batch(keys) == keys.size());
  } catch (const std::bad_alloc&) {
    CHECK(filter == part);
  }
  CHECK(filter.remove_batch(keys) == keys.size());
}

TEST_CASE("counters at 15 saturate without their counts, also after a merge") {
  const std::vector repeats(40, 7);
  const auto exact = make_filter_with_keys<CountingFilter>(repeats, 640);
  for (CountingFilter filter :
       {CountingFilter::deserialize(convert_to_version_1(exact.serialize())),
        CountingFilter(CountingFilterView::over_blocks(exact.blocks(), {.k = 8}))}) {
    CHECK(filter != exact);
    CountingFilter merged = exact;
    merged.merge(filter);
    filter.merge(exact);
    filter.add(7);
    for (CountingFilter* stuck : {&filter, &merged}) {
      CHECK(stuck->stuck_counters() == 8);
      CHECK(stuck->remove_batch(std::vector(200, 7)) == 200);
      CHECK(stuck->check(7));
      CHECK(CountingFilter::deserialize(stuck->serialize()).stuck_counters() == 8);
    }
  }
}

TEST_CASE("a count that reaches 2^32 - 1 saturates") {
  auto filter = make_filter_with_keys<CountingFilter>(std::vector(16, 7), 64);
  for (int doubling = 0; doubling < 27; ++doubling) filter.merge(filter);
  CHECK(filter.stuck_counters() == 0);
  std::vector<std::byte> stored = filter.serialize();
  CHECK(read_field<std::uint64_t>(stored, 128 + 8) == std::uint64_t{1} << 31);
  filter.merge(filter);
  CHECK(filter.stuck_counters() == 8);

  filter =
      CountingFilter::deserialize(replace_field<std::uint64_t>(stored, 128 + 8, UINT32_MAX - 1));
  CHECK(filter.stuck_counters() == 0);
  filter.add_batch(std::vector(3, 7));
  CHECK(filter.remove_batch(std::vector(20, 7)) == 20);
  CHECK(filter.stuck_counters() == 1);
}

// Growing the copy's table from the source's order of entries would take quadratic time.
TEST_CASE("a copy allocates its overflow table once, within the documented bound") {
  TrackingResource memory;
  auto filter = CountingFilter::for_fpr(1000, 0.01, {.memory = &memory});
  for (int repeat = 0; repeat < 16; ++repeat) filter.add_batch(make_sequence(0, 1000));
  const std::size_t block_count = filter.size_bytes() / kBlockBytes;
  CHECK(filter.get_overflow_bytes() > 8 * filter.size_bytes());
  CHECK(filter.get_overflow_bytes() <= 650 * block_count + 200);
  memory.allocation_count = 0;
  CHECK(CountingFilter(filter).get_overflow_bytes() == filter.get_overflow_bytes());
  // The blocks, the table and its slots, and the counts of each block.
  CHECK(memory.allocation_count <= 3 + block_count);
}

TEST_SUITE_END();

}  // namespace test
