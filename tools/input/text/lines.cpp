#include "input/text/lines.hpp"

#include <bit>
#include <cassert>

#include "system/simd.hpp"

namespace cli {

// Bitmap indexing: each 64-byte block becomes a mask of its terminators, and each set bit ends a
// line. On short lines, this is faster than a memchr for each line.
BLOOMLINE_CPU_DISPATCH std::span<std::string_view> split_lines(
    std::string_view text, char terminator, std::vector<std::string_view>& storage) {
  assert(text.empty() || text.ends_with(terminator));
  constexpr std::size_t kBlockBytes = kPaddingBytes;
  const char* line_start = text.data();
  std::size_t line_count = 0;
  for (std::size_t offset = 0; offset < text.size(); offset += kBlockBytes) {
    if (storage.size() < line_count + kBlockBytes) storage.resize(2 * line_count + kBlockBytes);
    std::string_view* const lines = storage.data();
    const char* const block = text.data() + offset;
    std::uint64_t bits = match_bytes(block, terminator, terminator);
    if (text.size() - offset < kBlockBytes) {
      bits &= (std::uint64_t{1} << (text.size() - offset)) - 1;
    }
    for (; bits != 0; bits &= bits - 1) {
      const char* const line_end = block + std::countr_zero(bits);
      lines[line_count++] = {line_start, line_end};
      line_start = line_end + 1;
    }
  }
  return std::span(storage).first(line_count);
}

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
