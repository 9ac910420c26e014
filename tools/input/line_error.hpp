#pragma once

#include <cstdint>
#include <format>
#include <stdexcept>
#include <string>

namespace cli {

// An error in the line after those that were read so far. The pipeline adds the location.
struct LineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline std::string format_location(std::string_view source_name, std::uint64_t line_number) {
  return std::format("{}: line {}", source_name, line_number);
}

// Quotes and escapes input for a message, and truncates it if it is long.
inline std::string quote_excerpt(std::string_view text) {
  constexpr std::size_t kMaxBytes = 60;
  return std::format("{:?}{}", text.substr(0, kMaxBytes), text.size() > kMaxBytes ? "..." : "");
}

}  // namespace cli
