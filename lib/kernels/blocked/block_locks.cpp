#include "kernels/blocked/block_locks.hpp"

#include <chrono>
#include <thread>

#include "base/system.hpp"

namespace bloomline::detail {

// It is all zeros, so it takes no memory until a writer uses it.
std::array<BlockLock, BlockLock::kLockCount> BlockLock::table;
constinit std::atomic<bool> BlockLock::has_fork_handler = false;

// Threads that race here install a handler each, which is harmless. A once flag could itself be
// locked at a fork.
void BlockLock::install_fork_handler() noexcept {
  const bool is_installed = register_fork_child_handler([] {
    for (BlockLock& block_lock : table) {
      // A store to every lock would copy every page of the table.
      if (std::atomic_ref(block_lock.is_locked_).load(std::memory_order_relaxed)) {
        block_lock.unlock();
      }
    }
  });
  if (is_installed) has_fork_handler.store(true, std::memory_order_release);
}

// A holder that outlasts the spin was descheduled. A sleep lets it run whatever its priority, which
// a yield does not.
void BlockLock::wait_until_unlocked() noexcept {
  constexpr std::uint64_t kSpinCount = 4000;
  for (std::uint64_t i = 0; std::atomic_ref(is_locked_).load(std::memory_order_relaxed); ++i) {
    if (i >= kSpinCount) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

}  // namespace bloomline::detail
