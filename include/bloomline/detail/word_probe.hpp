// Not public: one key in Layout::register_blocked, as docs/format.md specifies. It needs no vector
// instruction, so it inlines into the caller.
#pragma once

#include <cstring>

#include "bloomline/detail/filter_data.hpp"
#include "bloomline/detail/mixer.hpp"

namespace bloomline::detail {

// For two nibbles, the bits that they select in the two 16-bit lanes of a 32-bit half.
inline constexpr auto kHalfWordMasks = [] {
  std::array<std::uint32_t, 256> masks{};
  for (std::uint32_t i = 0; i < masks.size(); ++i) masks[i] = 1U << i % 16 | 0x10000U << i / 16;
  return masks;
}();

inline std::uint64_t load_word(const std::byte* address) noexcept {
  std::uint64_t word = 0;
  std::memcpy(&word, address, sizeof word);
  return word;
}

struct WordProbe {
  std::uint64_t block_hash;
  std::uint64_t word_index;  // Within the block.
  std::uint64_t mask;
};

inline WordProbe compute_word_probe(std::uint64_t hash, std::uint64_t mixed_seed) noexcept {
  const std::uint64_t mixed = mix_hash(hash, mixed_seed);
  const std::uint64_t product = multiply_low32(mixed, kProbeMultipliers[0]);
  const auto nibbles = static_cast<std::uint32_t>(product) & 0x0f0f0f0f;
  const std::uint32_t pairs = nibbles | nibbles >> 12;
  return {get_block_hash(mixed), (product >> 32) % 8,
          kHalfWordMasks[pairs & 0xff] | std::uint64_t{kHalfWordMasks[(pairs >> 8) & 0xff]} << 32};
}

inline std::byte* find_word(const FilterData& filter, const WordProbe& probe) noexcept {
  return filter.blocks +
         8 * (8 * get_block_index(probe.block_hash, filter.block_count) + probe.word_index);
}

inline bool check_word(const FilterData& filter, std::uint64_t hash) noexcept {
  const WordProbe probe = compute_word_probe(hash, filter.mixed_seed);
  return (load_word(find_word(filter, probe)) & probe.mask) == probe.mask;
}

inline void add_word(const FilterData& filter, std::uint64_t hash) noexcept {
  const WordProbe probe = compute_word_probe(hash, filter.mixed_seed);
  std::byte* const address = find_word(filter, probe);
  const std::uint64_t word = load_word(address) | probe.mask;
  std::memcpy(address, &word, sizeof word);
}

}  // namespace bloomline::detail
