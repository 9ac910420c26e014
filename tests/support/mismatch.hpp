// Comparisons that describe what differs. They need no test framework, so the fuzzers use them too.
#pragma once

#include <algorithm>
#include <bloomline/bloomline.hpp>
#include <bloomline/detail/function_ref.hpp>
#include <cmath>
#include <cstring>
#include <format>
#include <optional>
#include <utility>

namespace test {

using namespace bloomline;  // NOLINT(google-build-using-namespace)

// Returns the Error that `body` throws, if it throws one.
inline std::optional<Error> catch_error(detail::FunctionRef<void()> body) {
  try {
    body();
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

// The describe_* functions return an empty string on success, and else the values that differ.
inline std::string describe_error_mismatch(detail::FunctionRef<void()> body, Error::Code code,
                                           std::initializer_list<std::string_view> fragments) {
  const std::optional<Error> error = catch_error(body);
  if (!error) return "no Error was thrown";
  const std::string_view message = error->what();
  if (error->code() != code) {
    return std::format("code is {}, expected {}: {}", std::to_underlying(error->code()),
                       std::to_underlying(code), message);
  }
  for (const std::string_view fragment : fragments) {
    if (!message.contains(fragment)) return std::format("'{}' is not in: {}", fragment, message);
  }
  return {};
}

template <class Actual, class Expected>
std::string describe_range_mismatch(const Actual& actual, const Expected& expected) {
  if (actual.size() != expected.size()) {
    return std::format("size is {}, expected {}", actual.size(), expected.size());
  }
  const auto [left, right] = std::ranges::mismatch(actual, expected);
  if (left == actual.end()) return {};
  return std::format("element {} is {}, expected {}", left - actual.begin(), *left, *right);
}

inline std::string describe_byte_mismatch(Bytes actual, Bytes expected) {
  const auto to_octets = [](Bytes bytes) {
    return std::span(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  };
  // Without optimization, this is many times faster than a comparison of each element.
  if (actual.size() == expected.size() &&
      (actual.empty() || std::memcmp(actual.data(), expected.data(), actual.size()) == 0)) {
    return {};
  }
  return describe_range_mismatch(to_octets(actual), to_octets(expected));
}

inline std::string describe_deviation(double actual, double expected, double tolerance) {
  if (std::abs(actual - expected) <= tolerance * expected) return {};
  return std::format("value is {}, expected {} with a relative tolerance of {}", actual, expected,
                     tolerance);
}

}  // namespace test
