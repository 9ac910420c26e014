// Rounding to the IEEE 754 formats. It uses integer operations only, so the CPU's rounding and
// denormal modes change nothing.
#pragma once

#include <algorithm>

#include "base/bits.hpp"
#include "hash/numbers.hpp"

namespace bloomline::detail {

// The magnitude significand * 2^exponent, and a sign.
struct BinaryNumber {
  std::uint64_t significand;
  std::int64_t exponent;
  bool is_negative = false;
};

// An infinity or a NaN yields a magnitude of at least 2^1024.
constexpr BinaryNumber split_double(std::uint64_t bits) {
  const auto field = static_cast<int>((bits & ~kDoubleSignBit) >> kDoubleFractionBits);
  const std::uint64_t implicit_bit = field != 0 ? std::uint64_t{1} << kDoubleFractionBits : 0;
  return {(bits & make_low_mask(kDoubleFractionBits)) | implicit_bit,
          std::max(field, 1) - kDoubleExponentBias - kDoubleFractionBits, bits >= kDoubleSignBit};
}

// An IEEE 754 format of 2, 4 or 8 bytes. Its functions take and return the bits of floats.
struct FloatFormat {
  std::size_t size;

  [[nodiscard]] constexpr int get_fraction_bit_count() const {
    return size == 2 ? 10 : size == 4 ? 23 : kDoubleFractionBits;
  }
  [[nodiscard]] constexpr std::uint64_t get_magnitude_mask() const {
    return make_low_mask(8 * size - 1);
  }
  [[nodiscard]] constexpr std::uint64_t get_sign_bit() const { return get_magnitude_mask() + 1; }
  [[nodiscard]] constexpr std::uint64_t get_infinity_bits() const {
    return get_magnitude_mask() >> get_fraction_bit_count() << get_fraction_bit_count();
  }

  // Rounds to nearest, with ties to even. An inexact significand must have at least 55 bits, and
  // its lowest bit set as a sticky bit.
  [[nodiscard]] constexpr std::uint64_t round_number(const BinaryNumber& number) const {
    const std::uint64_t sign = number.is_negative ? get_sign_bit() : 0;
    if (number.significand == 0) return sign;
    const int fraction_bit_count = get_fraction_bit_count();
    const auto max_field = static_cast<int>(get_infinity_bits() >> fraction_bit_count);
    const int zero_count = std::countl_zero(number.significand);
    const std::int64_t field = number.exponent + 63 - zero_count + max_field / 2;
    if (field >= max_field) return sign | get_infinity_bits();
    // A subnormal result keeps fewer bits.
    const std::int64_t shift = 62 - fraction_bit_count + std::max<std::int64_t>(1 - field, 0);
    if (shift >= 64) return sign;
    // The leading bit moves to position 62, which leaves room for the carry.
    const std::uint64_t normalized = number.significand << zero_count;
    const std::uint64_t bits = normalized >> 1 | (normalized & 1);
    const std::uint64_t rounded =
        (bits + (std::uint64_t{1} << (shift - 1)) - 1 + ((bits >> shift) & 1)) >> shift;
    // The implicit bit, and a carry from rounding, increment the exponent field.
    const auto base_field = static_cast<std::uint64_t>(std::max<std::int64_t>(field - 1, 0));
    return sign | ((base_field << fraction_bit_count) + rounded);
  }

  // Returns the equal double.
  [[nodiscard]] constexpr std::uint64_t widen_to_double(std::uint64_t bits) const {
    return size == 2   ? widen_float16_bits(static_cast<std::uint16_t>(bits))
           : size == 4 ? widen_float32_bits(static_cast<std::uint32_t>(bits))
                       : bits;
  }

  // Returns the value nearest to a double. A NaN becomes quiet, and keeps its high payload bits.
  [[nodiscard]] constexpr std::uint64_t round_double(std::uint64_t bits) const {
    if (size == 8) return bits;
    const std::uint64_t rounded = round_number(split_double(bits));
    if ((bits & ~kDoubleSignBit) <= kDoubleInfinityBits) return rounded;
    const std::uint64_t payload = (bits | kNanHash) & make_low_mask(kDoubleFractionBits);
    return rounded | payload >> (kDoubleFractionBits - get_fraction_bit_count());
  }
};

}  // namespace bloomline::detail
