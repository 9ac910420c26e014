// Line terminators: finding them, counting them, and splitting text at them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "input/input_options.hpp"

namespace cli {

// The limit for a line without its terminator, and for a table record.
inline constexpr std::size_t kMaxRecordBytes = std::size_t{1} << 20;

// split_lines() reads up to this many bytes past the end of its text.
inline constexpr std::size_t kPaddingBytes = 64;

// Text lines end in LF, CR or any run of the two. With --encoding bytes, a CR is part of the line
// unless it precedes LF. With -z, only NUL ends a line.
class LineSyntax {
 public:
  explicit LineSyntax(const InputOptions& options)
      : terminator_(options.is_nul_separated ? '\0' : '\n'),
        alternate_terminator_(options.is_nul_separated || options.is_binary() ? terminator_ : '\r'),
        strips_trailing_cr_(options.is_binary() && !options.is_nul_separated) {}

  [[nodiscard]] char get_terminator() const { return terminator_; }
  [[nodiscard]] bool strips_trailing_cr() const { return strips_trailing_cr_; }
  [[nodiscard]] bool is_terminator(char byte) const {
    return byte == terminator_ || byte == alternate_terminator_;
  }

  // The text before the first terminator, without a CR that belongs to it.
  [[nodiscard]] std::string_view get_first_line(std::string_view text) const;

  // The text up to and including the last terminator.
  [[nodiscard]] std::string_view get_complete_lines(std::string_view text) const;

  // The number of terminators. CRLF counts once.
  [[nodiscard]] std::uint64_t count_lines(std::string_view text) const;

  // Returns the non-empty lines of `text`, which ends in a terminator. They are stored in
  // `storage`, which only grows.
  std::span<std::string_view> split_lines(std::string_view text,
                                          std::vector<std::string_view>& storage) const;

  // Removes the BOMs that concatenated files leave, in place, and returns the new size. A BOM
  // inside a line follows a file that had no final terminator, so it becomes one if `splits_line`.
  [[nodiscard]] std::size_t remove_boms(std::span<char> text, bool splits_line) const;

 private:
  char terminator_;
  char alternate_terminator_;
  bool strips_trailing_cr_;
};

}  // namespace cli
