// Exact arithmetic on decimals. A decimal equals a double here exactly when the two are one key
// under "Numbers" in docs/format.md.
#pragma once

#include <cassert>
#include <optional>
#include <span>
#include <string>

#include "hash/float_format.hpp"

namespace bloomline::detail {

// An unsigned integer in borrowed 64-bit digits, low digit first.
using Digits = std::span<std::uint64_t>;

// Replaces `digits` with its two's complement if `is_negative`. It has no branch on that.
constexpr void negate_digits(Digits digits, bool is_negative = true) {
  bool carry = is_negative;
  for (std::uint64_t& digit : digits) {
    digit = (digit ^ (0 - std::uint64_t{is_negative})) + carry;
    carry &= digit == 0;
  }
}

// The number magnitude / 10^scale, and a sign. Zero is never negative.
struct Decimal {
  static constexpr std::size_t kMaxBytes = 32;
  using Integer = std::array<std::uint64_t, kMaxBytes / 8>;

  Integer magnitude;
  bool is_negative;
  std::int32_t scale;

  // Reads a little-endian unscaled value of 8, 16 or 32 bytes.
  static Decimal load_unscaled(const void* bytes, std::size_t size, bool is_signed,
                               std::int32_t scale) {
    assert(size == 8 || size == 16 || size == kMaxBytes);
    const std::size_t digit_count = size / 8;
    Decimal value{{}, is_signed && load_unaligned<std::int64_t>(bytes, digit_count - 1) < 0, scale};
    for (std::size_t i = 0; i < value.magnitude.size(); ++i) {
      value.magnitude[i] = i < digit_count ? load_unaligned<std::uint64_t>(bytes, i)
                                           : 0 - std::uint64_t{value.is_negative};
    }
    negate_digits(value.magnitude, value.is_negative);
    return value;
  }

  // Keeps the value and changes the scale. Returns false, and leaves an unspecified value, if the
  // new magnitude is a fraction or overflows.
  [[nodiscard]] bool change_scale(std::int32_t new_scale);

  [[nodiscard]] bool has_one_digit() const {
    return (magnitude[1] | magnitude[2] | magnitude[3]) == 0;
  }

  // Returns the value in the form that FloatFormat::round_number takes.
  [[nodiscard]] BinaryNumber to_binary() const;
  // Returns text such as "-15e-1".
  [[nodiscard]] std::string to_string() const;
};

// Returns the exact value of a double, if it has at most `max_scale` fraction digits.
std::optional<Decimal> find_exact_decimal(std::uint64_t double_bits, std::int32_t max_scale);

// Likewise for the short decimal whose nearest double it is: 19.99 for the double 19.99.
std::optional<Decimal> find_short_decimal(std::uint64_t double_bits, std::int32_t max_scale);

}  // namespace bloomline::detail
