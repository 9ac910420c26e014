// Finds the ends of lines, and removes the bytes of a line that are not content.
//
// A source has one terminator byte: LF, NUL with -z, or CR if the source has no LF.
#pragma once

#include <optional>
#include <string_view>

#include "input/input_options.hpp"

namespace cli {

// The limit for a line without its terminator, and for a table record.
inline constexpr std::size_t kMaxRecordBytes = std::size_t{1} << 20;

inline constexpr std::string_view kUtf8Bom = "\xef\xbb\xbf";

// The separators of --delimiter whitespace, and the bytes that may precede a comment.
inline constexpr std::string_view kBlanks = " \t";

// The text up to and including the last terminator.
inline std::string_view get_complete_lines(std::string_view text, char terminator) {
  return text.substr(0, text.rfind(terminator) + 1);
}

// Removes leading BOMs, which concatenated files have, and the CR of a CRLF.
std::string_view strip_line(std::string_view line, const InputOptions& options);

// Removes a comment and the blanks before it. A comment starts with `marker`, at the start of the
// line or after a blank. The result is empty if the line has only a comment.
std::optional<std::string_view> remove_comment(std::string_view line, std::optional<char> marker);

}  // namespace cli
