#pragma once

#include <memory>

#include "input/table/csv_parser.hpp"
#include "input/table/table_layout.hpp"
#include "input/text/lines.hpp"

namespace cli {

// Extracts the records of one table, and the key field of each, from its chunks in order.
class TableReader {
 public:
  // The arguments must outlive the reader.
  TableReader(const SourceInfo& source, const InputOptions& options, const KeyFormat& key_format);

  // Parses the records that `text` completes. It stops at an invalid record, and get_error() then
  // has the message. The results of the getters are valid until the next call.
  void parse_chunk(std::string_view text, bool is_last);

  [[nodiscard]] std::string_view get_header() const { return header_; }
  [[nodiscard]] std::span<const std::string_view> get_records() const { return records_; }
  [[nodiscard]] std::span<const std::string_view> get_keys() const { return keys_; }
  [[nodiscard]] const std::string& get_error() const { return error_; }
  [[nodiscard]] std::uint64_t get_line_number(std::string_view record) const;

 private:
  bool detect_layout(bool is_last);
  void parse_records(bool is_last);
  [[nodiscard]] std::string validate_record(const CsvRecord& record) const;
  void append_record(std::string_view record);

  const SourceInfo& source_;
  const InputOptions& options_;
  const KeyFormat& key_format_;
  LineSyntax syntax_;
  TableLayout layout_;
  std::unique_ptr<CsvParser> parser_;  // Null until the layout is known.
  std::string header_;
  std::size_t header_field_count_ = 0;

  std::string text_;  // Starts at line `first_line_number_`. A record may span chunks.
  std::size_t parsed_size_ = 0;
  std::uint64_t first_line_number_ = 1;

  std::vector<std::string_view> records_;
  std::vector<std::string_view> keys_;
  std::string key_bytes_;
  std::string error_;
};

}  // namespace cli
