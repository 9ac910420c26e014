#pragma once

#include <memory>
#include <span>

#include "input/table/table_layout.hpp"

namespace cli {

// Extracts the records of one table, and the key field of each, from its chunks in order.
class TableReader {
 public:
  // `source` and `options` must outlive the reader. It detects the delimiter of `dialect`.
  TableReader(const SourceInfo& source, const InputOptions& options, const CsvDialect& dialect)
      : source_(source), options_(options), dialect_(dialect) {}

  // Parses the records that `text` completes. For an invalid record it throws a LineError that
  // points into get_text(), and the getters return the records before it. Their results are valid
  // until the next call.
  void parse_chunk(std::string_view text, bool is_last);

  // The last chunk, after the part of earlier chunks that had not been parsed.
  [[nodiscard]] std::string_view get_text() const { return text_; }
  [[nodiscard]] std::string_view get_header() const { return header_; }
  [[nodiscard]] std::span<std::string_view> get_records() { return records_; }
  [[nodiscard]] std::span<std::string_view> get_keys() { return keys_; }

  // The delimiter and the case-folded column names, once they are known. The records of two tables
  // are aligned if their schemas are equal.
  [[nodiscard]] std::optional<std::string> format_schema() const;

 private:
  [[nodiscard]] std::string_view get_unparsed_text() const {
    return std::string_view(text_).substr(parsed_size_);
  }
  bool detect_layout(bool is_last);
  void parse_records(bool is_last);
  [[nodiscard]] bool is_empty_row() const;
  [[nodiscard]] bool is_repeated_header(std::string_view record) const;
  void validate_syntax(const CsvRecord& record) const;
  void validate_field_count(std::string_view record) const;
  void compare_first_row_with_header();
  void append_record(std::string_view record);

  const SourceInfo& source_;
  const InputOptions& options_;
  CsvDialect dialect_;
  TableLayout layout_;
  std::unique_ptr<CsvParser> parser_;  // Null until the layout is known.
  std::string header_;
  std::vector<std::string> column_names_;
  std::size_t max_field_count_ = 0;  // 0 if there is no limit.

  std::string text_;  // A record may span chunks.
  std::size_t parsed_size_ = 0;

  std::vector<std::string_view> records_;
  std::vector<std::string_view> keys_;
  std::string key_bytes_;
};

}  // namespace cli
