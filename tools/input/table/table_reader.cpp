#include "input/table/table_reader.hpp"

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <normalization.hpp>
#include <utility>

#include "input/line_error.hpp"
#include "input/numbers.hpp"
#include "input/text/lines.hpp"
#include "system/error.hpp"

namespace cli {
namespace {

[[noreturn]] void throw_record_error(std::string_view record, std::string_view cause,
                                     std::string_view remedy) {
  throw LineError(std::format("{} in {}; {}. To skip a title, use --skip-lines", cause,
                              quote_excerpt(record), remedy),
                  record.data());
}

}  // namespace

void TableReader::parse_chunk(std::string_view text, bool is_last) {
  assert(text.empty() || text.ends_with(dialect_.terminator));
  text_.erase(0, std::exchange(parsed_size_, 0));
  text_ += text;
  records_.clear();
  keys_.clear();
  key_bytes_.clear();
  key_bytes_.reserve(text_.size());  // Appending a key must not invalidate the views in `keys_`.
  if (parser_ || detect_layout(is_last)) parse_records(is_last);
}

std::optional<std::string> TableReader::format_schema() const {
  if (!parser_ || (layout_.has_header && header_.empty())) return std::nullopt;
  std::string schema;
  if (!layout_.is_single_column) schema = "--delimiter " + format_delimiter(layout_.delimiter);
  std::string folded_name;
  for (const std::string& name : column_names_) {
    bloomline::normalization::fold_case(name, folded_name);
    schema += std::format("{}{:?}", schema.empty() ? "" : ", ", folded_name);
  }
  return schema;
}

bool TableReader::detect_layout(bool is_last) {
  // Leading empty lines and comments may be of any length, so they are not buffered.
  dialect_.delimiter = options_.delimiter.value_or(',');
  for (CsvParser parser(dialect_, options_); parsed_size_ < text_.size();) {
    const CsvRecord record = parser.parse_record(get_unparsed_text());
    if (record.status != CsvRecord::Status::complete || !parser.are_fields_empty()) break;
    parsed_size_ += record.byte_count;
  }
  if (parsed_size_ == text_.size()) return false;

  const std::optional layout =
      detect_table_layout({get_unparsed_text(), dialect_, !is_last}, source_, options_);
  if (!layout) return false;
  layout_ = *layout;
  parsed_size_ += layout_.title_size;
  dialect_.delimiter = layout_.delimiter;
  parser_ = std::make_unique<CsvParser>(dialect_, options_);
  // No record has confirmed the default delimiter, so it must not split a later value.
  if (layout_.is_single_column && !options_.delimiter) max_field_count_ = 1;
  return true;
}

void TableReader::parse_records(bool is_last) {
  while (parsed_size_ < text_.size()) {
    const CsvRecord record = parser_->parse_record(get_unparsed_text());
    validate_syntax(record);
    if (record.status == CsvRecord::Status::unterminated) {
      if (!is_last) return;
      throw_record_error(record.text, "a quoted field has no closing quote",
                         "if quotes are ordinary characters, use --no-quotes");
    }
    parsed_size_ += record.byte_count;
    if (is_empty_row() || is_repeated_header(record.text)) continue;
    if (layout_.has_header && header_.empty()) {
      header_ = record.text;
      column_names_ = parser_->copy_trimmed_fields();
      if (layout_.is_named) max_field_count_ = column_names_.size();
      continue;
    }
    if (layout_.has_header && max_field_count_ == 0) compare_first_row_with_header();
    validate_field_count(record.text);
    append_record(record.text);
  }
}

// In a table of one column, as in a list, a line of whitespace or of delimiters may be a key.
bool TableReader::is_empty_row() const {
  const bool is_split = parser_->get_field_count() > 1;
  if (layout_.is_single_column) return !is_split && parser_->are_fields_empty();
  return is_split ? parser_->are_fields_empty() : parser_->are_fields_blank();
}

// Concatenated files repeat the header. With one column, or with a number as the name of the key
// column, an equal record may be data. So it may if the column was given by its index.
bool TableReader::is_repeated_header(std::string_view record) const {
  if (layout_.is_single_column || layout_.column_index >= column_names_.size()) return false;
  const std::ptrdiff_t max_quote_count = 2 * std::ssize(column_names_);
  if (std::abs(std::ssize(record) - std::ssize(header_)) > max_quote_count) return false;
  const std::string& key_name = column_names_[layout_.column_index];
  if (!record.contains(key_name) || hash_number(key_name)) return false;
  if (record == header_) return layout_.is_named;
  const std::vector fields = parser_->copy_trimmed_fields();
  if (fields != column_names_ && std::ranges::is_permutation(fields, column_names_)) {
    throw LineError(std::format("{} repeats the header {} in another order; pass the tables as "
                                "separate files",
                                quote_excerpt(record), quote_excerpt(header_)),
                    record.data());
  }
  return false;
}

void TableReader::validate_syntax(const CsvRecord& record) const {
  constexpr std::string_view kQuoteRemedy = "if quotes are ordinary characters, use --no-quotes";
  if (record.text.size() > kMaxRecordBytes) {
    throw_record_error(record.text,
                       std::format("a record exceeds the limit of {} bytes", kMaxRecordBytes),
                       kQuoteRemedy);
  }
  if (record.status == CsvRecord::Status::bare_cr) {
    throw_record_error(record.text, "a CR is outside quotes",
                       "the file has LF, so CR ends no line. Convert the line ends, or use "
                       "--no-quotes to keep CR in a field");
  }
  if (record.status == CsvRecord::Status::malformed) {
    throw_record_error(record.text, "text follows the closing quote of a field", kQuoteRemedy);
  }
  // Files with other delimiters are often written without quoting, and two stray quotes would then
  // merge all records between them.
  if (layout_.delimiter != ',' && layout_.delimiter != ';' && !options_.allows_multiline_fields &&
      (record.status == CsvRecord::Status::unterminated ||
       record.text.contains(dialect_.terminator))) {
    throw_record_error(record.text, "a line ends inside quotes",
                       std::format("{}, and if a field spans lines, use --quotes", kQuoteRemedy));
  }
}

void TableReader::validate_field_count(std::string_view record) const {
  const std::size_t field_count = parser_->get_field_count();
  // An unquoted delimiter inside a value shifts the later fields, so the key could be wrong.
  const bool has_extra_values =
      max_field_count_ != 0 && field_count > max_field_count_ &&
      (max_field_count_ == 1 || !parser_->are_fields_blank(max_field_count_));
  // A record that the detected delimiter does not split may have another one.
  const bool is_unsplit = field_count == 1 && !layout_.is_single_column && !options_.delimiter;
  if (field_count > layout_.column_index && !has_extra_values && !is_unsplit) return;
  std::string expectation = "the table has several columns";
  if (has_extra_values) {
    expectation = std::format("the table's column count is {}", max_field_count_);
  } else if (field_count <= layout_.column_index) {
    expectation = std::format("the key is in column {}", layout_.column_index + 1);
  }
  throw_record_error(
      record, std::format("{}, but the field count is {}", expectation, field_count),
      std::format("quote a field that contains {}, or use --delimiter if that is not the delimiter",
                  format_delimiter(layout_.delimiter)));
}

// R writes no name for its first column, so the header of a numbered column may be narrower than
// the rows. A title looks the same, which is why this warns.
void TableReader::compare_first_row_with_header() {
  max_field_count_ = std::max(column_names_.size(), parser_->get_field_count());
  std::size_t name_count = column_names_.size();
  while (name_count > 0 && column_names_[name_count - 1].empty()) --name_count;
  if (name_count < parser_->get_field_count() && !parser_->are_fields_blank(name_count)) {
    print_warning(
        "{}: the header {} is narrower than the next record; if it is a title, use --skip-lines",
        source_.name, quote_excerpt(header_));
  }
}

void TableReader::append_record(std::string_view record) {
  const std::string_view field = parser_->get_field(layout_.column_index);
  const std::size_t key_offset = key_bytes_.size();
  assert(key_offset + field.size() <= key_bytes_.capacity());
  key_bytes_ += field;
  records_.push_back(record);
  keys_.push_back(std::string_view(key_bytes_).substr(key_offset));
}

}  // namespace cli
