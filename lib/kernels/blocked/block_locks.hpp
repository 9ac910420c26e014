// The locks of concurrent writers: one table for the process, indexed by the address of a block.
//
// A writer prefetches a lock long before it takes it. That works only if other writers rarely take
// the lock's cache line meanwhile, which requires thousands of lines: too many for each filter to
// own. A writer holds one lock at a time, so blocks that share a lock cannot deadlock.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "bloomline/options.hpp"

namespace bloomline::detail {

// A spin lock. It is held for a few instructions, so unlock() is a store that wakes no waiter.
class BlockLock {
 public:
  // A writer calls this before it takes a lock. Otherwise a child process could inherit a lock that
  // is held for another filter, by a thread that the child lacks.
  static void prepare_for_fork() noexcept {
    if (!has_fork_handler.load(std::memory_order_acquire)) [[unlikely]] {
      install_fork_handler();
    }
  }

  static BlockLock& find_for_block(const std::byte* block) noexcept {
    return table[reinterpret_cast<std::uintptr_t>(block) / kBlockBytes % kLockCount];
  }

  void lock() noexcept {
    while (std::atomic_ref(is_locked_).exchange(true, std::memory_order_acquire)) [[unlikely]] {
      wait_until_unlocked();
    }
  }

  void unlock() noexcept { std::atomic_ref(is_locked_).store(false, std::memory_order_release); }

 private:
  static constexpr std::size_t kLockCount = std::size_t{1} << 18;

  static void install_fork_handler() noexcept;
  [[gnu::cold]] void wait_until_unlocked() noexcept;

  static std::array<BlockLock, kLockCount> table;
  static std::atomic<bool> has_fork_handler;

  // Not a std::atomic, whose constructor Clang cannot run at compile time for a table of this size.
  bool is_locked_;
};

}  // namespace bloomline::detail
