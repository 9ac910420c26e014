#include "input/chunk_processor.hpp"

#include <utility>

#include "input/line_error.hpp"
#include "input/text/unicode.hpp"
#include "system/error.hpp"

namespace cli {

ChunkProcessor::ChunkProcessor(const InputOptions& options, const KeyFormat& key_format)
    : options_(options), key_format_(key_format), syntax_(options), hasher_(key_format) {}

bool ChunkProcessor::read_chunk(ChunkReader& reader) {
  try {
    return reader.read_chunk(chunk_);
  } catch (const LineError& error) {
    chunk_.is_last = false;
    line_error_ = error.what();
    return true;
  }
}

void ChunkProcessor::parse_chunk() {
  text_ = {chunk_.text.data(), chunk_.text.size()};
  if (!options_.is_binary()) validate_text();
  line_count_ = syntax_.count_lines(text_);
  if (!options_.column) parse_list();
}

void ChunkProcessor::validate_text() {
  text_ = text_.substr(0, syntax_.remove_boms(chunk_.text, !options_.column));
  if (std::optional invalid = find_invalid_text(text_, options_.is_nul_separated)) {
    text_ = syntax_.get_complete_lines(text_.substr(0, invalid->offset));
    line_error_ = std::move(invalid->message);
    chunk_.is_last = false;
  }
}

void ChunkProcessor::parse_list() {
  if (is_table_extension(chunk_.source->extension) && !options_.forces_lines &&
      !options_.is_nul_separated) {
    require_single_column(text_, chunk_.is_first, *chunk_.source);
  }
  std::span lines = syntax_.split_lines(text_, line_storage_);
  if (key_format_.ignores_outer_whitespace()) {
    const auto is_blank = [](std::string_view line) { return trim_whitespace(line).empty(); };
    lines = {lines.begin(), std::ranges::remove_if(lines, is_blank).begin()};
  }
  keys_ = hasher_.hash_keys(lines, lines);
}

bool ChunkProcessor::deliver_chunk(DeliveryState& state, const BatchConsumer& consume) {
  if (chunk_.is_first) {
    state.source = chunk_.source;
    state.first_line_number = 1;
    if (options_.column) state.table_reader.emplace(*state.source, options_, key_format_);
  }
  if (state.table_reader) {
    TableReader& table = *state.table_reader;
    table.parse_chunk(text_, chunk_.is_last);
    keys_ = hasher_.hash_keys(table.get_records(), table.get_keys());
    keys_.batch.header = table.get_header();
  }

  if (keys_.warning && !std::exchange(state.has_warned, true)) {
    print_warning("{}", format_diagnostic(state, *keys_.warning));
  }
  if (!consume(keys_.batch)) return false;

  if (keys_.error) throw_error("{}", format_diagnostic(state, *keys_.error));
  if (state.table_reader && !state.table_reader->get_error().empty()) {
    throw_error("{}", state.table_reader->get_error());
  }
  state.first_line_number += line_count_;
  if (has_line_error()) {
    throw_error("{}: {}", format_location(state.source->name, state.first_line_number),
                line_error_);
  }
  return true;
}

std::string ChunkProcessor::format_diagnostic(const DeliveryState& state,
                                              const KeyDiagnostic& diagnostic) const {
  const std::uint64_t line_number =
      state.table_reader
          ? state.table_reader->get_line_number(diagnostic.record)
          : state.first_line_number + syntax_.count_lines({text_.data(), diagnostic.record.data()});
  return std::format("{}: {}", format_location(state.source->name, line_number),
                     diagnostic.message);
}

}  // namespace cli
