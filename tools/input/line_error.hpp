#pragma once

#include <format>
#include <stdexcept>
#include <string>

namespace cli {

// A message about one line of the input. ChunkProcessor adds the source name and the line number.
struct LineError : std::runtime_error {
  explicit LineError(const std::string& message, const char* line_position = nullptr)
      : std::runtime_error(message), position(line_position) {}

  // Points into the line. Null means the line after those that were read so far.
  const char* position;
};

// Quotes and escapes input for a message, and truncates it if it is long.
inline std::string quote_excerpt(std::string_view text) {
  constexpr std::size_t kMaxBytes = 60;
  return std::format("{:?}{}", text.substr(0, kMaxBytes), text.size() > kMaxBytes ? "..." : "");
}

}  // namespace cli
