#include "input/text/lines.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "input/text/unicode.hpp"
#include "system/simd.hpp"

namespace cli {
namespace {

// What match_bytes() reads.
constexpr std::size_t kBlockBytes = kPaddingBytes;

// `second` followed by `first` counts once. The inner loop is branch-free, so that it vectorizes.
BLOOMLINE_CPU_DISPATCH std::uint64_t count_terminators(std::string_view text, char first,
                                                       char second) {
  const auto ends_line = [=](char byte, char next_byte) {
    return static_cast<std::uint8_t>((byte == first) | ((byte == second) & (next_byte != first)));
  };
  // The largest multiple of the vector size whose count fits in a byte.
  constexpr std::size_t kStride = 3 * kBlockBytes;
  std::uint64_t line_count = 0;
  for (; text.size() > kStride; text.remove_prefix(kStride)) {
    std::uint8_t count = 0;
    for (std::size_t i = 0; i < kStride; ++i) count += ends_line(text[i], text[i + 1]);
    line_count += count;
  }
  for (; text.size() > 1; text.remove_prefix(1)) line_count += ends_line(text[0], text[1]);
  return line_count + (text.ends_with(first) || text.ends_with(second) ? 1 : 0);
}

BLOOMLINE_CPU_DISPATCH std::span<std::string_view> split_at_terminators(
    std::string_view text, char first, char second, std::vector<std::string_view>& storage) {
  const char* line_start = text.data();
  std::size_t line_count = 0;
  for (std::size_t offset = 0; offset < text.size(); offset += kBlockBytes) {
    if (storage.size() < line_count + kBlockBytes) storage.resize(2 * line_count + kBlockBytes);
    std::string_view* const lines = storage.data();
    const char* const block = text.data() + offset;
    std::uint64_t bits = match_bytes(block, first, second);
    if (text.size() - offset < kBlockBytes) {
      bits &= (std::uint64_t{1} << (text.size() - offset)) - 1;
    }
    for (; bits != 0; bits &= bits - 1) {
      const char* const line_end = block + std::countr_zero(bits);
      lines[line_count] = {line_start, line_end};
      line_count += line_end != line_start;
      line_start = line_end + 1;
    }
  }
  return std::span(storage).first(line_count);
}

}  // namespace

std::string_view LineSyntax::get_first_line(std::string_view text) const {
  std::string_view line(text.begin(),
                        std::ranges::find_if(text, [&](char byte) { return is_terminator(byte); }));
  if (strips_trailing_cr_ && line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::string_view LineSyntax::get_complete_lines(std::string_view text) const {
  while (!text.empty() && !is_terminator(text.back())) text.remove_suffix(1);
  return text;
}

std::uint64_t LineSyntax::count_lines(std::string_view text) const {
  return count_terminators(text, terminator_, alternate_terminator_);
}

std::span<std::string_view> LineSyntax::split_lines(std::string_view text,
                                                    std::vector<std::string_view>& storage) const {
  const std::span lines = split_at_terminators(text, terminator_, alternate_terminator_, storage);
  if (!strips_trailing_cr_) return lines;
  for (std::string_view& line : lines) line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  return {lines.begin(), std::ranges::remove_if(lines, &std::string_view::empty).begin()};
}

std::size_t LineSyntax::remove_boms(std::span<char> text, bool splits_line) const {
  std::string_view unread(text.data(), text.size());
  char* end = text.data();
  while (true) {
    const std::string_view segment = unread.substr(0, unread.find(kUtf8Bom));
    if (end != segment.data()) std::memmove(end, segment.data(), segment.size());
    end += segment.size();
    if (segment.size() == unread.size()) return static_cast<std::size_t>(end - text.data());
    unread.remove_prefix(segment.size() + kUtf8Bom.size());
    if (splits_line && end != text.data() && !is_terminator(end[-1])) *end++ = terminator_;
  }
}

}  // namespace cli
