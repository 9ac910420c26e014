// Memory that detects overruns and leaks, and that fails on request.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory_resource>
#include <span>

namespace test {

// Memory between two pages that fault on any access.
class GuardPageBuffer {
 public:
  GuardPageBuffer()
      : mapping_(static_cast<std::byte*>(
            mmap(nullptr, 3 * kCapacity, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    if (mprotect(mapping_ + kCapacity, kCapacity, PROT_READ | PROT_WRITE) != 0) {
      throw std::bad_alloc();
    }
  }
  GuardPageBuffer(const GuardPageBuffer&) = delete;
  GuardPageBuffer& operator=(const GuardPageBuffer&) = delete;
  ~GuardPageBuffer() { munmap(mapping_, 3 * kCapacity); }

  // Returns `count` elements that start directly after a guard page.
  template <class T>
  std::span<T> get_head(std::size_t count) {
    return {reinterpret_cast<T*>(mapping_ + kCapacity), count};
  }

  // Returns `count` elements that end directly before a guard page.
  template <class T>
  std::span<T> get_tail(std::size_t count) {
    return {reinterpret_cast<T*>(mapping_ + 2 * kCapacity) - count, count};
  }

  template <class Range>
  auto copy_to_tail(const Range& values) {
    const auto tail = get_tail<std::ranges::range_value_t<Range>>(values.size());
    std::ranges::copy(values, tail.begin());
    return tail;
  }

 private:
  static constexpr std::size_t kCapacity = std::size_t{1} << 22;
  std::byte* mapping_;
};

// Counts its allocations, returns memory that is not zero, and throws std::bad_alloc past a limit.
class TrackingResource final : public std::pmr::memory_resource {
 public:
  std::size_t allocated_bytes = 0;
  std::size_t peak_bytes = 0;
  std::size_t allocation_count = 0;
  std::size_t max_bytes = SIZE_MAX;
  std::size_t max_allocation_count = SIZE_MAX;

 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    if (allocated_bytes + size > max_bytes || allocation_count >= max_allocation_count) {
      throw std::bad_alloc();
    }
    ++allocation_count;
    allocated_bytes += size;
    peak_bytes = std::max(peak_bytes, allocated_bytes);
    return std::memset(std::pmr::new_delete_resource()->allocate(size, alignment), 0xcd, size);
  }

  void do_deallocate(void* memory, std::size_t size, std::size_t alignment) override {
    allocated_bytes -= size;
    std::pmr::new_delete_resource()->deallocate(memory, size, alignment);
  }

  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

}  // namespace test
