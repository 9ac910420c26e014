// Assertions that print their values when they fail.
#pragma once

#include <doctest/doctest.h>

#include <ostream>

#include "mismatch.hpp"

namespace test {

inline void report_mismatch(const char* file, int line, const std::string& mismatch) {
  if (mismatch.empty()) {
    CHECK(mismatch.empty());  // Counts the assertion.
  } else {
    ADD_FAIL_CHECK_AT(file, line, mismatch);
  }
}

inline doctest::String describe_filter(const auto& filter) {
  return std::format("{{size_bytes {}, estimate_count {}}}", filter.size_bytes(),
                     filter.estimate_count())
      .c_str();
}

}  // namespace test

// `expression` throws an Error with Error::Code::`code`, whose message has each further argument.
#define CHECK_ERROR(expression, code, ...)                                                     \
  test::report_mismatch(                                                                       \
      __FILE__, __LINE__,                                                                      \
      test::describe_error_mismatch([&] { (void)(expression); }, bloomline::Error::Code::code, \
                                    {__VA_ARGS__}))

// Two ranges of numbers or strings are equal.
#define CHECK_RANGES_EQUAL(...) \
  test::report_mismatch(__FILE__, __LINE__, test::describe_range_mismatch(__VA_ARGS__))

// Two ranges that convert to Bytes are equal.
#define CHECK_BYTES_EQUAL(...) \
  test::report_mismatch(__FILE__, __LINE__, test::describe_byte_mismatch(__VA_ARGS__))

// `actual` differs from `expected` by at most `tolerance` times `expected`.
#define CHECK_NEAR(actual, expected, tolerance)                               \
  test::report_mismatch(__FILE__, __LINE__,                                   \
                        test::describe_deviation(static_cast<double>(actual), \
                                                 static_cast<double>(expected), tolerance))

// doctest finds these by specialization, and prints them for a failed comparison.
// NOLINTBEGIN(readability-identifier-naming)
template <>
struct doctest::StringMaker<bloomline::Shape> {
  static String convert(const bloomline::Shape& shape) {
    return std::format("{{size_bytes {}, k {}, layout {}}}", shape.size_bytes, shape.k,
                       std::to_underlying(shape.layout))
        .c_str();
  }
};

template <>
struct doctest::StringMaker<bloomline::SizingTarget> {
  static String convert(const bloomline::SizingTarget& target) {
    return std::format("{{key_count {}, fpr {}}}", target.key_count, target.fpr).c_str();
  }
};

template <class T>
struct doctest::StringMaker<std::optional<T>> {
  static String convert(const std::optional<T>& value) {
    return value ? toString(*value) : "nullopt";
  }
};

template <class F>
  requires requires(const F& filter) { filter.estimate_fpr(); }
struct doctest::StringMaker<F> {
  static String convert(const F& filter) { return test::describe_filter(filter); }
};
// NOLINTEND(readability-identifier-naming)
