// Floats as Parquet stores them. Everything here works on bits, so the CPU's rounding and denormal
// modes change nothing.
#pragma once

#include <algorithm>

#include "base/bits.hpp"
#include "hash/numbers.hpp"
#include "parquet/hash.hpp"

namespace bloomline::detail::parquet {

// How a key relates to the values of a column.
enum class KeyClass : std::uint8_t {
  absent,   // The column cannot hold it.
  zero,     // A float that is stored with either sign.
  nan,      // A float that is stored with any sign and payload.
  unknown,  // Its stored form is not unique.
  held,     // It has exactly one stored form.
};

// An IEEE 754 format of 2, 4 or 8 bytes.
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

  // The values of KeyClass::held.
  [[nodiscard]] constexpr WordRange get_held_range() const {
    return {get_magnitude_mask(), 1, get_infinity_bits()};
  }

  // Parquet hashes a float's bits, and equal floats can differ in them.
  [[nodiscard]] constexpr KeyClass classify(std::uint64_t bits) const {
    if (get_held_range().contains(bits)) return KeyClass::held;
    return (bits & get_magnitude_mask()) == 0 ? KeyClass::zero : KeyClass::nan;
  }

  [[nodiscard]] std::array<std::uint64_t, 2> hash_zeros() const {
    return {hash_word(0, size), hash_word(get_sign_bit(), size)};
  }

  [[nodiscard]] bool check_zero(const FilterData& filter) const {
    return std::ranges::any_of(hash_zeros(), [&](std::uint64_t zero_hash) {
      return filter.kernels->check_one(filter, zero_hash);
    });
  }

  // Returns the bits of the equal double.
  [[nodiscard]] constexpr std::uint64_t widen(std::uint64_t bits) const {
    return size == 2   ? widen_float16_bits(static_cast<std::uint16_t>(bits))
           : size == 4 ? widen_float32_bits(static_cast<std::uint32_t>(bits))
                       : bits;
  }

  // Returns the bits of the value nearest to a double, with ties to even.
  [[nodiscard]] constexpr std::uint64_t narrow(std::uint64_t double_bits) const {
    if (size == 8) return double_bits;
    const int fraction_bit_count = get_fraction_bit_count();
    const std::uint64_t sign = double_bits >> 63 << (8 * size - 1);
    const std::uint64_t magnitude = double_bits & ~kDoubleSignBit;
    const std::uint64_t fraction = magnitude & make_low_mask(kDoubleFractionBits);
    int shift = kDoubleFractionBits - fraction_bit_count;
    if (magnitude > kDoubleInfinityBits) {
      const std::uint64_t quiet_bit = std::uint64_t{1} << (fraction_bit_count - 1);
      return sign | get_infinity_bits() | quiet_bit | fraction >> shift;
    }
    const auto max_exponent = static_cast<int>(get_infinity_bits() >> fraction_bit_count);
    const int exponent =
        static_cast<int>(magnitude >> kDoubleFractionBits) - kDoubleExponentBias + max_exponent / 2;
    if (exponent >= max_exponent) return sign | get_infinity_bits();
    // A subnormal result keeps fewer bits.
    shift += std::max(1 - exponent, 0);
    if (shift >= 64) return sign;
    const std::uint64_t significand = fraction | std::uint64_t{1} << kDoubleFractionBits;
    const std::uint64_t rounded =
        (significand + (std::uint64_t{1} << (shift - 1)) - 1 + ((significand >> shift) & 1)) >>
        shift;
    // The implicit bit, and a carry from rounding, increment the exponent field.
    return sign | ((static_cast<std::uint64_t>(std::max(exponent - 1, 0)) << fraction_bit_count) +
                   rounded);
  }
};

}  // namespace bloomline::detail::parquet
