#include "input/chunk_processor.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "input/text/scan.hpp"
#include "input/text/validation.hpp"
#include "system/error.hpp"

namespace cli {

ChunkProcessor::ChunkProcessor(const InputOptions& options, const KeyFormat& key_format)
    : options_(options), key_format_(key_format), hasher_(key_format, options.empty_keys) {}

bool ChunkProcessor::read_chunk(ChunkReader& reader) {
  try {
    return reader.read_chunk(chunk_);
  } catch (const LineError& error) {
    chunk_.is_last = false;
    error_ = error;
    return true;
  }
}

void ChunkProcessor::parse_chunk() {
  if (!options_.is_binary()) validate_text();
  if (options_.column) {
    line_count_ = static_cast<std::uint64_t>(std::ranges::count(chunk_.text, chunk_.terminator));
  } else {
    parse_list();
  }
}

void ChunkProcessor::validate_text() {
  const std::optional error = find_invalid_text(chunk_.text, options_.is_nul_separated);
  if (!error) return;
  chunk_.text = get_complete_lines({chunk_.text.data(), error->position}, chunk_.terminator);
  chunk_.is_last = false;
  error_.emplace(error->what());
}

void ChunkProcessor::parse_list() {
  const std::string_view text = chunk_.text;
  if (is_table_extension(chunk_.source->extension) && !options_.forces_lines &&
      !options_.is_nul_separated) {
    require_single_column({text, {.terminator = chunk_.terminator}, !chunk_.is_last},
                          chunk_.is_first, *chunk_.source, options_);
  }
  const std::span lines = split_lines(text, chunk_.terminator, line_storage_);
  line_count_ = lines.size();
  if (text.contains('\r') || text.contains(kUtf8Bom)) {
    for (std::string_view& line : lines) line = strip_line(line, options_);
  }
  if (!options_.comment_marker) {
    keys_ = hasher_.hash_keys(lines, lines);
    return;
  }
  uncommented_lines_.clear();
  for (const std::string_view line : lines) {
    if (const std::optional key = remove_comment(line, options_.comment_marker)) {
      lines[uncommented_lines_.size()] = line;
      uncommented_lines_.push_back(*key);
    }
  }
  keys_ = hasher_.hash_keys(lines.first(uncommented_lines_.size()), uncommented_lines_);
}

void ChunkProcessor::parse_table(DeliveryState& state) {
  if (!state.table_reader) {
    state.table_reader.emplace(*state.source, options_,
                               CsvDialect{.terminator = chunk_.terminator,
                                          .skips_spaces = key_format_.ignores_outer_whitespace()});
  }
  TableReader& table = *state.table_reader;
  try {
    table.parse_chunk(chunk_.text, chunk_.is_last);
  } catch (const LineError& error) {
    error_ = error;
  }
  chunk_.text = table.get_text();
  keys_ = hasher_.hash_keys(table.get_records(), table.get_keys());
  if (!options_.prints_records) return;

  const std::optional schema = table.format_schema();
  if (schema && !state.printed_schema) {
    state.printed_schema = schema;
    keys_.batch.header = table.get_header();
  } else if (schema && schema != state.printed_schema) {
    throw_error(
        "{}: its columns ({}) differ from those of the first table ({}), so the output would be "
        "misaligned; read the tables in separate runs",
        state.source->name, *schema, state.printed_schema.value_or(""));
  }
}

bool ChunkProcessor::deliver_chunk(DeliveryState& state, const BatchConsumer& consume) {
  if (chunk_.is_first) {
    state.table_reader.reset();
    state.source = chunk_.source;
    state.next_line_number = 1;
  }
  assert(state.source == chunk_.source);
  state.next_line_number += chunk_.skipped_line_count + line_count_;
  if (options_.column) parse_table(state);

  if (keys_.warning && !std::exchange(state.has_warned, true)) {
    print_warning("{}", format_diagnostic(state, *keys_.warning));
  }
  if (!consume(keys_.batch)) return false;

  // Each step sees only the lines before the error of the previous step.
  if (keys_.error) error_ = keys_.error;
  if (error_) throw_error("{}", format_diagnostic(state, *error_));
  return true;
}

std::string ChunkProcessor::format_diagnostic(const DeliveryState& state,
                                              const LineError& diagnostic) const {
  std::uint64_t line_number = state.next_line_number;
  if (diagnostic.position != nullptr) {
    const std::string_view remaining_text(diagnostic.position, chunk_.text.end());
    assert(remaining_text.size() <= chunk_.text.size());
    line_number -= static_cast<std::size_t>(std::ranges::count(remaining_text, chunk_.terminator));
  }
  return std::format("{}: line {}: {}", state.source->name, line_number, diagnostic.what());
}

}  // namespace cli
