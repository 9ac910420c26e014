#include "input/table/table_layout.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <ranges>

#include "input/line_error.hpp"
#include "input/numbers.hpp"
#include "input/table/csv_parser.hpp"
#include "input/text/unicode.hpp"
#include "system/error.hpp"

namespace cli {
namespace {

struct SampleRecord {
  std::size_t offset;
  std::string_view text;
  std::vector<std::string> fields;  // Trimmed.

  [[nodiscard]] std::size_t count_values() const {
    return fields.size() - static_cast<std::size_t>(std::ranges::count(fields, ""));
  }
};

// The first non-blank records, as one candidate delimiter splits them.
struct Sample {
  char delimiter;
  std::vector<SampleRecord> records;
  std::size_t column_count = 1;  // The most frequent field count above 1, if the sample is a table.
  std::size_t table_record_count = 0;  // The records with that field count.

  // The first record that is no title. Spreadsheets pad a title with empty fields.
  [[nodiscard]] const SampleRecord* find_first_table_record() const {
    const auto record = std::ranges::find_if(records, [&](const SampleRecord& candidate) {
      return column_count == 1 ||
             (candidate.fields.size() == column_count && candidate.count_values() > 1);
    });
    if (record != records.end()) return &*record;
    return records.empty() ? nullptr : records.data();
  }
};

void infer_column_count(Sample& sample) {
  std::map<std::size_t, std::size_t> record_counts;
  std::size_t title_count = 0;
  for (const SampleRecord& record : sample.records) {
    if (record.fields.size() > 1) ++record_counts[record.fields.size()];
    if (record_counts.empty()) ++title_count;
  }
  // In a single column, some values contain the delimiter by chance. In a table, most records
  // after the title do.
  const auto multi_field_count = static_cast<std::size_t>(std::ranges::count_if(
      sample.records, [](const SampleRecord& record) { return record.fields.size() > 1; }));
  if (2 * multi_field_count <= sample.records.size() - title_count) return;
  if (multi_field_count == 1 && title_count > 2) return;
  for (const auto [field_count, record_count] : record_counts) {
    if (record_count < sample.table_record_count) continue;
    sample.column_count = field_count;
    sample.table_record_count = record_count;
  }
}

Sample parse_sample(std::string_view text, char delimiter, bool ignores_quotes) {
  Sample sample{.delimiter = delimiter, .records = {}};
  CsvParser parser(
      {.delimiter = delimiter, .ignores_quotes = ignores_quotes, .skips_spaces = true});
  std::size_t offset = 0;
  for (std::size_t line_count = 0; offset < text.size() && line_count < kSampleLineCount;) {
    const CsvRecord record = parser.parse_record(text.substr(offset));
    // A title may have unbalanced quotes, and the wrong delimiter makes quoted fields malformed.
    const bool is_valid = record.status == CsvRecord::Status::complete;
    const std::string_view record_text =
        is_valid ? record.text : record.text.substr(0, record.text.find_first_of("\r\n"));
    if (!is_valid) {
      sample.records.push_back({offset, record_text, {std::string(record_text)}});
    } else if (!parser.are_fields_blank()) {
      auto& fields = sample.records.emplace_back(offset, record_text).fields;
      for (std::size_t i = 0; i < parser.get_field_count(); ++i) {
        fields.emplace_back(trim_whitespace(parser.get_field(i)));
      }
    }
    line_count += record_text.empty() ? 0U : 1U;
    offset += record_text.size() + 1;
  }
  infer_column_count(sample);
  return sample;
}

char get_default_delimiter(const SourceInfo& source) {
  return source.extension == ".tsv" ? '\t' : ',';
}

// One sample for each candidate delimiter, the most consistent first.
std::vector<Sample> parse_samples(std::string_view text, const SourceInfo& source,
                                  const InputOptions& options) {
  std::vector<Sample> samples;
  for (const char delimiter : options.delimiter ? std::string{*options.delimiter} : ",;\t|") {
    samples.push_back(parse_sample(text, delimiter, options.ignores_quotes));
  }
  std::ranges::stable_sort(samples, std::greater(), [&](const Sample& sample) {
    return std::pair(sample.table_record_count, sample.delimiter == get_default_delimiter(source));
  });
  return samples;
}

std::string format_columns(const Sample& sample) {
  constexpr std::size_t kMaxListedColumns = 50;
  const SampleRecord* const record = sample.find_first_table_record();
  if (record == nullptr) return "none";
  std::string list;
  for (std::size_t i = 0; i < std::min(record->fields.size(), kMaxListedColumns); ++i) {
    list += std::format("{}{} {}", i == 0 ? "" : ", ", i + 1, quote_excerpt(record->fields[i]));
  }
  return record->fields.size() > kMaxListedColumns ? list + ", ..." : list;
}

// The indices of the fields that equal `name`, or else of those that differ from it only in case.
std::vector<std::size_t> find_fields(const SampleRecord& record, std::string_view name) {
  std::vector<std::size_t> exact_indices;
  std::vector<std::size_t> folded_indices;
  std::string folded_name;
  std::string folded_field;
  fold_case(name, folded_name);
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    fold_case(record.fields[i], folded_field);
    if (record.fields[i] == name) exact_indices.push_back(i);
    if (folded_field == folded_name) folded_indices.push_back(i);
  }
  return exact_indices.empty() ? folded_indices : exact_indices;
}

// Whether `record` directly follows a full row of the same table, so that it is data. A title that
// splits into as many fields by chance is prose, with a space after its comma.
bool follows_table_row(const SampleRecord& record, const SampleRecord& previous, char delimiter) {
  constexpr std::size_t kMaxTerminatorBytes = 2;
  return record.offset <= previous.offset + previous.text.size() + kMaxTerminatorBytes &&
         record.fields.size() > 1 && previous.count_values() == record.fields.size() &&
         previous.fields.size() == record.fields.size() &&
         !previous.text.contains(std::string{delimiter, ' '});
}

// The first record with a field called `name`, unless it is a title above a wider such record.
const SampleRecord* find_header(const Sample& sample, std::string_view name) {
  const SampleRecord* header = nullptr;
  const SampleRecord* previous = nullptr;
  for (const SampleRecord& record : sample.records) {
    const bool has_name = !find_fields(record, name).empty();
    if (header != nullptr) {
      return has_name && record.fields.size() > header->fields.size() ? &record : header;
    }
    if (previous != nullptr && follows_table_row(record, *previous, sample.delimiter) &&
        record.fields.size() == sample.column_count && has_name) {
      return nullptr;
    }
    if (has_name) header = &record;
    previous = &record;
  }
  return header;
}

std::optional<TableLayout> find_named_column(const std::vector<Sample>& samples,
                                             std::string_view name, const SourceInfo& source) {
  const Sample* best_sample = nullptr;
  const SampleRecord* best_header = nullptr;
  for (const Sample& sample : samples) {
    const SampleRecord* const header = find_header(sample, name);
    if (header == nullptr) continue;
    // A header of one field matches under every delimiter, and a table of one column has none.
    const bool is_better =
        best_header == nullptr ||
        (best_header->fields.size() == 1 &&
         (header->fields.size() > 1 || sample.delimiter == get_default_delimiter(source)));
    if (!is_better) continue;
    best_sample = &sample;
    best_header = header;
  }
  if (best_header == nullptr) return std::nullopt;

  const std::vector indices = find_fields(*best_header, name);
  if (indices.size() > 1) {
    throw_error("{}: columns {} and {} are both named {:?}; use --header with --column N",
                source.name, indices[0] + 1, indices[1] + 1, name);
  }
  // With one column, a title cannot be told from the values above one that equals `name`.
  if (best_header->fields.size() == 1 && best_header != best_sample->records.data()) {
    print_warning("{}: skipping the lines above the header {:?} as a title", source.name, name);
  }
  return TableLayout{best_sample->delimiter, indices[0], best_header->offset, true};
}

// Whether `field` is text that is neither a number nor a malformed one.
bool is_label(std::string_view field) {
  return !field.empty() && field.find_first_of("0123456789") != 0 && !hash_number(field);
}

// Whether the first of `records` has only labels, one of them above a column of numbers.
bool resembles_header(std::span<const SampleRecord> records) {
  const std::vector<std::string>& labels = records.front().fields;
  if (records.size() < 2 || !std::ranges::all_of(labels, is_label)) return false;
  return std::ranges::any_of(std::views::iota(0UZ, labels.size()), [&](std::size_t index) {
    return std::ranges::all_of(records.subspan(1), [&](const SampleRecord& record) {
      return index < record.fields.size() && hash_number(record.fields[index]);
    });
  });
}

std::optional<TableLayout> find_numbered_column(const std::vector<Sample>& samples,
                                                std::size_t column_index, const SourceInfo& source,
                                                bool has_header, const KeyFormat& key_format) {
  const Sample& sample = samples.front();
  const SampleRecord* const first_record = sample.find_first_table_record();
  if (first_record == nullptr || column_index >= first_record->fields.size()) return std::nullopt;
  if (samples.size() > 1 && sample.table_record_count != 0 && sample.delimiter != '\t' &&
      samples[1].table_record_count == sample.table_record_count) {
    throw_error("{}: the delimiter may be {:?} or {:?}; choose one with --delimiter", source.name,
                sample.delimiter, samples[1].delimiter);
  }

  const std::string& first_key = first_record->fields[column_index];
  if (!has_header && key_format.is_numeric() && is_label(first_key)) {
    print_warning("{}: skipping {} as a header; --header confirms that", source.name,
                  quote_excerpt(first_record->text));
    has_header = true;
  }
  if (has_header) return TableLayout{sample.delimiter, column_index, first_record->offset, true};

  // A wrong guess would lose a key, so the record stays data.
  if (resembles_header(std::span(first_record, std::to_address(sample.records.end())))) {
    print_warning("{}: reading {} as data; if it is a header, use --header or --column NAME",
                  source.name, quote_excerpt(first_record->text));
  }
  // Without a header, only a record that has no such column is certain to hold no key.
  const auto start = std::ranges::find_if(sample.records, [&](const SampleRecord& record) {
    return column_index < record.fields.size();
  });
  return TableLayout{sample.delimiter, column_index, start->offset, false};
}

std::optional<std::size_t> parse_column_index(std::string_view column) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(column.begin(), column.end(), number);
  if (error != std::errc{} || end != column.end() || number == 0) return std::nullopt;
  return number - 1;
}

}  // namespace

