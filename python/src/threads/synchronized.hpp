// Makes the library's objects safe to share between Python threads.
//
// A small call relies on the GIL alone, unless a call without the GIL is using the same object. No
// thread waits for an object while it holds the GIL, and none runs Python code while it holds an
// object. So the two kinds of lock cannot deadlock.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <variant>
#include <vector>

#include "interpreter.hpp"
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

// The view of T, or std::monostate if it has none.
template <class T>
struct ViewOf {
  using Type = std::monostate;
};
template <class T>
  requires requires { typename T::View; }
struct ViewOf<T> {
  using Type = T::View;
};

// A value and its lock. The `operation` of each member must not use Python.
template <class T>
struct Synchronized {
  using Value = T;
  using View = ViewOf<T>::Type;
  static constexpr bool kHasView = !std::same_as<View, std::monostate>;

  // Returns operation(get_readable()).
  auto read(auto operation, bool is_large = false) const {
    return run<std::shared_lock<std::shared_mutex>>([&] { return operation(get_readable()); },
                                                    is_large);
  }

  // Returns operation(T&).
  auto write(auto operation, bool is_large = false) {
    require_writable();
    return run<std::unique_lock<std::shared_mutex>>([&] { return operation(value); }, is_large);
  }

  // Returns a view if T has one, and else the value. It takes no lock.
  [[nodiscard]] decltype(auto) get_readable() const noexcept {
    if constexpr (kHasView) {
      return mapped_view ? View(*mapped_view) : View(value);
    } else {
      return (value);
    }
  }

  void require_writable() const {
    if (!is_read_only) return;
    raise_error(PyExc_ValueError,
                "the filter is read-only, because it was loaded with mmap=True; use copy(), or "
                "load it with mmap=False");
  }

  [[nodiscard]] std::size_t get_size_bytes() const {
    return read([](const auto& object) {
      if constexpr (requires { object.size_bytes(); }) {
        return object.size_bytes();
      } else {
        return object.get_memory_bytes();
      }
    });
  }

  // Returns whether a pass over all the memory of the value is a large call.
  [[nodiscard]] bool is_large() const { return get_size_bytes() >= kLargeByteCount; }

  // Returns whether a thread that holds the GIL may use `value` directly.
  [[nodiscard]] bool is_idle() const noexcept { return lock.detached_call_count == 0; }

  T value;
  std::optional<View> mapped_view{};             // If it is set, `value` is only a placeholder.
  std::shared_ptr<const Buffer> stored_bytes{};  // What `mapped_view` or `value` reads in place.
  bool is_read_only = false;
  // For warn_if_over_capacity: the keys that batches have added, and the count at which it next
  // tests the filter. The GIL guards them.
  std::uint64_t batch_key_count = 0;
  std::uint64_t next_capacity_test = 1;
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

// Returns operation(left, right), with `right` as `read` passes it. So is `left` if it is const,
// and else as `write` passes it. The two may be one object.
template <class Left, class Right>
auto access_both(Left& left, const Right& right, auto operation) {
  if constexpr (!std::is_const_v<Left>) left.require_writable();
  std::optional<DetachedAccess> access;
  if (left.is_large() || right.is_large() || !left.is_idle() || !right.is_idle()) {
    access.emplace(
        std::vector<LockRequest>{{&left.lock, !std::is_const_v<Left>}, {&right.lock, false}});
  }
  if constexpr (std::is_const_v<Left>) {
    return operation(left.get_readable(), right.get_readable());
  } else {
    return operation(left.value, right.get_readable());
  }
}

}  // namespace bloomline::python
