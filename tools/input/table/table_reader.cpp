#include "input/table/table_reader.hpp"

#include <utility>

#include "input/line_error.hpp"

namespace cli {

TableReader::TableReader(const SourceInfo& source, const InputOptions& options,
                         const KeyFormat& key_format)
    : source_(source), options_(options), key_format_(key_format), syntax_(options) {}

void TableReader::parse_chunk(std::string_view text, bool is_last) {
  first_line_number_ = get_line_number(std::string_view(text_).substr(parsed_size_));
  text_.erase(0, std::exchange(parsed_size_, 0));
  text_ += text;
  records_.clear();
  keys_.clear();
  key_bytes_.clear();
  key_bytes_.reserve(text_.size());  // Appending a key must not invalidate the views in `keys_`.
  if (parser_ || detect_layout(is_last)) parse_records(is_last);
}

std::uint64_t TableReader::get_line_number(std::string_view record) const {
  return first_line_number_ + syntax_.count_lines({text_.data(), record.data()});
}

bool TableReader::detect_layout(bool is_last) {
  const bool has_more_text =
      !is_last && text_.size() <= kMaxRecordBytes && syntax_.count_lines(text_) < kSampleLineCount;
  if (has_more_text && !options_.is_interactive) return false;
  const std::optional layout =
      detect_table_layout(text_, has_more_text, source_, options_, key_format_);
  if (!layout) return false;
  layout_ = *layout;
  parsed_size_ = layout_.start_offset;
  parser_ = std::make_unique<CsvParser>(
      CsvDialect{.delimiter = layout_.delimiter,
                 .ignores_quotes = options_.ignores_quotes,
                 .skips_spaces = key_format_.ignores_outer_whitespace()});
  return true;
}

void TableReader::parse_records(bool is_last) {
  while (parsed_size_ < text_.size()) {
    const CsvRecord record = parser_->parse_record(std::string_view(text_).substr(parsed_size_));
    if (record.status == CsvRecord::Status::unterminated && !is_last &&
        record.text.size() <= kMaxRecordBytes) {
      return;
    }
    if (const std::string cause = validate_record(record); !cause.empty()) {
      error_ =
          std::format("{}: {}", format_location(source_.name, get_line_number(record.text)), cause);
      return;
    }
    parsed_size_ += record.text.size() + 1;

    // Concatenated files repeat the header. In a single column, that line may also be a key.
    if (parser_->are_fields_blank() || (header_field_count_ > 1 && record.text == header_)) {
      continue;
    }
    if (layout_.has_header && header_.empty()) {
      header_ = record.text;
      header_field_count_ = parser_->get_field_count();
    } else {
      append_record(record.text);
    }
  }
}

// Returns the cause if the record is invalid.
std::string TableReader::validate_record(const CsvRecord& record) const {
  if (record.text.size() > kMaxRecordBytes) {
    return std::format(
        "the record is longer than the limit of {} bytes; if a quote in it is an ordinary "
        "character, use --no-quotes",
        kMaxRecordBytes);
  }
  if (record.status != CsvRecord::Status::complete) {
    return std::format("{} in {}; if quotes are ordinary characters, use --no-quotes",
                       record.status == CsvRecord::Status::malformed
                           ? "text follows the closing quote of a field"
                           : "a quoted field has no closing quote",
                       quote_excerpt(record.text));
  }
  const std::size_t field_count = parser_->get_field_count();
  if (field_count <= layout_.column_index && !parser_->are_fields_blank()) {
    return std::format("the key is in column {}, but {} has {} field(s) with --delimiter {:?}",
                       layout_.column_index + 1, quote_excerpt(record.text), field_count,
                       layout_.delimiter);
  }
  // An unquoted delimiter inside a value shifts the later fields, so the key could be wrong.
  if (!header_.empty() && field_count > header_field_count_ &&
      !parser_->are_fields_blank(header_field_count_)) {
    return std::format("the header has {} field(s), but {} has {} with --delimiter {:?}",
                       header_field_count_, quote_excerpt(record.text), field_count,
                       layout_.delimiter);
  }
  return {};
}

// A line end inside the key becomes LF, so that the key does not depend on the file's line ends.
void TableReader::append_record(std::string_view record) {
  std::string_view field = parser_->get_field(layout_.column_index);
  const std::size_t key_offset = key_bytes_.size();
  for (std::size_t cr = 0;
       !options_.is_binary() && (cr = field.find('\r')) != std::string_view::npos;) {
    key_bytes_ += field.substr(0, cr);
    field.remove_prefix(cr + 1);
    if (!field.starts_with('\n')) key_bytes_ += '\n';
  }
  key_bytes_ += field;
  records_.push_back(record);
  keys_.push_back(std::string_view(key_bytes_).substr(key_offset));
}

}  // namespace cli
