// Throws bloomline::Error with a formatted message.
#pragma once

#include <format>
#include <string_view>

#include "bloomline/error.hpp"

namespace bloomline::detail {

using Code = Error::Code;

[[noreturn]] void throw_formatted(Code code, std::string_view format, std::format_args values);

// Out of line and by value, so that a check costs its caller one branch.
template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void throw_error(Code code,
                                                        std::format_string<Values...> format,
                                                        Values... values) {
  throw_formatted(code, format.get(), std::make_format_args(values...));
}

}  // namespace bloomline::detail
