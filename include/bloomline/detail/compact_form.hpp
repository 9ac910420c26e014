// Not public: the trailer of the compact form, as docs/format.md specifies.
#pragma once

#include <bit>

#include "bloomline/detail/format_calls.hpp"
#include "bloomline/detail/key_mask.hpp"

namespace bloomline::detail {

// The first 8 bytes of the trailer. A seed other than 0 follows them. It must not precede them: a
// cut could then leave it as the last 8 bytes, and a seed may have any value.
struct CompactDescriptor {
  static constexpr std::uint8_t kVersion = 3;
  static constexpr std::uint8_t kIgnoreCase = 1;
  static constexpr std::uint8_t kTrim = 2;
  static constexpr std::uint8_t kRegisterBlocked = 4;
  static constexpr std::uint8_t kHasSeed = 8;
  // The stored word is XORed with this. A filter of any load is then unlikely to hold it in a
  // block, where the fields alone, which are mostly zero bits, would resemble a word of a sparse
  // filter.
  static constexpr std::uint64_t kPattern = 0xb4d2'6c39'a5c3'965a;
  // Those of the key kind, which changes no result.
  static constexpr std::uint64_t kIgnoredBits = std::uint64_t{3} << 56;

  std::uint32_t block_count = 0;
  std::uint8_t version = kVersion;
  std::uint8_t k = 0;
  std::uint8_t flags = 0;
  KeyKind key_kind = KeyKind::unspecified;

  // `mask_id` is a result of make_mask_id. The block count and the key kind are left unset.
  static constexpr CompactDescriptor make(std::uint16_t mask_id, std::uint64_t seed,
                                          KeyNormalization normalization) noexcept {
    const bool is_register_blocked = mask_id == make_mask_id(BlockFormat::register_blocked, 4);
    return {.k = static_cast<std::uint8_t>(mask_id >> 8),
            .flags = static_cast<std::uint8_t>(
                (normalization.ignore_case ? kIgnoreCase : 0) | (normalization.trim ? kTrim : 0) |
                (is_register_blocked ? kRegisterBlocked : 0) | (seed != 0 ? kHasSeed : 0))};
  }

  static constexpr CompactDescriptor decode(std::uint64_t word) noexcept {
    return std::bit_cast<CompactDescriptor>(word ^ kPattern);
  }

  [[nodiscard]] constexpr std::uint64_t encode() const noexcept {
    return std::bit_cast<std::uint64_t>(*this) ^ kPattern;
  }

  [[nodiscard]] constexpr std::size_t get_trailer_size() const noexcept {
    return (flags & kHasSeed) != 0 ? 16 : 8;
  }
};

// Checks a compact form of any settings. `applied_flags` has the reader's key normalization.
BLOOMLINE_API bool check_compact_hash(const std::byte* data, std::size_t size, std::uint64_t hash,
                                      std::uint8_t applied_flags) noexcept;
BLOOMLINE_API FilterData open_compact(FilterFamily family, Bytes bytes, KeyNormalization applied);
BLOOMLINE_API std::size_t get_compact_size(const FilterData& filter) noexcept;
BLOOMLINE_API void write_compact(const FilterData& filter, ByteSink sink);

}  // namespace bloomline::detail
