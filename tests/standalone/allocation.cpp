// The calls that promise to allocate nothing. It replaces every form of operator new.
#include <cstdlib>

#include "random_column.hpp"
#include "support.hpp"

namespace {
std::size_t allocation_count = 0;
}

// They are not inlined, or GCC reports a mismatch of new and free.
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocation_count;
  return std::malloc(size);
}
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment) {
  ++allocation_count;
  const std::size_t alignment_bytes = std::to_underlying(alignment);
  return std::aligned_alloc(alignment_bytes, (size / alignment_bytes + 1) * alignment_bytes);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t, std::align_val_t) noexcept {
  std::free(memory);
}

namespace test {
namespace {

std::size_t count_allocations(detail::FunctionRef<void()> body) {
  const std::size_t original_count = allocation_count;
  body();
  return allocation_count - original_count;
}

}  // namespace

TEST_CASE("plain and aligned allocations are both counted") {
  CHECK(count_allocations([] { operator delete(operator new(8)); }) == 1);
  CHECK(count_allocations([] {
          static_cast<void>(Filter::with_bytes(640, {.memory = std::pmr::new_delete_resource()}));
        }) == 1);
}

TEST_CASE("batch calls allocate nothing, for any column") {
  for_each_target([] {
    std::array filters = {Filter::with_bytes(6400),
                          Filter::with_bytes(6400, {.layout = Layout::register_blocked})};
    const auto counting = CountingFilter::with_bytes(6400);
    const auto scalable = ScalableFilter::for_fpr(100, 0.01);
    for (std::uint64_t seed = 0; seed < 400; ++seed) {
      Generator generator(seed);
      const Column keys = make_random_column(generator).column;
      CAPTURE(generator.description);
      std::vector<std::uint8_t> bytes(2 * keys.size() + 1);
      std::vector<std::uint32_t> rows(keys.size());
      std::vector<std::uint64_t> hashes(keys.size());
      CHECK(count_allocations([&] {
              for (Filter& filter : filters) {
                filter.add_batch(keys);
                filter.add_batch_concurrent(keys);
                filter.check_and_add_batch(keys, bytes);
                filter.check_and_add_batch_concurrent(keys, bytes);
                filter.check_batch(keys, bytes);
                filter.check_batch_bools(keys, bytes);
                filter.check_batch_concurrent(keys, bytes);
                static_cast<void>(filter.select(keys, rows));
              }
              counting.check_batch(keys, bytes);
              scalable.check_batch(keys, bytes);
              check_filters(filters, "key", bytes);
              check_filters_batch(filters, keys, bytes);
              hash_batch({keys, keys}, hashes);
            }) == 0);
    }
  });
}

TEST_CASE("views, storage into a buffer, from_arrow and the model allocate nothing") {
  const auto keys = make_sequence(0, 5000);
  const Filter filter = make_filter_with_keys(keys, 6400);
  const auto counting = make_filter_with_keys<CountingFilter>(keys, 640);
  const std::vector<std::byte> stored_counting = counting.serialize();
  std::vector<std::byte> stored(filter.serialized_size());
  std::vector<std::uint8_t> bitmap = make_bitmap(keys.size());
  ArrowProducer producer;
  const ArrowNode& node = producer.make_array("L", keys.size(), {nullptr, keys.data()});
  std::size_t hit_count = 0;
  double fpr = 1;
  CHECK(count_allocations([&] {
          filter.serialize(stored);
          hit_count += FilterView::open(stored).check_batch(node.to_column(), bitmap);
          hit_count += CountingFilterView::open(stored_counting).check_batch(keys, bitmap);
          hit_count += Filter::pass_all().check_batch(keys, bitmap);
          fpr = Filter::model_fpr(Filter::shape_for_fpr(1'000'000'000, 1e-4), 1'000'000'000);
        }) == 0);
  CHECK(hit_count == 3 * keys.size());
  CHECK(fpr <= 1e-4);
}

}  // namespace test
