#pragma once

#include <csv.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

struct CsvDialect {
  char delimiter = ',';
  bool ignores_quotes = false;
  bool skips_spaces = false;  // Spaces around a field are dropped, so a quote may follow them.
};

struct CsvRecord {
  enum class Status : std::uint8_t {
    complete,
    unterminated,  // The text ends inside a quoted field.
    malformed,     // Text follows the closing quote of a field.
  };

  Status status;
  std::string_view text;  // Without the terminator.
};

// Parses one record at a time with libcsv.
class CsvParser {
 public:
  explicit CsvParser(const CsvDialect& dialect);
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser();

  // Parses the first record of `text`, which ends in CR or LF. An empty line has no fields.
  CsvRecord parse_record(std::string_view text);

  // The unquoted fields of the last record.
  [[nodiscard]] std::size_t get_field_count() const { return field_offsets_.size() - 1; }
  [[nodiscard]] std::string_view get_field(std::size_t index) const {
    return std::string_view(field_bytes_)
        .substr(field_offsets_[index], field_offsets_[index + 1] - field_offsets_[index]);
  }

  // Whether all fields from `first_index` on are empty or whitespace.
  [[nodiscard]] bool are_fields_blank(std::size_t first_index = 0) const;

 private:
  std::size_t parse_bytes(std::string_view bytes, unsigned char options);
  bool parse_line(std::string_view line);

  csv_parser parser_{};
  std::string field_bytes_;
  std::vector<std::size_t> field_offsets_{0};
  bool is_record_complete_ = false;
};

}  // namespace cli
