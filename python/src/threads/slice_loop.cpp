#include "threads/slice_loop.hpp"

#include <mutex>
#include <system_error>

namespace bloomline::python {
namespace {

// The hashes of a slice stay in the L2 cache.
constexpr std::size_t kSliceRowCount = 32768;

// A call starts its own threads and joins them, so that a forked child has no pool to reinitialize.
// These limits keep the time to start them small relative to their work.
constexpr std::size_t kMinParallelRowCount = 1'000'000;
constexpr std::size_t kMinRowsPerThread = 2 * kSliceRowCount;

// A poll takes the GIL, which can take 5 ms.
constexpr std::chrono::milliseconds kPollInterval(100);
constexpr std::size_t kSlicesPerSignalCheck = 512;

constexpr std::size_t kMinInterruptibleBytes = std::size_t{16} << 20;

// Makes SIGINT pending again. An event loop has already received it through its wakeup descriptor,
// so that is unset meanwhile. Not every CPython exports the C function that sets it.
void restore_interrupt() noexcept {
  PyObject* const set_wakeup_fd = get_imports().set_wakeup_fd.ptr();
  const nb::object descriptor = nb::steal(PyObject_CallFunction(set_wakeup_fd, "i", -1));
  PyErr_SetInterrupt();
  if (descriptor.is_valid()) Py_XDECREF(PyObject_CallOneArg(set_wakeup_fd, descriptor.ptr()));
  PyErr_Clear();  // It fails only for a descriptor that was closed.
}

}  // namespace

SliceLoop::SliceLoop(const KeyBatch& batch, Threads threads, std::size_t row_cost)
    : batch_(batch),
      max_slice_size_(1 + (kSliceRowCount - 1) / row_cost),
      is_large_(batch.size() * row_cost >= kLargeKeyCount) {
  if (is_large_) last_poll_time_ = std::chrono::steady_clock::now();
  if (threads == Threads::all && batch.size() >= kMinParallelRowCount) {
    thread_count_ = nb::cast<std::size_t>(import_from("bloomline._threads", "get_thread_count")());
    limit_thread_count(batch.size() / kMinRowsPerThread);
  }
}

bool SliceLoop::has_rows() const {
  if (next_row_ == batch_.size()) return false;
  if (next_row_ != 0) check_signals();
  return true;
}

// Returns the first row of the next slice, and advances `next_row_` to its end.
std::size_t SliceLoop::take_slice() noexcept {
  return std::exchange(next_row_, batch_.find_slice_end(next_row_, max_slice_size_));
}

// Returns whether a SIGINT is pending, and leaves it pending. It runs no Python code.
bool SliceLoop::is_interrupted() noexcept {
  if (!is_large_ || std::chrono::steady_clock::now() - last_poll_time_ < kPollInterval) {
    return false;
  }
  restore_thread(thread_state_);
  const bool is_pending = PyOS_InterruptOccurred() != 0;
  if (is_pending) restore_interrupt();
  PyEval_SaveThread();
  last_poll_time_ = std::chrono::steady_clock::now();
  return is_pending;
}

void SliceLoop::run(SliceVisitor visit) {
  if (thread_count_ > 1) {
    run_on_threads(visit);
    return;
  }
  SliceReader reader(batch_, 0);
  do {
    const std::size_t first_row = take_slice();
    visit(reader.read_slice(first_row, next_row_));
  } while (next_row_ < batch_.size() && !is_interrupted());
}

// The threads take slices in order, and finish each. So the visited slices are always a prefix.
void SliceLoop::run_on_threads(SliceVisitor visit) {
  std::mutex mutex;
  bool is_stopped = false;
  std::exception_ptr exception;
  std::size_t exception_row = SIZE_MAX;
  const auto visit_slices = [&](std::size_t thread_index) noexcept {
    SliceReader reader(batch_, thread_index);
    std::unique_lock lock(mutex);
    while (!is_stopped && next_row_ < batch_.size()) {
      const std::size_t first_row = take_slice();
      const std::size_t end_row = next_row_;
      lock.unlock();
      try {
        visit(reader.read_slice(first_row, end_row));
        const bool should_stop = thread_index == 0 && is_interrupted();
        lock.lock();
        is_stopped |= should_stop;
      } catch (...) {
        lock.lock();
        is_stopped = true;
        if (first_row < exception_row) exception = std::current_exception();
        exception_row = std::min(exception_row, first_row);
      }
    }
  };
  {
    std::vector<std::jthread> workers;
    try {
      for (std::size_t i = 1; i < thread_count_; ++i) workers.emplace_back(visit_slices, i);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      // The process has reached its limit of threads. Those that started take all the slices.
    }
    visit_slices(0);
  }
  if (exception) std::rethrow_exception(exception);
}

void for_each_slice(const KeyBatch& batch, Threads threads, SliceVisitor visit,
                    std::size_t row_cost) {
  for (SliceLoop loop(batch, threads, row_cost); loop.has_rows();) {
    const GilRelease gil_release(loop.is_large());
    loop.run(visit);
  }
}

void validate_slices(const KeyBatch& batch) {
  if (batch.size() == 0 || batch.find_slice_end(0, kSliceRowCount) == batch.size()) return;
  const char* const call = batch.get_context().call;
  for (const KeyColumn& column : batch.get_columns()) {
    if (column.numpy == nullptr) {
      if (!may_be_invalid(column.chunks.front().values)) continue;
      // As a batch of its own, the column is neither normalized nor hashed.
      for_each_slice(KeyBatch(column, call), Threads::all,
                     [&](const KeySlice& slice) { validate_column(slice.keys, call); });
    } else if (column.get_category() == KeyCategory::text) {
      const std::size_t step = kSlicesPerSignalCheck * column.numpy->get_max_slice_size();
      for (std::size_t row = 0; row < column.row_count; row += step) {
        check_signals();
        const GilRelease gil_release;
        column.numpy->validate_text(row, std::min(step, column.row_count - row), call);
      }
    }
  }
}

nb::object concatenate_parts(KeyBatch& batch, detail::FunctionRef<nb::object()> make_array) {
  nb::object first_array = make_array();
  if (!batch.read_next_part()) return first_array;
  nb::list arrays;
  arrays.append(first_array);
  do {
    arrays.append(make_array());
  } while (batch.read_next_part());
  return import_from("numpy", "concatenate")(arrays);
}

nb::object call_interruptibly(std::size_t size_bytes, std::function<nb::object()> function) {
  if (size_bytes < kMinInterruptibleBytes) return function();
  return import_from("bloomline._threads",
                     "call_interruptibly")(nb::cpp_function(std::move(function)));
}

}  // namespace bloomline::python
