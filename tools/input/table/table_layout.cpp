// The first records are parsed once for each candidate delimiter. A named column selects the parse
// in which it has a header, and a numbered column the one that is most like a table. The only
// records that are ever skipped are those of a title above a named header.
#include "input/table/table_layout.hpp"

#include <algorithm>
#include <normalization.hpp>
#include <ranges>

#include "input/line_error.hpp"
#include "input/numbers.hpp"
#include "input/text/lines.hpp"
#include "system/error.hpp"

namespace cli {
namespace {

constexpr std::size_t kSampleRecordCount = 100;

struct SampleRecord {
  std::size_t offset;
  std::string_view text;
  std::vector<std::string> fields;  // Trimmed.

  [[nodiscard]] bool is_split() const { return fields.size() > 1; }

  // The field count without trailing empty fields, with which a spreadsheet pads a title.
  [[nodiscard]] std::size_t get_width() const {
    std::size_t width = fields.size();
    while (width > 1 && fields[width - 1].empty()) --width;
    return width;
  }
};

// The first non-blank records, as one candidate delimiter splits them.
struct Sample {
  char delimiter;
  std::vector<SampleRecord> records;
  std::size_t split_count = 0;  // The number of records with several fields.
  bool is_rectangular = false;  // All records but a header have the same field count.

  [[nodiscard]] bool is_table() const { return split_count != 0 && split_count == records.size(); }

