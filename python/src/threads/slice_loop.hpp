// Runs a batch call slice by slice. Slices bound its working memory, divide its work among threads,
// and are the points at which Ctrl-C stops it.
#pragma once

#include <functional>

#include "keys/slice_reader.hpp"
#include "threads/gil_release.hpp"

namespace bloomline::python {

// One thread visits the slices in order. Several visit them in any order.
enum class Threads : std::uint8_t { one, all };

using SliceVisitor = detail::FunctionRef<void(const KeySlice&)>;

// Visits the slices of the current part of a batch, in this form:
//
//   while (loop.has_rows()) self.read([&](...) { loop.run(...); }, loop.is_large());
//
// The body is repeated only after a SIGINT whose handler raises nothing. The handler runs between
// the repetitions, when the object is unlocked, because it may use that object.
class SliceLoop {
 public:
  // `row_cost` is the time that a row takes, as a multiple of that of a filter's check.
  SliceLoop(const KeyBatch& batch, Threads threads, std::size_t row_cost = 1);

  // Runs the handlers of pending signals, and returns whether any rows remain.
  [[nodiscard]] bool has_rows() const;

  // Returns whether `run` must be called without the GIL.
  [[nodiscard]] bool is_large() const noexcept { return is_large_; }

  [[nodiscard]] std::size_t get_thread_count() const noexcept { return thread_count_; }
  void limit_thread_count(std::size_t count) { thread_count_ = std::min(thread_count_, count); }

  // Calls visit(slice) for the remaining slices, or after Ctrl-C for a prefix of them. If any of
  // those calls throw, it throws the exception of the first such slice.
  void run(SliceVisitor visit);

 private:
  [[nodiscard]] std::size_t take_slice() noexcept;
  [[nodiscard]] bool is_interrupted() noexcept;
  void run_on_threads(SliceVisitor visit);

  const KeyBatch& batch_;
  std::size_t max_slice_size_;
  std::size_t thread_count_ = 1;
  bool is_large_;
  std::size_t next_row_ = 0;
  PyThreadState* thread_state_ = PyThreadState_Get();
  std::chrono::steady_clock::time_point last_poll_time_;
};

// Runs a SliceLoop that needs no lock.
void for_each_slice(const KeyBatch& batch, Threads threads, SliceVisitor visit,
                    std::size_t row_cost = 1);

// Throws if the current part of `batch` has an invalid key that only a later slice would reveal. So
// an update that calls it first changes nothing for such a part.
void validate_slices(const KeyBatch& batch);

// Returns the NumPy arrays that make_array() returns for each part of `batch`, as one array.
nb::object concatenate_parts(KeyBatch& batch, detail::FunctionRef<nb::object()> make_array);

// Returns function(), a call that reads `size_bytes` and has no slices. A long one runs on another
// thread, which Ctrl-C leaves to finish. So `function` must own its data, and change no object.
nb::object call_interruptibly(std::size_t size_bytes, std::function<nb::object()> function);

}  // namespace bloomline::python
