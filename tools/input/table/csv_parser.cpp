#include "input/table/csv_parser.hpp"

#include <cassert>
#include <normalization.hpp>
#include <ranges>

#include "input/text/lines.hpp"

namespace cli {

using bloomline::normalization::trim_whitespace;

CsvParser::CsvParser(const CsvDialect& dialect, const InputOptions& options)
    : dialect_(dialect), options_(options) {
  csv_init(&parser_, 0);
  csv_set_blk_size(&parser_, 4096);
  csv_set_delim(&parser_, static_cast<unsigned char>(dialect.delimiter));
  if (!dialect.skips_spaces) csv_set_space_func(&parser_, [](unsigned char) { return 0; });
}

CsvParser::~CsvParser() { csv_free(&parser_); }

CsvRecord CsvParser::parse_record(std::string_view text) {
  using enum CsvRecord::Status;
  assert(text.ends_with(dialect_.terminator));
  field_bytes_.clear();
  field_offsets_.resize(1);
  const std::size_t first_line_size = text.find(dialect_.terminator) + 1;
  const std::string_view first_line = strip_line(text.substr(0, first_line_size - 1), options_);
  const std::optional uncommented = remove_comment(first_line, options_.comment_marker);
  if (!uncommented) return {complete, first_line, first_line_size};

  // With any other delimiter, a comment marker after the start of a line is part of a field.
  const bool splits_at_blanks = dialect_.delimiter == kWhitespaceDelimiter;
  if (splits_at_blanks || options_.ignores_quotes) {
    split_unquoted_line(splits_at_blanks ? *uncommented : first_line);
    return {complete, first_line, first_line_size};
  }

  // libcsv does not report offsets. It gets one line at a time, so the record's end is known.
  csv_fini(&parser_, nullptr, nullptr, nullptr);  // Resets the state that an error leaves.
  is_record_complete_ = false;
  std::string_view content = first_line;
  for (std::size_t end = first_line_size;;) {
    const CsvRecord::Status status = parse_line(content, {content.end(), text.begin() + end});
    if (status != unterminated || end == text.size()) {
      return {
          status, {first_line.begin(), content.end()}, status == complete ? end : first_line_size};
    }
    // A continuation line starts inside a field, so a leading BOM is content.
    const std::string_view line = text.substr(end, text.find(dialect_.terminator, end) - end);
    content = {line.begin(), strip_line(line, options_).end()};
    end += line.size() + 1;
  }
}

std::vector<std::string> CsvParser::copy_trimmed_fields() const {
  std::vector<std::string> fields(get_field_count());
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = trim_whitespace(get_field(i));
  return fields;
}

bool CsvParser::are_fields_blank(std::size_t first_index) const {
  assert(first_index <= get_field_count());
  return trim_whitespace(std::string_view(field_bytes_).substr(field_offsets_[first_index]))
      .empty();
}

void CsvParser::append_field(std::string_view field) {
  field_bytes_ += field;
  field_offsets_.push_back(field_bytes_.size());
}

void CsvParser::split_unquoted_line(std::string_view line) {
  if (dialect_.delimiter != kWhitespaceDelimiter) {
    for (const auto field : std::views::split(line, dialect_.delimiter)) {
      append_field(std::string_view(field));
    }
    return;
  }
  for (std::size_t start = line.find_first_not_of(kBlanks); start != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(kBlanks, start);
    append_field(line.substr(start, end - start));
    start = line.find_first_not_of(kBlanks, end);
  }
}

// `line_end` ends the record, or else becomes part of a quoted field.
CsvRecord::Status CsvParser::parse_line(std::string_view content, std::string_view line_end) {
  using enum CsvRecord::Status;
  const bool is_valid = parse_strictly(content);
  if (is_record_complete_) return bare_cr;
  if (!is_valid || !parse_strictly(line_end)) return malformed;
  return is_record_complete_ ? complete : unterminated;
}

// Strict mode is needed, because lenient mode lets a stray closing quote merge the following
// records into one field. But it also rejects a quote inside an unquoted field, as in `5" disk`,
// which is unambiguous. That one byte is parsed in lenient mode.
bool CsvParser::parse_strictly(std::string_view bytes) {
  while (true) {
    bytes.remove_prefix(parse_bytes(bytes, CSV_STRICT));
    if (bytes.empty()) return true;
    if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
    if (parser_.quoted != 0) return false;
    bytes.remove_prefix(parse_bytes(bytes.substr(0, 1), 0));
  }
}

std::size_t CsvParser::parse_bytes(std::string_view bytes, unsigned char flags) {
  const auto end_field = [](void* field, std::size_t size, void* self) noexcept {
    static_cast<CsvParser*>(self)->append_field({static_cast<const char*>(field), size});
  };
  const auto end_record = [](int, void* self) noexcept {
    static_cast<CsvParser*>(self)->is_record_complete_ = true;
  };
  csv_set_opts(&parser_, flags | CSV_REPALL_NL);
  return csv_parse(&parser_, bytes.data(), bytes.size(), end_field, end_record, this);
}

}  // namespace cli
