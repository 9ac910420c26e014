#include "status.hpp"

#include <array>
#include <cstdio>
#include <exception>
#include <new>
#include <utility>

#include "bloomline/target.hpp"

namespace bloomline::c_api {
namespace {

// It has a fixed size, so that a failed allocation can be reported.
thread_local std::array<char, 512> last_error{};

bloomline_status to_status(Code code) {
  switch (code) {
    case Code::invalid_argument: return BLOOMLINE_INVALID_ARGUMENT;
    case Code::incompatible: return BLOOMLINE_INCOMPATIBLE;
    case Code::corrupt: return BLOOMLINE_CORRUPT;
    case Code::unsupported: return BLOOMLINE_UNSUPPORTED;
    case Code::io: return BLOOMLINE_IO;
    case Code::truncated: return BLOOMLINE_TRUNCATED;
    case Code::limit_exceeded: return BLOOMLINE_LIMIT_EXCEEDED;
  }
  std::unreachable();
}

}  // namespace

bloomline_status record_current_exception(const char* function_name) {
  // pthread_cancel unwinds with a foreign exception, and aborts the process if that is swallowed.
  if (!std::current_exception()) throw;

  const auto record = [&](bloomline_status status, const char* message) {
    static_cast<void>(
        std::snprintf(last_error.data(), last_error.size(), "%s: %s", function_name, message));
    return status;
  };
  try {
    throw;
  } catch (const Error& error) {
    return record(to_status(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return record(BLOOMLINE_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return record(BLOOMLINE_INVALID_ARGUMENT, error.what());
  } catch (...) {
    return record(BLOOMLINE_INVALID_ARGUMENT, "a callback threw an exception");
  }
}

void CallbackWriter::write_piece(Bytes piece) {
  if (!write_(context_, piece.data(), piece.size())) {
    throw_error(Code::io, "the write callback failed for {} bytes at offset {}", piece.size(),
                offset_);
  }
  offset_ += piece.size();
}

void throw_out_of_range(const char* name, std::int32_t value, std::int32_t min_value,
                        std::int32_t max_value) {
  throw_error(Code::invalid_argument, "{} is {}, but must be from {} to {}", name, value, min_value,
              max_value);
}

void throw_short_output(const char* name, std::size_t size, std::size_t min_size) {
  throw_error(Code::invalid_argument, "{} is {}, but must be at least {}", name, size, min_size);
}

extern "C" {

BLOOMLINE_API const char* bloomline_last_error() { return last_error.data(); }

// The version and the target names are whole string literals, so they end in a zero byte.
BLOOMLINE_API const char* bloomline_version() { return version().data(); }

BLOOMLINE_API bloomline_status bloomline_active_target(const char** name) {
  return store_result(__func__, name, "name", [] { return active_target().data(); });
}

BLOOMLINE_API bloomline_status bloomline_force_target(const char* name) {
  return translate_exceptions(__func__, [&] { force_target(&require_non_null(name, "name")); });
}

}  // extern "C"
}  // namespace bloomline::c_api
