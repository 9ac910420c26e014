// Batch calls stay within the stack size that Filter's contract states.
#include <pthread.h>

#include "random_column.hpp"
#include "support.hpp"

namespace test {
namespace {

// Runs `body` on a thread whose stack holds a pattern, and returns how much of it was overwritten.
std::size_t measure_stack_bytes(detail::FunctionRef<void()> body) {
  constexpr std::size_t kStackBytes = 256 << 10;
  static const std::vector<std::uint8_t> kPattern(kStackBytes, 0xa5);
  static GuardPageBuffer memory;
  const auto stack = memory.get_head<std::uint8_t>(kStackBytes);
  std::memcpy(stack.data(), kPattern.data(), kStackBytes);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  const auto run = [](void* function) {
    (*static_cast<detail::FunctionRef<void()>*>(function))();
    return __builtin_frame_address(0);
  };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, run, &body) == 0);
  void* stack_top = nullptr;
  pthread_join(thread, &stack_top);
  pthread_attr_destroy(&attributes);
  std::size_t unused_bytes = 0;
  while (std::memcmp(&stack[unused_bytes], kPattern.data(), 256) == 0) unused_bytes += 256;
  return static_cast<std::size_t>(static_cast<std::uint8_t*>(stack_top) - &stack[unused_bytes]);
}

}  // namespace

// Sanitizers enlarge stack frames, and they do not run this suite.
TEST_SUITE_BEGIN("large");

TEST_CASE("batch calls use at most 64 KiB of stack, for any column") {
  for_each_target([] {
    std::array filters = {Filter::with_bytes(1 << 20), Filter::with_bytes(1 << 20, {.k = 16}),
                          Filter::with_bytes(1 << 20, {.layout = Layout::register_blocked})};
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      Generator generator(seed);
      const Column keys = make_random_column(generator).column;
      CAPTURE(generator.description);
      std::vector<std::uint8_t> bytes(3 * keys.size());
      std::vector<std::uint32_t> rows(keys.size());
      std::vector<std::uint64_t> hashes(keys.size());
      CHECK(measure_stack_bytes([&] {
              for (Filter& filter : filters) {
                filter.check_and_add_batch(keys, bytes);
                filter.check_and_add_batch_concurrent(keys, bytes);
                filter.add_batch(keys);
                filter.add_batch_concurrent(keys);
                filter.check_batch_bools(keys, bytes);
                static_cast<void>(filter.select(keys, rows) + filter.select_concurrent(keys, rows));
              }
              check_filters_batch(filters, keys, bytes);
              hash_batch({keys, keys}, hashes);
            }) <= 64 * 1024);
    }
  });
}

TEST_SUITE_END();

}  // namespace test
