#pragma once

#include <csv.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "input/input_options.hpp"

namespace cli {

struct CsvDialect {
  char delimiter = ',';
  char terminator = '\n';
  bool skips_spaces = false;  // Spaces around a field are dropped, so a quote may follow them.
};

struct CsvRecord {
  enum class Status : std::uint8_t {
    complete,
    unterminated,  // The text ends inside a quoted field.
    malformed,     // Text follows the closing quote of a field.
    bare_cr,       // A CR outside quotes does not end the line.
  };

  Status status;
  std::string_view text;   // Without a BOM and the line end.
  std::size_t byte_count;  // With them. For an invalid record, that of its first line.
};

// Parses one record at a time: with libcsv, or by splitting the line if quotes are ordinary bytes.
class CsvParser {
 public:
  // `options` must outlive the parser.
  CsvParser(const CsvDialect& dialect, const InputOptions& options);
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser();

  // Parses the first record of `text`, which ends in the terminator. An empty line and a comment
  // line have no fields. An invalid record has the fields before the error.
  CsvRecord parse_record(std::string_view text);

  // The unquoted fields of the last record.
  [[nodiscard]] std::size_t get_field_count() const { return field_offsets_.size() - 1; }
  [[nodiscard]] std::string_view get_field(std::size_t index) const {
    return std::string_view(field_bytes_)
        .substr(field_offsets_[index], field_offsets_[index + 1] - field_offsets_[index]);
  }
  [[nodiscard]] std::vector<std::string> copy_trimmed_fields() const;

  [[nodiscard]] bool are_fields_empty() const { return field_bytes_.empty(); }

  // Whether all fields from `first_index` on are empty or whitespace.
  [[nodiscard]] bool are_fields_blank(std::size_t first_index = 0) const;

 private:
  void append_field(std::string_view field);
  void split_unquoted_line(std::string_view line);
  CsvRecord::Status parse_line(std::string_view content, std::string_view line_end);
  bool parse_strictly(std::string_view bytes);
  std::size_t parse_bytes(std::string_view bytes, unsigned char flags);

  CsvDialect dialect_;
  const InputOptions& options_;
  csv_parser parser_{};
  std::string field_bytes_;
  std::vector<std::size_t> field_offsets_{0};
  bool is_record_complete_ = false;
};

}  // namespace cli
