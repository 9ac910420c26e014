// Finds the delimiter, the header and the key column of a table in its first records.
#pragma once

#include <optional>
#include <string_view>

#include "input/bytes/sources.hpp"
#include "input/table/csv_parser.hpp"

namespace cli {

struct TableLayout {
  char delimiter = ',';
  std::size_t column_index = 0;
  std::size_t title_size = 0;  // The number of bytes above the header of a named column.
  bool has_header = false;     // The first non-empty record after the title is the header.
  bool is_named = false;       // --column is a name in the header, and not a position.
  bool is_single_column = false;
};

// The first lines of a source.
struct TablePrefix {
  std::string_view text;
  CsvDialect dialect;  // Its delimiter is ignored.
  bool has_more_text;
};

// The result is empty if more text may determine the layout. Throws if none can.
std::optional<TableLayout> detect_table_layout(const TablePrefix& prefix, const SourceInfo& source,
                                               const InputOptions& options);

// For a .csv or .tsv source that is read without --column: throws if `chunk` has quotes or several
// columns, since no whole line would match a key.
void require_single_column(const TablePrefix& chunk, bool is_first_chunk, const SourceInfo& source,
                           const InputOptions& options);

}  // namespace cli
