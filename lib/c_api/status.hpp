// Checks pointer arguments, and translates exceptions to statuses.
//
// The C functions are defined inside this namespace, as `extern "C"`. Each definition repeats
// BLOOMLINE_API, because GCC does not take the visibility from a declaration in another scope.
#pragma once

#include <cstdint>
#include <span>

#include "base/errors.hpp"
#include "bloomline/bytes.hpp"
#include "bloomline/c/status.h"

namespace bloomline::c_api {

using detail::Code;
using detail::throw_error;

// Returns the status of the exception in flight, and sets the last error. It rethrows the unwinding
// of a cancelled thread, so no caller may be noexcept.
bloomline_status record_current_exception(const char* function_name);

template <class Body>
bloomline_status translate_exceptions(const char* function_name, const Body& body) {
  try {
    body();
    return BLOOMLINE_OK;
  } catch (...) {
    return record_current_exception(function_name);
  }
}

[[noreturn]] void throw_out_of_range(const char* name, std::int32_t value, std::int32_t min_value,
                                     std::int32_t max_value);
[[noreturn]] void throw_short_output(const char* name, std::size_t size, std::size_t min_size);

template <class T>
T& require_non_null(T* pointer, const char* name) {
  if (pointer == nullptr) throw_error(Code::invalid_argument, "{} is null", name);
  return *pointer;
}

// It forms no reference to an element, because arrays may have any alignment.
template <class T>
std::span<T> require_span(T* data, std::size_t size, const char* name) {
  if (data == nullptr && size != 0) throw_error(Code::invalid_argument, "{} is null", name);
  return {data, size};
}

inline Bytes require_bytes(const void* data, std::size_t size, const char* name) {
  return require_span(static_cast<const std::byte*>(data), size, name);
}

inline std::span<std::byte> require_buffer(void* data, std::size_t size, const char* name) {
  return require_span(static_cast<std::byte*>(data), size, name);
}

inline std::int32_t require_in_range(std::int32_t value, std::int32_t min_value,
                                     std::int32_t max_value, const char* name) {
  if (value < min_value || value > max_value) throw_out_of_range(name, value, min_value, max_value);
  return value;
}

// Passes a stored form to the caller's `write`, and throws `io` if that fails.
class CallbackWriter {
 public:
  using Callback = bool (*)(void* context, const void* data, std::size_t size);

  CallbackWriter(Callback write, void* context)
      : write_(&require_non_null(write, "write")), context_(context) {}

  void write_piece(Bytes piece);

 private:
  Callback write_;
  void* context_;
  std::size_t offset_ = 0;
};

// Sets `*out` to compute(). It checks `out` first, so that a null one changes nothing.
template <class T, class Compute>
bloomline_status store_result(const char* function_name, T* out, const char* out_name,
                              const Compute& compute) {
  return translate_exceptions(function_name, [&] {
    T& result = require_non_null(out, out_name);
    result = compute();
  });
}

// Sets `*out` to compute(), unless `out` is null.
template <class T, class Compute>
bloomline_status store_optional_result(const char* function_name, T* out, const Compute& compute) {
  return translate_exceptions(function_name, [&] {
    const T result = compute();
    if (out != nullptr) *out = result;
  });
}

}  // namespace bloomline::c_api
