#pragma once

#include <bloomline/options.hpp>
#include <optional>
#include <string>
#include <vector>

namespace cli {

// How the bytes of the input become records, and which part of a record is the key.
struct InputOptions {
  std::vector<std::string> paths;  // "-" is standard input.
  std::string encoding;            // An iconv name, "bytes", or empty for UTF-8.
  bool is_nul_separated = false;

  std::optional<std::string> column;  // A name or a 1-based number. Empty: each line is a key.
  std::optional<char> delimiter;      // Empty: detected.
  bool has_header = false;
  bool ignores_quotes = false;
  bool forces_lines = false;  // Read a .csv or .tsv file as a list.

  // Whether each record must be delivered before more input arrives.
  bool is_interactive = false;

  [[nodiscard]] bool is_binary() const { return encoding == "bytes"; }
};

// How the text of a key becomes a hash. A filter stores it.
struct KeyFormat {
  bloomline::KeyKind kind = bloomline::KeyKind::unspecified;
  bool ignores_case = false;
  bool trims = false;

  [[nodiscard]] bool is_numeric() const { return kind == bloomline::KeyKind::numbers; }
  [[nodiscard]] bool ignores_outer_whitespace() const { return trims || is_numeric(); }

  friend bool operator==(const KeyFormat&, const KeyFormat&) = default;
};

}  // namespace cli
