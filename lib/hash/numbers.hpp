// The hashes of floats and times, as docs/format.md specifies. They use integer operations only, so
// the CPU's rounding and denormal modes change nothing. Each target inlines its own copy.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "bloomline/key.hpp"

namespace bloomline::detail {

inline constexpr std::uint64_t kDoubleSignBit = std::uint64_t{1} << 63;
inline constexpr std::uint64_t kDoubleInfinityBits = 0x7ff0000000000000;
inline constexpr std::uint64_t kNanHash = 0x7ff8000000000000;
inline constexpr int kDoubleFractionBits = 52;
inline constexpr int kDoubleExponentBias = 1023;

// It has no branch, so that loops vectorize.
[[gnu::always_inline]] inline std::uint64_t hash_double_bits(std::uint64_t bits) {
  const std::uint64_t magnitude = bits & ~kDoubleSignBit;
  // The value is significand / 2^shift.
  const std::uint64_t significand = (bits << (63 - kDoubleFractionBits)) | kDoubleSignBit;
  const std::uint64_t shift = (kDoubleExponentBias + 63) - (magnitude >> kDoubleFractionBits);
  const std::uint64_t integer = significand >> (shift & 63);
  const std::uint64_t lost_bits = ((integer << (shift & 63)) ^ significand) | (shift >> 6);
  const std::uint64_t sign_mask = 0 - (bits >> 63);
  std::uint64_t result = lost_bits == 0 ? (integer ^ sign_mask) - sign_mask : bits;
  result = magnitude == 0 ? 0 : result;
  return static_cast<std::int64_t>(magnitude) > std::int64_t{kDoubleInfinityBits} ? kNanHash
                                                                                  : result;
}

// Returns the bits of the double that equals an IEEE 754 float of a narrower format.
template <int kExponentBits, int kFractionBits>
constexpr std::uint64_t widen_float_bits(std::uint32_t bits) {
  constexpr int kMaxExponent = (1 << kExponentBits) - 1;
  const std::uint64_t sign = std::uint64_t{bits >> (kExponentBits + kFractionBits)} << 63;
  int exponent = static_cast<int>(bits >> kFractionBits) & kMaxExponent;
  std::uint64_t fraction = bits & ((1U << kFractionBits) - 1);
  if (exponent == kMaxExponent) {
    return sign | kDoubleInfinityBits | fraction << (kDoubleFractionBits - kFractionBits);
  }
  if (exponent == 0) {
    if (fraction == 0) return sign;
    const int shift = kFractionBits + 1 - std::bit_width(fraction);
    fraction = (fraction << shift) & ((1U << kFractionBits) - 1);
    exponent = 1 - shift;
  }
  const int biased_exponent = exponent - kMaxExponent / 2 + kDoubleExponentBias;
  return sign | static_cast<std::uint64_t>(biased_exponent) << kDoubleFractionBits |
         fraction << (kDoubleFractionBits - kFractionBits);
}

constexpr std::uint64_t widen_float32_bits(std::uint32_t bits) {
  return widen_float_bits<8, 23>(bits);
}

constexpr std::uint64_t widen_float16_bits(std::uint16_t bits) {
  return widen_float_bits<5, 10>(bits);
}

// `unit` must be valid.
constexpr std::uint64_t get_nanoseconds_per_unit(TimeUnit unit) {
  static constexpr std::array<std::uint64_t, 5> kNanoseconds = {86'400'000'000'000, 1'000'000'000,
                                                                1'000'000, 1'000, 1};
  return kNanoseconds[std::to_underlying(unit)];
}

// A short decimal has an unscaled value below this bound, and at most this scale. It hashes as its
// nearest double, which no other short decimal shares. Each such power of ten is a double.
inline constexpr std::uint64_t kShortDecimalBound = 1'000'000'000'000'000;
inline constexpr int kMaxShortDecimalScale = 22;

// Returns base^0 to base^kMaxShortDecimalScale.
template <class T>
consteval std::array<T, kMaxShortDecimalScale + 1> make_powers(T base) {
  std::array<T, kMaxShortDecimalScale + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = base * powers[i - 1];
  return powers;
}

inline constexpr auto kPowersOfTen = make_powers(10.0);
inline constexpr auto kPowersOfFive = make_powers(std::uint64_t{5});
// Modulo 2^64, so a product with one is the quotient of an exact division.
inline constexpr auto kInversePowersOfFive = make_powers(std::uint64_t{0xcccccccccccccccd});

}  // namespace bloomline::detail
