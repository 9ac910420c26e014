#include "input/table/csv_parser.hpp"

#include <algorithm>

#include "input/text/unicode.hpp"

namespace cli {

CsvParser::CsvParser(const CsvDialect& dialect) {
  csv_init(&parser_, 0);
  csv_set_blk_size(&parser_, 4096);
  csv_set_delim(&parser_, static_cast<unsigned char>(dialect.delimiter));
  // libcsv cannot disable quoting, but text has no NUL bytes.
  if (dialect.ignores_quotes) csv_set_quote(&parser_, '\0');
  if (!dialect.skips_spaces) csv_set_space_func(&parser_, [](unsigned char) { return 0; });
}

CsvParser::~CsvParser() { csv_free(&parser_); }

CsvRecord CsvParser::parse_record(std::string_view text) {
  csv_fini(&parser_, nullptr, nullptr, nullptr);  // Resets the state that an error leaves.
  field_bytes_.clear();
  field_offsets_.resize(1);
  is_record_complete_ = false;

  // libcsv does not report offsets. It gets one line at a time, so the record's end is known.
  for (const char* start = text.begin(); start != text.end();) {
    const char* const end =
        std::find_if(start, text.end(), [](char byte) { return byte == '\n' || byte == '\r'; });
    if (!parse_line({start, end + 1})) return {CsvRecord::Status::malformed, {text.begin(), end}};
    if (is_record_complete_) return {CsvRecord::Status::complete, {text.begin(), end}};
    start = end + 1;
  }
  return {CsvRecord::Status::unterminated, text};
}

bool CsvParser::are_fields_blank(std::size_t first_index) const {
  return trim_whitespace(std::string_view(field_bytes_).substr(field_offsets_[first_index]))
      .empty();
}

// Strict mode is needed, because lenient mode lets a stray closing quote merge the following
// records into one field. But it also rejects a quote inside an unquoted field, as in `5" disk`,
// which is unambiguous. That one byte is parsed in lenient mode.
bool CsvParser::parse_line(std::string_view line) {
  while (true) {
    line.remove_prefix(parse_bytes(line, CSV_STRICT));
    if (line.empty()) return true;
    if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
    if (parser_.quoted != 0) return false;
    line.remove_prefix(parse_bytes(line.substr(0, 1), 0));
  }
}

std::size_t CsvParser::parse_bytes(std::string_view bytes, unsigned char options) {
  const auto append_field = [](void* field, std::size_t size, void* self) noexcept {
    auto& parser = *static_cast<CsvParser*>(self);
    parser.field_bytes_.append(static_cast<const char*>(field), size);
    parser.field_offsets_.push_back(parser.field_bytes_.size());
  };
  const auto end_record = [](int, void* self) noexcept {
    static_cast<CsvParser*>(self)->is_record_complete_ = true;
  };
  csv_set_opts(&parser_, options | CSV_REPALL_NL);
  return csv_parse(&parser_, bytes.data(), bytes.size(), append_field, end_record, this);
}

}  // namespace cli
