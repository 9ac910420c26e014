#include "input/text/validation.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdint>

#include "input/text/scan.hpp"

namespace cli {
namespace {

// What a BOM decodes to in the wrong byte order.
constexpr utf8proc_int32_t kSwappedBom = 0xfffe;

std::string describe_invalid_text(utf8proc_int32_t code_point, char first_byte) {
  if (code_point == 0) {
    return "NUL byte, so the input is not UTF-8 text; use -z for NUL-separated keys, --encoding "
           "UTF-16LE or UTF-16BE for UTF-16 without a BOM, or --encoding bytes for binary keys. "
           "Export a binary format, such as Parquet or SQLite, as CSV";
  }
  if (code_point == kSwappedBom) {
    return "UTF-16 BOM in the opposite byte order; pass the parts as separate files";
  }
  return std::format(
      "invalid UTF-8 at byte value 0x{:02x}; name the encoding, as in --encoding windows-1252 or "
      "--encoding UTF-16LE, or use --encoding bytes to take lines as they are. Export a binary "
      "format, such as Parquet or SQLite, as CSV",
      static_cast<unsigned char>(first_byte));
}

}  // namespace

std::optional<LineError> find_invalid_text(std::string_view text, bool allows_nul) {
  const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  std::size_t offset = 0;
  while (offset < text.size()) {
    offset += measure_ascii_blocks(text.substr(offset));
    const std::size_t block_end = std::min(offset + kScanBlockBytes, text.size());
    while (offset < block_end) {
      // Two-byte sequences are tested inline: a call for each takes Cyrillic text 35% longer.
      if (bytes[offset] >= 0xc2 && bytes[offset] <= 0xdf && offset + 1 < text.size() &&
          (bytes[offset + 1] & 0xc0) == 0x80) {
        offset += 2;
        continue;
      }
      utf8proc_int32_t code_point = bytes[offset];  // utf8proc sets it to -1 if it is invalid.
      const auto remaining_count = static_cast<utf8proc_ssize_t>(text.size() - offset);
      const utf8proc_ssize_t byte_count =
          code_point < 0x80 ? 1 : utf8proc_iterate(bytes + offset, remaining_count, &code_point);
      if (code_point < (allows_nul ? 0 : 1) || code_point == kSwappedBom) [[unlikely]] {
        return LineError(describe_invalid_text(code_point, text[offset]), &text[offset]);
      }
      offset += static_cast<std::size_t>(byte_count);
    }
  }
  return std::nullopt;
}

}  // namespace cli
