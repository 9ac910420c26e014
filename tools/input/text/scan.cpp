#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/text/scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <bit>
#include <cassert>

#include "input/text/scan.hpp"

HWY_BEFORE_NAMESPACE();
namespace cli::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<std::int8_t, kScanBlockBytes> kTag;

HWY_INLINE hn::Vec<decltype(kTag)> load_bytes(const char* bytes) {
  return hn::LoadU(kTag, reinterpret_cast<const std::int8_t*>(bytes));
}

// Bitmap indexing: each block becomes a mask of its terminators, and each set bit ends a line. On
// short lines, this is faster than a memchr for each line. The padding may match, so it is cleared.
std::size_t find_lines(std::string_view text, char terminator,
                       std::vector<std::string_view>& storage) {
  const auto terminators = hn::Set(kTag, static_cast<std::int8_t>(terminator));
  const char* line_start = text.data();
  std::size_t line_count = 0;
  for (std::size_t offset = 0; offset < text.size(); offset += kScanBlockBytes) {
    const char* const block = text.data() + offset;
    std::uint64_t mask = 0;
    for (std::size_t i = 0; i < kScanBlockBytes; i += hn::Lanes(kTag)) {
      std::uint64_t bits = 0;
      hn::StoreMaskBits(kTag, hn::Eq(load_bytes(block + i), terminators),
                        reinterpret_cast<std::uint8_t*>(&bits));
      mask |= bits << i;
    }
    if (text.size() - offset < kScanBlockBytes) mask &= (1ULL << (text.size() - offset)) - 1;

    if (storage.size() < line_count + kScanBlockBytes) {
      storage.resize(2 * line_count + kScanBlockBytes);
    }
    for (std::string_view* const lines = storage.data(); mask != 0; mask &= mask - 1) {
      const char* const line_end = block + std::countr_zero(mask);
      lines[line_count++] = {line_start, line_end};
      line_start = line_end + 1;
    }
  }
  return line_count;
}

// As signed bytes, those in [1, 127] are the positive ones.
std::size_t skip_ascii_blocks(std::string_view text) {
  std::size_t offset = 0;
  for (; text.size() - offset >= kScanBlockBytes; offset += kScanBlockBytes) {
    auto minimum = load_bytes(&text[offset]);
    for (std::size_t i = hn::Lanes(kTag); i < kScanBlockBytes; i += hn::Lanes(kTag)) {
      minimum = hn::Min(minimum, load_bytes(&text[offset + i]));
    }
    if (!hn::AllTrue(kTag, hn::Gt(minimum, hn::Zero(kTag)))) break;
  }
  return offset;
}

}  // namespace
}  // namespace cli::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cli {

HWY_EXPORT(find_lines);
HWY_EXPORT(skip_ascii_blocks);

std::span<std::string_view> split_lines(std::string_view text, char terminator,
                                        std::vector<std::string_view>& storage) {
  assert(text.empty() || text.ends_with(terminator));
  const std::size_t line_count = HWY_DYNAMIC_DISPATCH(find_lines)(text, terminator, storage);
  return std::span(storage).first(line_count);
}

std::size_t measure_ascii_blocks(std::string_view text) {
  return HWY_DYNAMIC_DISPATCH(skip_ascii_blocks)(text);
}

}  // namespace cli
#endif
