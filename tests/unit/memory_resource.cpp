// Where a filter's memory comes from.
#include "support.hpp"

namespace test {

TEST_SUITE_BEGIN("api");

TEST_CASE("memory comes from the resource, returns to it, and may run out") {
  TrackingResource memory;
  for (const Layout layout : kLayouts) {
    auto filter = Filter::with_bytes(64'000, {.memory = &memory, .layout = layout});
    CHECK(memory.allocated_bytes >= 64'000);
    CHECK(memory.allocated_bytes <= 64'000 + 4096);
    filter.add_batch(make_sequence(0, 500));
    const Filter original =
        make_filter_with_keys(make_sequence(0, 500), 64'000, {.layout = layout});
    CHECK(filter == original);

    memory.max_bytes = memory.allocated_bytes;
    Filter destination = Filter::with_bytes(64);
    CHECK_THROWS_AS(destination = filter, std::bad_alloc);
    CHECK(destination == Filter::with_bytes(64));
    CHECK_THROWS_AS(filter.fold_to_fpr(0.01), std::bad_alloc);
    CHECK_THROWS_AS(filter.merge(Filter::with_bytes(128'000, {.layout = layout})), std::bad_alloc);
    CHECK_THROWS_AS(filter.intersect(Filter::with_bytes(640, {.layout = layout})), std::bad_alloc);
    filter.merge(Filter::with_bytes(640, {.layout = layout}));
    CHECK(filter == original);

    memory.max_bytes = SIZE_MAX;
    filter.fold_to_fpr(0.01);
    CHECK(memory.allocated_bytes == filter.size_bytes());
    CHECK(memory.allocated_bytes <= 1280);
  }
  CHECK(memory.allocated_bytes == 0);
}

TEST_CASE_TEMPLATE("a copy that runs out of memory at any point leaks nothing", F, Filter,
                   CountingFilter) {
  const F filter = make_filter_with_keys<F>(make_sequence(0, 3000), 640);
  const std::vector<std::byte> stored = filter.serialize();
  for (std::size_t allocation_limit = 0; allocation_limit < 12; ++allocation_limit) {
    CAPTURE(allocation_limit);
    TrackingResource memory;
    memory.max_allocation_count = allocation_limit;
    try {
      const F copy = F::deserialize(stored, &memory);
      CHECK(copy == filter);
      CHECK(F(copy) == filter);
    } catch (const std::bad_alloc&) {
      CHECK(memory.allocation_count == allocation_limit);
    }
    CHECK(memory.allocated_bytes == 0);
  }
}

TEST_CASE("blocks are aligned, and large ones start on a huge page") {
  const auto get_address = [](const Filter& filter) {
    return reinterpret_cast<std::uintptr_t>(filter.blocks().data());
  };
  TrackingResource memory;
  CHECK(get_address(Filter::with_bytes(64)) % 64 == 0);
  CHECK(get_address(Filter::with_bytes(192, {.memory = &memory})) % 64 == 0);
  CHECK(get_address(Filter::with_bytes(3'000'000)) % (2 << 20) == 0);
}

TEST_SUITE_END();

}  // namespace test
