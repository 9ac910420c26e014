#include "normalization.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>

namespace bloomline::normalization {
namespace {

struct CodePoint {
  utf8proc_int32_t value = -1;  // Negative for a byte that starts no valid sequence.
  std::size_t byte_count = 1;
};

CodePoint decode_first(std::string_view text) {
  utf8proc_int32_t value = 0;
  const utf8proc_ssize_t byte_count =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                       static_cast<utf8proc_ssize_t>(text.size()), &value);
  return byte_count > 0 ? CodePoint{value, static_cast<std::size_t>(byte_count)} : CodePoint{};
}

bool is_continuation_byte(char byte) { return (static_cast<std::uint8_t>(byte) & 0xc0) == 0x80; }

CodePoint decode_last(std::string_view text) {
  std::size_t length = 1;
  while (length < std::min(text.size(), 4UZ) && is_continuation_byte(text[text.size() - length])) {
    ++length;
  }
  const CodePoint code_point = decode_first(text.substr(text.size() - length));
  return code_point.byte_count == length ? code_point : CodePoint{};
}

// The White_Space property of Unicode's PropList.txt, which utf8proc does not have.
bool is_whitespace(utf8proc_int32_t value) {
  return (value >= '\t' && value <= '\r') || value == ' ' || value == 0x85 || value == 0xa0 ||
         value == 0x1680 || (value >= 0x2000 && value <= 0x200a) || value == 0x2028 ||
         value == 0x2029 || value == 0x202f || value == 0x205f || value == 0x3000;
}

char fold_ascii_byte(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
}

// Folds `text`, which has at least kBlockBytes, in blocks whose loops vectorize. The last block may
// overlap the one before, which is harmless because folding is idempotent. So no scalar tail
// branches on the length.
template <std::size_t kBlockBytes>
bool fold_ascii_blocks(std::string_view text, char* output) {
  static_assert(kBlockBytes <= 16);
  std::uint64_t high_bits = 0;
  const auto fold_block = [&](std::size_t offset) {
    std::array<char, kBlockBytes> block;
    std::memcpy(block.data(), &text[offset], kBlockBytes);
    std::array<std::uint64_t, 2> words{};
    std::memcpy(words.data(), &text[offset], kBlockBytes);
    high_bits |= words[0] | words[1];
#pragma GCC unroll 1
    for (char& byte : block) byte = fold_ascii_byte(byte);
    std::memcpy(output + offset, block.data(), kBlockBytes);
  };
  const std::size_t last_offset = text.size() - kBlockBytes;
  fold_block(0);
  for (std::size_t offset = kBlockBytes; offset < last_offset; offset += kBlockBytes) {
    fold_block(offset);
  }
  fold_block(last_offset);
  return (high_bits & 0x8080808080808080) == 0;
}

// Unicode's stability policy: a case folding is at most three times as long as its input.
constexpr std::size_t kMaxExpansion = 3;

// Writes the UTF-8 of the case folding of `value`, and returns the end of the output.
char* write_folding(utf8proc_int32_t value, char* output) {
  std::array<utf8proc_int32_t, kMaxExpansion> folding{};
  const utf8proc_ssize_t count =
      utf8proc_decompose_char(value, folding.data(), folding.size(), UTF8PROC_CASEFOLD, nullptr);
  for (const utf8proc_int32_t part : std::span(folding).first(static_cast<std::size_t>(count))) {
    output += utf8proc_encode_char(part, reinterpret_cast<utf8proc_uint8_t*>(output));
  }
  return output;
}

struct TwoByteFolding {
  std::array<char, 2 * kMaxExpansion> bytes;
  std::uint16_t byte_count;
};

// A lookup table for the two-byte sequences, indexed by code point. They encode the accented Latin,
// Greek and Cyrillic letters, for which it replaces three calls of utf8proc.
const auto& get_two_byte_foldings() {
  static const auto kFoldings = [] {
    std::array<TwoByteFolding, 0x800> foldings{};
    for (std::size_t value = 0x80; value < foldings.size(); ++value) {
      char* const start = foldings[value].bytes.data();
      const char* const end = write_folding(static_cast<utf8proc_int32_t>(value), start);
      foldings[value].byte_count = static_cast<std::uint16_t>(end - start);
    }
    return foldings;
  }();
  return kFoldings;
}

// Whether `lead` starts a three-byte sequence in a range without case: the Indic scripts and Thai
// (U+0800 to U+0FFF), CJK (U+3000 to U+9FFF), or Hangul and private use (U+B000 to U+EFFF).
bool is_caseless_lead(std::uint8_t lead) {
  return lead == 0xe0 || (lead >= 0xe3 && lead <= 0xee && lead != 0xea);
}

// `output` has room for `kMaxExpansion * text.size()` bytes. Returns the end of the output.
char* fold_utf8(std::string_view text, char* output) {
  const auto& two_byte_foldings = get_two_byte_foldings();
  while (!text.empty()) {
    const auto lead = static_cast<std::uint8_t>(text[0]);
    if (lead < 0x80) {
      *output++ = fold_ascii_byte(text[0]);
      text.remove_prefix(1);
    } else if (lead >= 0xc2 && lead <= 0xdf && text.size() >= 2 && is_continuation_byte(text[1])) {
      const auto trail = static_cast<std::uint8_t>(text[1]);
      const TwoByteFolding& folding = two_byte_foldings[(lead & 0x1fU) << 6 | (trail & 0x3fU)];
      std::memcpy(output, folding.bytes.data(), folding.bytes.size());
      output += folding.byte_count;
      text.remove_prefix(2);
    } else if (is_caseless_lead(lead) && text.size() >= 3 && is_continuation_byte(text[1]) &&
               is_continuation_byte(text[2])) {
      output = std::copy_n(text.data(), 3, output);
      text.remove_prefix(3);
    } else {
      const auto [value, byte_count] = decode_first(text);
      output = value < 0 ? std::copy_n(text.data(), 1, output) : write_folding(value, output);
      text.remove_prefix(byte_count);
    }
  }
  return output;
}

}  // namespace

std::string_view trim_whitespace_slow(std::string_view text) noexcept {
  while (!text.empty() && may_be_whitespace(text.front())) {
    const CodePoint first = decode_first(text);
    if (!is_whitespace(first.value)) break;
    text.remove_prefix(first.byte_count);
  }
  while (!text.empty() && may_be_whitespace(text.back())) {
    const CodePoint last = decode_last(text);
    if (!is_whitespace(last.value)) break;
    text.remove_suffix(last.byte_count);
  }
  return text;
}

bool fold_ascii(std::string_view text, char* output) noexcept {
  if (text.size() > 16) return fold_ascii_blocks<16>(text, output);
  if (text.size() > 8) return fold_ascii_blocks<8>(text, output);
  if (text.size() >= 4) return fold_ascii_blocks<4>(text, output);
  return text.empty() || fold_ascii_blocks<1>(text, output);
}

void fold_case(std::string_view text, std::string& folded) {
  folded.resize_and_overwrite(kMaxExpansion * text.size(), [text](char* output, std::size_t) {
    if (fold_ascii(text, output)) return text.size();
    return static_cast<std::size_t>(fold_utf8(text, output) - output);
  });
}

}  // namespace bloomline::normalization
