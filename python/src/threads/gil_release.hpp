// When and how a call lets other Python threads run.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>

namespace bloomline::python {

// A shorter call keeps the GIL: it takes microseconds, and getting the GIL back can take 5 ms.
inline constexpr std::size_t kLargeKeyCount = 8192;
inline constexpr std::size_t kLargeByteCount = std::size_t{256} << 10;

// Takes the GIL, which the thread of `thread_state` released.
inline void restore_thread(PyThreadState* thread_state) noexcept {
  try {
    PyEval_RestoreThread(thread_state);
  } catch (...) {
    // At shutdown, Python before 3.14 ends a daemon thread by unwinding it, which would abort the
    // process here. Block until the process exits, as later versions do.
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

// Releases the GIL for its lifetime, if `is_enabled`.
class GilRelease {
 public:
  explicit GilRelease(bool is_enabled = true) noexcept
      : thread_state_(is_enabled ? PyEval_SaveThread() : nullptr) {}
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;

  ~GilRelease() {
    if (thread_state_ != nullptr) restore_thread(thread_state_);
  }

 private:
  PyThreadState* thread_state_;
};

}  // namespace bloomline::python
