// Errors are exceptions. main() prints the message and exits with status 2.
#pragma once

#include <cerrno>
#include <cstdio>
#include <format>
#include <stdexcept>
#include <string>
#include <system_error>
#include <tuple>

namespace cli {

template <class... Values>
[[noreturn]] void throw_error(std::format_string<Values...> format, Values&&... values) {
  throw std::runtime_error(std::format(format, std::forward<Values>(values)...));
}

// Throws "`name`: <description of errno>" unless the system call succeeded.
inline void require_success(bool succeeded, const std::string& name) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), name);
}

// Prints a line on standard error. Unlike std::println, it does not throw if the write fails.
inline void print_message(const char* message) noexcept {
  std::ignore =
      std::fprintf(stderr, "bloomline: %s\n", message);  // NOLINT(modernize-use-std-print)
}

template <class... Values>
void print_warning(std::format_string<Values...> format, Values&&... values) {
  print_message(std::format(format, std::forward<Values>(values)...).c_str());
}

}  // namespace cli
