// Makes the library's objects safe to share between Python threads.
//
// A small call relies on the GIL alone, unless a call without the GIL is using the same object. No
// thread waits for an object while it holds the GIL, and none waits for the GIL or runs Python code
// while it holds an object. So the two kinds of lock cannot deadlock.
#pragma once

#include <mutex>
#include <optional>
#include <shared_mutex>
#include <vector>

#include "threads/gil_release.hpp"

namespace bloomline::python {

// The reader-writer lock of one object. A copy is a new lock.
struct ObjectLock {
  ObjectLock() = default;
  ObjectLock(const ObjectLock&) noexcept {}
  ObjectLock& operator=(const ObjectLock&) = delete;
  ~ObjectLock() = default;

  std::shared_mutex mutex;
  std::mutex entry_mutex;  // Held while waiting for `mutex`, so readers cannot starve a writer.
  std::size_t detached_call_count = 0;  // Calls that have released the GIL. The GIL guards it.
};

struct LockRequest {
  ObjectLock* lock;
  bool is_exclusive;
};

// Releases the GIL and holds the requested locks, for its lifetime.
class DetachedAccess {
 public:
  explicit DetachedAccess(std::vector<LockRequest> requests);
  DetachedAccess(const DetachedAccess&) = delete;
  DetachedAccess& operator=(const DetachedAccess&) = delete;
  ~DetachedAccess();

 private:
  std::vector<LockRequest> requests_;
  std::optional<GilRelease> gil_release_;
};

// A value and its lock. The `operation` of each member must not use Python.
template <class T>
struct Synchronized {
  // Returns operation(const T&).
  auto read(auto operation, bool is_large = false) const {
    return run<std::shared_lock<std::shared_mutex>>([&] { return operation(value); }, is_large);
  }

  // Returns operation(T&).
  auto write(auto operation, bool is_large = false) {
    return run<std::unique_lock<std::shared_mutex>>([&] { return operation(value); }, is_large);
  }

  // Returns whether a pass over all the memory of the value is a large call.
  [[nodiscard]] bool is_large() const {
    return kLargeByteCount <= read([](const T& object) {
             if constexpr (requires { object.size_bytes(); }) {
               return object.size_bytes();
             } else {
               return object.get_memory_bytes();
             }
           });
  }

  // Returns whether a thread that holds the GIL may use `value` directly.
  [[nodiscard]] bool is_idle() const noexcept { return lock.detached_call_count == 0; }

  T value;
  mutable ObjectLock lock{};

 private:
  template <class Guard>
  auto run(auto operation, bool is_large) const {
    Guard guard(lock.mutex, std::defer_lock);
    std::optional<DetachedAccess> access;
    // Without try_lock, small calls on two threads would keep each other detached indefinitely.
    if (is_large || !(is_idle() || guard.try_lock())) {
      constexpr bool kIsExclusive = std::same_as<Guard, std::unique_lock<std::shared_mutex>>;
      access.emplace(std::vector<LockRequest>{{&lock, kIsExclusive}});
    }
    return operation();
  }
};

// Returns operation(left.value, right.value), with exclusive access to `left` unless it is const.
// The two may be one object.
template <class Left, class Right>
auto access_both(Left& left, const Right& right, auto operation) {
  std::optional<DetachedAccess> access;
  if (left.is_large() || right.is_large() || !left.is_idle() || !right.is_idle()) {
    access.emplace(
        std::vector<LockRequest>{{&left.lock, !std::is_const_v<Left>}, {&right.lock, false}});
  }
  return operation(left.value, right.value);
}

}  // namespace bloomline::python
