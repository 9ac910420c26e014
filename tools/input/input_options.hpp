#pragma once

#include <bloomline/options.hpp>
#include <format>
#include <optional>
#include <string>
#include <vector>

namespace cli {

// The value of --delimiter whitespace. No argument can contain this byte.
inline constexpr char kWhitespaceDelimiter = '\0';

inline std::string format_delimiter(char delimiter) {
  return delimiter == kWhitespaceDelimiter ? "whitespace" : std::format("{:?}", delimiter);
}

// What becomes of an empty line of a list, or of a record whose key field is empty.
enum class EmptyKeys : std::uint8_t {
  skip,
  null,  // It is delivered without a key: it is never added, and it checks absent.
  keep,  // Its key is the empty string.
};

// How the bytes of the input become records, and which part of a record is the key.
struct InputOptions {
  std::vector<std::string> paths;  // "-" is standard input.
  std::string encoding;            // An iconv name, "bytes", or empty for UTF-8.
  bool is_nul_separated = false;
  std::uint64_t skipped_line_count = 0;  // At the start of each source.
  std::optional<char> comment_marker;

  std::optional<std::string> column;  // A name or a 1-based number. Empty: each line is a key.
  std::optional<char> delimiter;      // Empty: detected.
  bool has_header = false;
  bool ignores_quotes = false;
  bool allows_multiline_fields = false;  // With every delimiter.
  bool forces_lines = false;             // Read a .csv or .tsv file as a list.

  // The requirements of the subcommand.
  bool is_interactive = false;    // Each record is delivered before more input arrives.
  bool prints_records = false;    // All tables must have the same columns.
  bool reads_hard_links = false;  // A repeated archive member changes the result.
  EmptyKeys empty_keys = EmptyKeys::skip;

  [[nodiscard]] bool is_binary() const { return encoding == "bytes"; }
};

// How the text of a key becomes a hash. A filter stores it.
struct KeyFormat {
  bloomline::KeyKind kind = bloomline::KeyKind::unspecified;
  bool ignores_case = false;
  bool trims = false;
  bool tags_numbers = false;  // For an exact set. See hash_number.

  [[nodiscard]] bool is_numeric() const { return kind == bloomline::KeyKind::numbers; }
  [[nodiscard]] bool ignores_outer_whitespace() const { return trims || is_numeric(); }

  friend bool operator==(const KeyFormat&, const KeyFormat&) = default;
};

}  // namespace cli