std::optional<TableLayout> detect_table_layout(std::string_view text, bool has_more_text,
                                               const SourceInfo& source,
                                               const InputOptions& options,
                                               const KeyFormat& key_format) {
  const std::string column = options.column.value_or("");
  const std::vector samples = parse_samples(text, source, options);
  if (samples.front().records.empty()) {
    return has_more_text ? std::nullopt : std::optional(TableLayout{.start_offset = text.size()});
  }
  const std::optional column_index = parse_column_index(column);
  std::optional<TableLayout> layout;
  if (column_index) {
    layout = find_numbered_column(samples, *column_index, source, options.has_header, key_format);
  }
  // A name such as "2024" is also a number.
  if (!layout && (!column_index || options.has_header)) {
    layout = find_named_column(samples, trim_whitespace(column), source);
  }
  if (layout || has_more_text) return layout;
  throw_error("{}: --column {:?} matches no column. With the delimiter {:?}, the columns are: {}",
              source.name, column, samples.front().delimiter, format_columns(samples.front()));
}

void require_single_column(std::string_view text, bool is_first_chunk, const SourceInfo& source) {
  const bool has_quoted_field =
      text.starts_with('"') || text.contains("\n\"") || text.contains("\r\"");
  const bool has_table_syntax = has_quoted_field || text.contains(get_default_delimiter(source));
  if (!has_table_syntax && !is_first_chunk) return;
  const Sample sample = parse_samples(text, source, {}).front();
  if (!has_table_syntax && sample.column_count == 1) return;
  throw_error(
      "{} has quotes or several columns; select the key with --column NAME or --column N, or use "
      "--lines to take whole lines as keys{}",
      source.name, is_first_chunk ? ". The columns are: " + format_columns(sample) : "");
}

}  // namespace cli