  // A greater rank is stronger evidence for the delimiter.
  [[nodiscard]] auto get_rank() const {
    return std::tuple(is_table() && is_rectangular, is_table(), is_table() ? 0 : split_count);
  }
};

Sample parse_sample(const TablePrefix& prefix, char delimiter, const InputOptions& options) {
  Sample sample{.delimiter = delimiter, .records = {}};
  CsvDialect dialect = prefix.dialect;
  dialect.delimiter = delimiter;
  CsvParser parser(dialect, options);
  std::vector<SampleRecord>& records = sample.records;
  for (std::size_t offset = 0;
       offset < prefix.text.size() && records.size() < kSampleRecordCount;) {
    const CsvRecord record = parser.parse_record(prefix.text.substr(offset));
    if (record.status == CsvRecord::Status::unterminated && prefix.has_more_text &&
        !records.empty()) {
      break;
    }
    // A title may have unbalanced quotes, and the wrong delimiter makes quoted fields malformed.
    const bool is_valid = record.status == CsvRecord::Status::complete;
    if (!is_valid || !parser.are_fields_blank()) {
      records.emplace_back(offset, record.text, parser.copy_trimmed_fields());
      if (!is_valid) records.back().fields.emplace_back("\"");  // Replaces the invalid field.
      sample.split_count += records.back().is_split() ? 1U : 0U;
    }
    offset += record.byte_count;
  }
  sample.is_rectangular = std::ranges::all_of(
      records | std::views::drop(options.has_header ? 1 : 0), [&](const SampleRecord& record) {
        return record.fields.size() == records.back().fields.size();
      });
  return sample;
}

// One sample for each candidate delimiter, by descending rank. The default one leads a tie.
std::vector<Sample> parse_samples(const TablePrefix& prefix, const SourceInfo& source,
                                  const InputOptions& options) {
  const std::string candidates = source.extension == ".tsv" ? "\t,;|" : ",;\t|";
  std::vector<Sample> samples;
  for (const char delimiter : options.delimiter ? std::string{*options.delimiter} : candidates) {
    samples.push_back(parse_sample(prefix, delimiter, options));
  }
  std::ranges::stable_sort(samples, std::greater(), &Sample::get_rank);
  return samples;
}

// Lists the fields of the first record of the greatest width.
std::string format_columns(const Sample& sample) {
  constexpr std::size_t kMaxListedColumns = 50;
  if (sample.records.empty()) return "none";
  const auto& fields =
      std::ranges::max_element(sample.records, {}, &SampleRecord::get_width)->fields;
  std::string list;
  for (std::size_t i = 0; i < std::min(fields.size(), kMaxListedColumns); ++i) {
    list += std::format("{}{} {}", i == 0 ? "" : ", ", i + 1, quote_excerpt(fields[i]));
  }
  return fields.size() > kMaxListedColumns ? list + ", ..." : list;
}

// The indices of the fields that equal `name`, or else of those that differ from it only in case.
std::vector<std::size_t> find_fields(const SampleRecord& record, std::string_view name) {
  std::vector<std::size_t> exact_indices;
  std::vector<std::size_t> folded_indices;
  std::string folded_name;
  std::string folded_field;
  bloomline::normalization::fold_case(name, folded_name);
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    bloomline::normalization::fold_case(record.fields[i], folded_field);
    if (record.fields[i] == name) exact_indices.push_back(i);
    if (folded_field == folded_name) folded_indices.push_back(i);
  }
  return exact_indices.empty() ? folded_indices : exact_indices;
}

// The first record with a field called `name`, if it is wider than every record above it. A data
// row is never wider than its header, so it does not qualify.
const SampleRecord* find_header(const Sample& sample, std::string_view name) {
  std::size_t title_width = 0;
  for (const SampleRecord& record : sample.records) {
    if (!find_fields(record, name).empty()) {
      return record.get_width() > title_width ? &record : nullptr;
    }
    title_width = std::max(title_width, record.get_width());
  }
  return nullptr;
}

// A header with one value may instead be a title that equals the name of the column.
void require_no_wider_header(const std::vector<Sample>& samples, const SampleRecord& header,
                             std::string_view name) {
  for (const Sample& sample : samples) {
    for (const SampleRecord& record : sample.records) {
      if (record.get_width() > 1 && !find_fields(record, name).empty()) {
        throw LineError(
            std::format("the header may be {} or {}; use --skip-lines if the first is a title, and "
                        "otherwise --header with --column N",
                        quote_excerpt(header.text), quote_excerpt(record.text)),
            record.text.data());
      }
    }
  }
}

std::optional<TableLayout> find_named_column(const std::vector<Sample>& samples,
                                             std::string_view name, const SourceInfo& source) {
  const std::size_t max_split_count = std::ranges::max(
      samples | std::views::transform([](const Sample& sample) { return sample.split_count; }));
  const Sample* best_sample = nullptr;
  const SampleRecord* best_header = nullptr;
  for (const Sample& sample : samples) {
    const SampleRecord* const header = find_header(sample, name);
    // Under a delimiter that occurs only inside some values, the real header would be a title.
    if (header == nullptr ||
        (header != sample.records.data() && sample.split_count < max_split_count)) {
      continue;
    }
    // A header of one field matches under every delimiter. The one of the highest rank is kept, so
    // that a record with more fields than the header is an error.
    if (best_header == nullptr || header->offset < best_header->offset ||
        (header->offset == best_header->offset && header->is_split() && !best_header->is_split())) {
      best_sample = &sample;
      best_header = header;
    }
  }
  if (best_header == nullptr) return std::nullopt;
  if (best_header->get_width() == 1) require_no_wider_header(samples, *best_header, name);

  const std::vector indices = find_fields(*best_header, name);
  if (indices.size() > 1) {
    throw_error("{}: columns {} and {} are both named {:?}; use --header with --column N",
                source.name, indices[0] + 1, indices[1] + 1, name);
  }
  return TableLayout{.delimiter = best_sample->delimiter,
                     .column_index = indices[0],
                     .title_size = best_header->offset,
                     .has_header = true,
                     .is_named = true,
                     .is_single_column = !best_header->is_split()};
}

// Throws unless the first sample has the only plausible delimiter.
void require_unambiguous_delimiter(const std::vector<Sample>& samples, std::size_t column_index,
                                   const SourceInfo& source) {
  const Sample& sample = samples.front();
  if (samples.size() == 1 || sample.split_count == 0) return;
  const bool is_declared = sample.delimiter == '\t' && source.extension == ".tsv";
  if (is_declared) return;
  if (samples[1].get_rank() == sample.get_rank()) {
    throw_error("{}: the delimiter may be {:?} or {:?}; choose one with --delimiter", source.name,
                sample.delimiter, samples[1].delimiter);
  }
  // For any later column, the reader reports a record that is not split.
  if (column_index == 0 && !sample.is_table()) {
    const auto record = std::ranges::find_if_not(sample.records, &SampleRecord::is_split);
    throw LineError(
        std::format("{} has no {:?}, but other records do; use --skip-lines if it is a title, and "
                    "otherwise name the delimiter with --delimiter",
                    quote_excerpt(record->text), sample.delimiter),
        record->text.data());
  }
}

TableLayout find_column(const std::vector<Sample>& samples, const SourceInfo& source,
                        const InputOptions& options) {
  const std::string column = options.column.value_or("");
  const std::string_view name = bloomline::normalization::trim_whitespace(column);
  const Sample& sample = samples.front();
  // A number with a leading zero is a name.
  const std::optional index = parse_number<std::size_t>(column.starts_with('0') ? "" : column)
                                  .transform([](std::size_t number) { return number - 1; });
  const auto has_column = [&](const SampleRecord& record) { return index < record.fields.size(); };
  if (index && (*index == 0 || std::ranges::any_of(sample.records, has_column))) {
    require_unambiguous_delimiter(samples, *index, source);
    if (options.has_header && !sample.records.empty()) {
      const std::vector indices = find_fields(sample.records.front(), name);
      if (!indices.empty() && !std::ranges::contains(indices, *index)) {
        throw_error(
            "{0}: --column {1} is ambiguous, because column {2} is named {1:?}; replace --header "
            "with --skip-lines 1, and use --column {1} or --column {2}",
            source.name, name, indices[0] + 1);
      }
    }
    return {.delimiter = sample.delimiter,
            .column_index = *index,
            .has_header = options.has_header,
            .is_single_column = sample.split_count == 0};
  }

  const std::optional layout = find_named_column(samples, name, source);
  if (layout && (!index || options.has_header)) return *layout;
  if (layout) {
    throw_error("{}: --column {} is past the last column; add --header to use it as a name",
                source.name, column);
  }
  throw_error(
      "{}: --column {:?} matches no column. With --delimiter {}, the columns are: {}. If the "
      "header is further down, use --skip-lines",
      source.name, column, format_delimiter(sample.delimiter), format_columns(sample));
}

}  // namespace

