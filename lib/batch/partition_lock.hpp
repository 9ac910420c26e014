// The lock of one range of blocks. It is a three-state futex mutex: a waiter spins briefly, and
// then sleeps, so that a descheduled holder costs the others no CPU time.
#pragma once

#include <atomic>
#include <cstdint>

#include "kernels/pipeline/tuning.hpp"

namespace bloomline::detail {

// It is a Lockable over a byte of a FilterStorage.
class PartitionLock {
 public:
  explicit PartitionLock(std::atomic<std::uint8_t>& state) : state_(state) {}

  bool try_lock() noexcept {
    std::uint8_t expected = kUnlocked;
    return state_.compare_exchange_strong(expected, kLocked, std::memory_order_acquire,
                                          std::memory_order_relaxed);
  }

  void lock() noexcept {
    for (int i = 0; i < kLockSpinCount; ++i) {
      if (state_.load(std::memory_order_relaxed) == kUnlocked && try_lock()) return;
    }
    while (state_.exchange(kContended, std::memory_order_acquire) != kUnlocked) {
      state_.wait(kContended, std::memory_order_relaxed);
    }
  }

  void unlock() noexcept {
    if (state_.exchange(kUnlocked, std::memory_order_release) == kContended) state_.notify_all();
  }

 private:
  static constexpr std::uint8_t kUnlocked = 0;
  static constexpr std::uint8_t kLocked = 1;
  static constexpr std::uint8_t kContended = 2;  // Locked, and a waiter may be asleep.

  std::atomic<std::uint8_t>& state_;
};

}  // namespace bloomline::detail
