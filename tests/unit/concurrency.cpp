// The calls that end in _concurrent.
#include <sys/wait.h>
#include <unistd.h>

#include <latch>
#include <thread>

#include "support.hpp"

namespace test {
namespace {

constexpr std::size_t kThreadCount = 4;

// Calls `body(filter)` with an empty filter of each layout, in cache and out of it.
void for_each_shared_filter(detail::FunctionRef<void(Filter&)> body) {
  for_each_target([&] {
    for (const Layout layout : kLayouts) {
      for (const std::size_t size_bytes : {std::size_t{64} * 5000, std::size_t{3} << 20}) {
        INFO("layout ", layout, ", ", size_bytes, " bytes");
        auto filter = Filter::with_bytes(size_bytes, {.layout = layout});
        body(filter);
      }
    }
  });
}

// Calls `body(thread_index)` on threads that start together, and joins them.
void run_threads(std::size_t thread_count, detail::FunctionRef<void(std::size_t)> body) {
  std::latch start(static_cast<std::ptrdiff_t>(thread_count));
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (std::size_t index = 0; index < thread_count; ++index) {
    threads.emplace_back([&, index] {
      start.arrive_and_wait();
      body(index);
    });
  }
}

// Thread 0 uses single keys and short batches.
std::size_t choose_batch_size(Random& random, std::size_t thread_index,
                              std::size_t remaining_count) {
  return std::min<std::size_t>(remaining_count, 1 + random() % (thread_index == 0 ? 3 : 3000));
}

void check_serial_bytes(const Filter& filter, std::size_t key_count) {
  CHECK_BYTES_EQUAL(filter.blocks(),
                    make_filter_with_keys(make_sequence(0, key_count), filter.size_bytes(),
                                          {.k = filter.k(), .layout = filter.get_layout()})
                        .blocks());
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("on one thread, the concurrent calls give the same bytes and results") {
  for_each_target([] {
    for (const Options& options : kKernelOptions) {
      auto filter = Filter::with_bytes(6400, options);
      filter.add_batch_concurrent(make_sequence(0, 2100));
      CHECK(filter.check_concurrent(0));
      filter.add_batch_concurrent(make_sequence(2100, 99));
      filter.add_concurrent(2199);
      check_serial_bytes(filter, 2200);
      const auto keys = make_sequence(2000, 600);
      CHECK(std::ranges::count_if(keys, [&](std::uint64_t key) {
              return filter.check_concurrent(key) != filter.check(key);
            }) == 0);
    }
  });
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("threads");

TEST_CASE("writers build the serial bytes, and readers see every finished add") {
  constexpr std::size_t kKeysPerWriter = 30'000;
  for (const std::size_t reader_count : {0U, 1U}) {
    for_each_shared_filter([&](Filter& filter) {
      std::array<std::atomic<std::size_t>, kThreadCount> added_counts{};
      std::size_t false_negative_count = 0;
      const auto write = [&](std::size_t writer) {
        Random random(writer);
        for (std::size_t added_count = 0; added_count < kKeysPerWriter;) {
          const std::size_t batch_size =
              choose_batch_size(random, writer, kKeysPerWriter - added_count);
          const std::uint64_t first_key = writer * kKeysPerWriter + added_count;
          batch_size == 1 ? filter.add_concurrent(first_key)
                          : filter.add_batch_concurrent(make_sequence(first_key, batch_size));
          added_counts[writer] = added_count += batch_size;
        }
      };
      const auto read = [&] {
        std::array<std::uint8_t, 5> bitmap{};
        std::array<std::uint32_t, 40> rows{};
        for (std::size_t round = 0; round < 200 || added_counts[0] < kKeysPerWriter; ++round) {
          const std::size_t writer = round % kThreadCount;
          const std::size_t added_count = added_counts[writer];
          if (added_count < rows.size()) continue;
          const auto keys =
              make_sequence(writer * kKeysPerWriter + added_count - rows.size(), rows.size());
          false_negative_count += 1 + 2 * keys.size() - filter.check_concurrent(keys.back()) -
                                  filter.check_batch_concurrent(keys, bitmap) -
                                  filter.select_concurrent(keys, rows);
        }
      };
      run_threads(kThreadCount + reader_count,
                  [&](std::size_t index) { index < kThreadCount ? write(index) : read(); });
      CHECK(false_negative_count == 0);
      check_serial_bytes(filter, kThreadCount * kKeysPerWriter);
    });
  }
}

TEST_CASE("a key that several threads check and add is new to at most one") {
  constexpr std::size_t kKeyCount = 30'000;
  for_each_shared_filter([](Filter& filter) {
    std::vector<std::atomic<int>> new_counts(kKeyCount);
    // The threads take their next keys from one cursor, so that they keep racing for the same ones.
    std::atomic<std::size_t> cursor = 0;
    run_threads(kThreadCount, [&](std::size_t index) {
      Random random(index);
      for (std::size_t first_key = 0; first_key < kKeyCount; first_key = cursor) {
        const auto keys =
            make_sequence(first_key, choose_batch_size(random, index, kKeyCount - first_key));
        std::vector<std::uint8_t> bitmap = make_bitmap(keys.size());
        if (keys.size() == 1) {
          bitmap[0] = filter.check_and_add_concurrent(first_key);
        } else {
          filter.check_and_add_batch_concurrent(keys, bitmap);
        }
        for (std::size_t row = 0; row < keys.size(); ++row) {
          new_counts[keys[row]] += !get_bit(bitmap, row);
        }
        cursor.compare_exchange_strong(first_key, keys.back() + 1);
      }
    });
    CHECK(std::ranges::count_if(new_counts, [](const auto& count) { return count > 1; }) == 0);
    // Only a false positive is new to no thread.
    CHECK(std::ranges::count_if(new_counts, [](const auto& count) { return count == 0; }) < 20);
    check_serial_bytes(filter, kKeyCount);
  });
}

TEST_CASE("writers that contend for one block lose no bit") {
  for_each_target([] {
    for (const Layout layout : kLayouts) {
      std::vector<Filter> filters(300, Filter::with_bytes(64, {.layout = layout}));
      run_threads(kThreadCount, [&](std::size_t index) {
        const auto keys = make_sequence(8 * index, 8);
        for (Filter& filter : filters) filter.add_batch_concurrent(keys);
      });
      for (const Filter& filter : filters) check_serial_bytes(filter, 8 * kThreadCount);
    }
  });
}

TEST_SUITE_END();

// Sanitizers do not run this suite, and ThreadSanitizer does not support its fork.
TEST_SUITE_BEGIN("large");

TEST_CASE("a child process inherits no lock from the writer of another filter") {
  auto parent_filter = Filter::with_bytes(1 << 16);
  // Its blocks use every lock, and the keys reach nearly all of them.
  auto child_filter = Filter::with_bytes(16 << 20);
  const auto keys = make_sequence(0, 1 << 20);
  const std::jthread writer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) parent_filter.add_batch_concurrent(keys);
  });
  for (int i = 0; i < 20; ++i) {
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
      alarm(60);  // It ends a deadlock.
      child_filter.add_batch_concurrent(keys);
      _exit(0);
    }
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child);
    REQUIRE(status == 0);
  }
}

TEST_SUITE_END();

}  // namespace test