std::optional<TableLayout> detect_table_layout(const TablePrefix& prefix, const SourceInfo& source,
                                               const InputOptions& options) {
  const std::vector samples = parse_samples(prefix, source, options);
  const bool may_wait = prefix.has_more_text && prefix.text.size() <= kMaxRecordBytes &&
                        samples.front().records.size() < kSampleRecordCount;
  if (may_wait && (!options.is_interactive || samples.front().records.empty())) return std::nullopt;
  try {
    return find_column(samples, source, options);
  } catch (const std::runtime_error&) {
    if (may_wait) return std::nullopt;
    throw;
  }
}

void require_single_column(const TablePrefix& chunk, bool is_first_chunk, const SourceInfo& source,
                           const InputOptions& options) {
  const bool has_table_syntax = chunk.text.starts_with('"') ||
                                chunk.text.contains(std::string{chunk.dialect.terminator, '"'}) ||
                                chunk.text.contains(source.extension == ".tsv" ? '\t' : ',');
  if (!has_table_syntax && !is_first_chunk) return;
  const Sample sample = parse_samples(chunk, source, options).front();
  if (!has_table_syntax && 2 * sample.split_count <= sample.records.size()) return;
  throw_error(
      "{} has quotes or several columns; select the key with --column NAME or --column N, or use "
      "--lines to take whole lines as keys{}",
      source.name, is_first_chunk ? ". The columns are: " + format_columns(sample) : "");
}

}  // namespace cli
