// Not public: from a hash to a block, as docs/format.md specifies. The mixer is written once, for
// one key and for a vector of keys. It is in a header so that the probe of one key can inline.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "bloomline/detail/cpp_standard.hpp"

namespace bloomline::detail {

// Even, so that a round is a bijection and distinct hashes never collide.
inline constexpr std::array<std::uint32_t, 4> kRoundMultipliers = {0x9e3779b2, 0xc2b2ae3e,
                                                                   0xcc9e2d52, 0xd3a2646e};

// Odd and close to 2^32, so that every byte of a product is uniform.
inline constexpr std::array<std::uint32_t, 2> kProbeMultipliers = {0xfd7046c5, 0xfe5b9a37};

// With one round fewer, some packed ids and strides had 1.3 times the model's FPR.
inline constexpr std::size_t kMixRoundCount = 3;

// SplitMix64's step, a bijection.
constexpr std::uint64_t mix64(std::uint64_t x) noexcept {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

constexpr std::uint64_t swap_halves(std::uint64_t x) noexcept { return std::rotl(x, 32); }

constexpr std::uint64_t multiply_low32(std::uint64_t x, std::uint32_t multiplier) noexcept {
  return (x & 0xffffffff) * multiplier;
}

// One round. `x` is a 64-bit word or a vector of them; every vector unit has this multiply.
#define BLOOMLINE_MIX_ROUND(x, round) \
  swap_halves((x) ^ multiply_low32((x), ::bloomline::detail::kRoundMultipliers[round]))

constexpr std::uint64_t mix_hash(std::uint64_t hash, std::uint64_t mixed_seed) noexcept {
  hash ^= mixed_seed;
  hash = BLOOMLINE_MIX_ROUND(hash, 0);
  hash = BLOOMLINE_MIX_ROUND(hash, 1);
  return BLOOMLINE_MIX_ROUND(hash, 2);
}

// Returns the 32 bits that select the block, in every layout.
constexpr std::uint32_t get_block_hash(std::uint64_t mixed) noexcept {
  return static_cast<std::uint32_t>((mixed ^ multiply_low32(mixed, kProbeMultipliers[0])) >> 32);
}

// `block_hash` has 32 bits.
constexpr std::uint64_t get_block_index(std::uint64_t block_hash,
                                        std::uint32_t block_count) noexcept {
  return (block_hash * block_count) >> 32;
}

}  // namespace bloomline::detail
