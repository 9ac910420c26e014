// What the binding uses of Python: imported objects, buffers, result arrays and errors.
#pragma once

#include <nanobind/nanobind.h>

#include <span>
#include <string>

#include "bloomline/bytes.hpp"

namespace bloomline::python {

namespace nb = nanobind;

// Objects that calls need often. They are imported once and never released.
struct Imports {
  nb::handle ndarray, empty, bool_dtype, uint32_dtype, uint64_dtype, numpy_integer, timedelta64;
  nb::handle convert_key, scaled_integer_type, time_count_type;
  nb::handle prepare_batch, separate_columns_type, numpy_values_type, arrow_values_type,
      hashes_type;
  nb::handle corrupt_error, incompatible_error;
  nb::handle check_name, general_add_name, set_wakeup_fd;
};
const Imports& get_imports() noexcept;
void initialize_imports();

// Returns `name` from the package's Python module `module_name`.
nb::object import_from(const char* module_name, const char* name);

// Raises `type`, with the arguments formatted into `message` as by str.format.
template <class... Arguments>
[[noreturn]] void raise_error(PyObject* type, const char* message, const Arguments&... arguments) {
  PyErr_SetObject(type, nb::str(message).format(arguments...).ptr());
  throw nb::python_error();
}

// Takes ownership of the result of a C API call, and throws the pending error if it is null.
inline nb::object steal_or_throw(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

// Runs the handlers of pending signals, and throws what they raise.
inline void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

// The number of Python objects that a loop reads between two calls of check_signals.
inline constexpr std::size_t kSignalCheckInterval = 16384;

// A loop over Python objects calls this with the index of each, so that Ctrl-C interrupts it.
inline void check_signals_periodically(std::size_t index) {
  if (index % kSignalCheckInterval == kSignalCheckInterval - 1) [[unlikely]] {
    check_signals();
  }
}

// An export through the buffer protocol. It keeps the memory alive and unmoved.
class Buffer {
 public:
  Buffer(nb::handle exporter, int flags) {
    if (PyObject_GetBuffer(exporter.ptr(), &view_, flags) != 0) throw nb::python_error();
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&view_); }

  const Py_buffer* operator->() const noexcept { return &view_; }
  [[nodiscard]] Bytes get_bytes() const { return {view_.buf, static_cast<std::size_t>(view_.len)}; }

 private:
  Py_buffer view_;  // The exporter sets every field.
};

// A new, uninitialized NumPy array, whose `dtype` must correspond to T.
template <class T>
struct ResultArray {
  ResultArray(std::size_t size, nb::handle dtype)
      : array(get_imports().empty(size, dtype)),
        elements(static_cast<T*>(Buffer(array, PyBUF_WRITABLE)->buf), size) {}

  nb::object array;
  std::span<T> elements;
};

}  // namespace bloomline::python
