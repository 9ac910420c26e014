// The exception that the library throws.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "bloomline/detail/cpp_standard.hpp"
#include "bloomline/detail/export.h"

namespace bloomline {

/// Thrown for invalid arguments, short output spans and invalid stored bytes. `what()` names the
/// cause. A call that throws `Error` or `std::bad_alloc` has changed no filter, unless its contract
/// says otherwise.
class BLOOMLINE_EXCEPTION_API Error : public std::runtime_error {
 public:
  /// The category of an error, for callers that must act on it without parsing the message.
  enum class Code : std::uint8_t {
    invalid_argument,  ///< An argument is out of range, or an output span is too short.
    incompatible,      ///< Two filters cannot be combined, or key normalizations differ.
    corrupt,           ///< Stored bytes are incomplete or corrupt, or are not a filter.
    unsupported,       ///< An unknown version, kind, hash or type, or an unsupported target.
    io,                ///< The caller's stream failed.
    truncated,         ///< A prefix ends inside the header. Retry with more bytes.
    limit_exceeded,    ///< A `ScalableFilter` cannot grow within its byte limit.
  };

  /// Makes an error of category `code` whose `what()` is `message`.
  Error(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  /// Returns the category.
  [[nodiscard]] Code code() const noexcept { return code_; }

 private:
  Code code_;
};

}  // namespace bloomline
