#include "input/text/validation.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdint>

#include "system/simd.hpp"

namespace cli {
namespace {

constexpr std::size_t kAsciiBlockBytes = 64;

// What a BOM decodes to in the wrong byte order.
constexpr utf8proc_int32_t kSwappedBom = 0xfffe;

// Whether all bytes of a block are in [1, 127]. The loop is branch-free, so that it vectorizes.
bool is_ascii_block(const char* block) {
  std::uint8_t high_bits = 0;
  for (std::size_t i = 0; i < kAsciiBlockBytes; ++i) {
    const auto byte = static_cast<std::uint8_t>(block[i]);
    high_bits |= static_cast<std::uint8_t>(byte | (byte - 1));
  }
  return high_bits < 0x80;
}

// Returns the offset of the first block from `offset` on that is not ASCII, or is incomplete.
BLOOMLINE_CPU_DISPATCH std::size_t skip_ascii_blocks(std::string_view text, std::size_t offset) {
  while (text.size() - offset >= kAsciiBlockBytes && is_ascii_block(&text[offset])) {
    offset += kAsciiBlockBytes;
  }
  return offset;
}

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
    offset = skip_ascii_blocks(text, offset);
    const std::size_t block_end = std::min(offset + kAsciiBlockBytes, text.size());
    while (offset < block_end) {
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
