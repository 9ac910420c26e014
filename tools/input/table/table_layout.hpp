// Finds the delimiter, the header and the key column of a table in its first lines.
#pragma once

#include <optional>
#include <string_view>

#include "input/bytes/sources.hpp"
#include "input/input_options.hpp"

namespace cli {

// The number of lines that detection looks at.
inline constexpr std::size_t kSampleLineCount = 100;

struct TableLayout {
  char delimiter = ',';
  std::size_t column_index = 0;
  std::size_t start_offset = 0;  // Of the first record. The lines before it are a title.
  bool has_header = false;       // The first record is the header.
};

// `text` is the start of the source, in complete lines. If it does not determine the layout, the
// result is empty while `has_more_text` is true, and otherwise the call throws.
std::optional<TableLayout> detect_table_layout(std::string_view text, bool has_more_text,
                                               const SourceInfo& source,
                                               const InputOptions& options,
                                               const KeyFormat& key_format);

// For a .csv or .tsv source that is read without --column: throws if `text`, a chunk of it, has
// quotes or several columns, since no whole line would match a key.
void require_single_column(std::string_view text, bool is_first_chunk, const SourceInfo& source);

}  // namespace cli
