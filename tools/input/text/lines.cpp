#include "input/text/lines.hpp"

namespace cli {

std::string_view strip_line(std::string_view line, const InputOptions& options) {
  while (line.starts_with(kUtf8Bom) && !options.is_binary()) line.remove_prefix(kUtf8Bom.size());
  if (options.is_nul_separated) return line;
  if (line.ends_with('\r')) line.remove_suffix(1);
  // CRLF that is written through a text-mode stream on Windows becomes CR CR LF.
  while (line.ends_with('\r') && !options.is_binary()) line.remove_suffix(1);
  return line;
}

std::optional<std::string_view> remove_comment(std::string_view line, std::optional<char> marker) {
  if (!marker) return line;
  for (std::size_t offset = line.find(*marker); offset != std::string_view::npos;
       offset = line.find(*marker, offset + 1)) {
    if (offset != 0 && !kBlanks.contains(line[offset - 1])) continue;
    const std::size_t content_size = line.substr(0, offset).find_last_not_of(kBlanks) + 1;
    if (content_size == 0) return std::nullopt;
    return line.substr(0, content_size);
  }
  return line;
}

}  // namespace cli
