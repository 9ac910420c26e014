// Decimal, and the hash of a decimal or wide integer: the rules under "Numbers" in docs/format.md.
#include "hash/decimal.hpp"

#include <vector>

#include "hash/mix.hpp"

namespace bloomline {
namespace detail {
namespace {

constexpr FloatFormat kDoubleFormat{sizeof(double)};
constexpr int kDoubleSignificandBits = kDoubleFractionBits + 1;
// The smallest subnormal double is 2 to this power.
constexpr int kMinDoubleExponent = 1 - kDoubleExponentBias - kDoubleFractionBits;

void trim_leading_zeros(Digits& digits) {
  while (!digits.empty() && digits.back() == 0) digits = digits.first(digits.size() - 1);
}

// 2^64 is 1 modulo 5, so a number and the sum of its digits have the same remainder.
std::uint64_t get_remainder_of_five(Digits digits) {
  UInt128 sum = 0;
  for (const std::uint64_t digit : digits) sum += digit;
  return static_cast<std::uint64_t>(sum % 5);
}

// Returns the remainder, and with kStore replaces `digits` with the trimmed quotient. It is long
// division on halves of digits, so that each division by a constant compiles to a multiply.
template <bool kStore = true>
[[gnu::always_inline]] inline std::uint64_t divide_digits(Digits& digits, std::uint32_t divisor) {
  std::uint64_t remainder = 0;
  for (std::size_t i = digits.size(); i-- > 0;) {
    const std::uint64_t high = remainder << 32 | digits[i] >> 32;
    const std::uint64_t low = (high % divisor) << 32 | (digits[i] & 0xffffffff);
    if (kStore) digits[i] = (high / divisor) << 32 | low / divisor;
    remainder = low % divisor;
  }
  trim_leading_zeros(digits);
  return remainder;
}

// Returns the carry out of the last digit.
std::uint64_t multiply_digits(Digits digits, std::uint32_t factor) {
  UInt128 product = 0;
  for (std::uint64_t& digit : digits) {
    product = UInt128{digit} * factor + (product >> 64);
    digit = static_cast<std::uint64_t>(product);
  }
  return static_cast<std::uint64_t>(product >> 64);
}

// Multiplies by base^exponent, for a base of at most 10, in 32-bit factors. Returns whether the
// result is exact: a quotient is truncated, and a product wraps.
bool scale_digits(Digits digits, std::uint32_t base, std::int64_t exponent) {
  // Past this many powers, any value but zero has already overflowed or become a fraction.
  std::int64_t power_count = std::min<std::int64_t>(std::abs(exponent), 64 * std::ssize(digits));
  if (exponent < 0) trim_leading_zeros(digits);
  std::uint64_t lost_bits = 0;
  while (power_count > 0) {
    std::uint32_t factor = 1;
    for (; power_count > 0 && factor <= UINT32_MAX / 10; --power_count) factor *= base;
    lost_bits |= exponent < 0 ? divide_digits(digits, factor) : multiply_digits(digits, factor);
  }
  return lost_bits == 0;
}

// Returns the number of trailing decimal zeros that it removed. `digits` is not 0.
std::int64_t remove_trailing_zeros(Digits& digits) {
  constexpr std::uint32_t kSixZeros = 1'000'000;
  std::int64_t zero_count = 0;
  for (; digits[0] % 64 == 0 && divide_digits<false>(digits, kSixZeros) == 0; zero_count += 6) {
    divide_digits(digits, kSixZeros);
  }
  // One test, because a branch on the parity alone is unpredictable.
  for (; (digits[0] % 2 | get_remainder_of_five(digits)) == 0; ++zero_count) {
    divide_digits(digits, 10);
  }
  return zero_count;
}

// Returns the bits of the double significand * 2^exponent, if there is one. `significand` is not 0.
std::optional<std::uint64_t> make_double_bits(UInt128 significand, std::int64_t exponent) {
  if (significand >> kDoubleSignificandBits != 0 || exponent < kMinDoubleExponent) return {};
  const std::uint64_t bits =
      kDoubleFormat.round_number({static_cast<std::uint64_t>(significand), exponent});
  return bits != kDoubleInfinityBits ? std::optional(bits) : std::nullopt;
}

// Returns the bits of the double that equals digits * 10^power, if there is one. The odd
// part of that product must fit the significand.
std::optional<std::uint64_t> find_integer_double(Digits digits, std::int64_t power) {
  if (power >= std::ssize(kPowersOfFive)) return {};
  const auto low = std::ranges::find_if(digits, [](std::uint64_t digit) { return digit != 0; });
  const auto digit_count = digits.end() - low;
  if (digit_count > 2) return {};
  const int zero_count = std::countr_zero(*low);
  const UInt128 odd_part = (UInt128{digit_count == 2 ? low[1] : 0} << 64 | *low) >> zero_count;
  if (odd_part >> kDoubleSignificandBits != 0) return {};
  return make_double_bits(odd_part * kPowersOfFive[static_cast<std::size_t>(power)],
                          64 * (low - digits.begin()) + zero_count + power);
}

// Returns the bits of the double that equals digits / 10^scale, if there is one, for which
// 5^scale must divide `digits`. It destroys `digits`.
std::optional<std::uint64_t> find_fraction_double(Digits digits, std::int64_t scale) {
  if (-scale < kMinDoubleExponent) return {};
  // An exact quotient is a product with the inverse. This rejects nearly all values at once.
  if (scale <= kMaxShortDecimalScale &&
      digits[0] * kInversePowersOfFive[static_cast<std::size_t>(scale)] >> kDoubleSignificandBits !=
          0) {
    return {};
  }
  for (std::int64_t i = 0; i < scale; ++i) {
    if (get_remainder_of_five(digits) != 0) return {};
    divide_digits(digits, 5);
  }
  return digits.size() == 1 ? make_double_bits(digits[0], -scale) : std::nullopt;
}

// Returns the bits of the double nearest to significand / 10^scale, for a short decimal.
std::uint64_t round_to_double(std::uint64_t significand, int scale) {
  const std::uint64_t divisor = kPowersOfFive[static_cast<std::size_t>(scale)];
  // The quotient gets 63 or 64 bits. An exact one ends in zeros, so the sticky bit is always safe.
  const int shift = 63 + std::bit_width(divisor) - std::bit_width(significand);
  const auto quotient = static_cast<std::uint64_t>((UInt128{significand} << shift) / divisor);
  return kDoubleFormat.round_number({quotient | 1, -shift - scale});
}

// `digits` holds a two's complement integer, and is destroyed.
[[gnu::flatten]] std::uint64_t hash_digits(Digits digits, std::int64_t scale) {
  const bool is_negative = !digits.empty() && (digits.back() >> 63) != 0;
  negate_digits(digits, is_negative);
  trim_leading_zeros(digits);
  if (digits.empty()) return 0;
  scale -= remove_trailing_zeros(digits);

  const std::uint64_t sign = std::uint64_t{is_negative} << 63;
  constexpr int kMaxPowerOfTen = 19;  // In 64 bits.
  if (digits.size() == 1 && scale <= 0 && -scale <= kMaxPowerOfTen) {
    const UInt128 integer =
        UInt128{digits[0]} * (kPowersOfFive[static_cast<std::size_t>(-scale)] << -scale);
    if (integer >> 64 == 0) return static_cast<std::uint64_t>(is_negative ? 0 - integer : integer);
  }
  if (digits.size() == 1 && digits[0] < kShortDecimalBound && scale >= 1 &&
      scale <= kMaxShortDecimalScale) {
    return sign | round_to_double(digits[0], static_cast<int>(scale));
  }
  auto digits_hash = static_cast<std::uint64_t>(2 * scale + is_negative);
  for (const std::uint64_t digit : digits) digits_hash = combine_hashes(digits_hash, digit);
  const auto bits =
      scale <= 0 ? find_integer_double(digits, -scale) : find_fraction_double(digits, scale);
  return bits ? sign | *bits : digits_hash;
}

}  // namespace

bool Decimal::change_scale(std::int32_t new_scale) {
  const std::int64_t exponent = std::int64_t{new_scale} - std::exchange(scale, new_scale);
  return scale_digits(magnitude, 10, exponent);
}

// The value is magnitude * 5^-scale * 2^-scale. Before a division, the magnitude is shifted left so
// that the quotient keeps at least 64 bits. All discarded bits are ORed into a sticky bit.
BinaryNumber Decimal::to_binary() const {
  if (has_one_digit() && (scale == 0 || magnitude[0] == 0)) return {magnitude[0], 0, is_negative};
  constexpr int kMaxScale = 410;  // Beyond it, every value rounds to zero or to infinity.
  constexpr int kPowersPerDigit = 27;
  const int clamped_scale = std::clamp(scale, -kMaxScale, kMaxScale);
  const int extra_digit_count = std::abs(clamped_scale) / kPowersPerDigit + 2;
  const int offset = clamped_scale > 0 ? extra_digit_count : 0;
  std::array<std::uint64_t, kMaxBytes / 8 + kMaxScale / kPowersPerDigit + 2> buffer;
  Digits digits(buffer.data(), magnitude.size() + static_cast<std::size_t>(extra_digit_count));
  std::ranges::fill(digits, 0);
  std::ranges::copy(magnitude, digits.begin() + offset);
  bool is_inexact = !scale_digits(digits, 5, -clamped_scale);
  trim_leading_zeros(digits);

  const std::size_t low_index = std::max<std::size_t>(digits.size(), 2) - 2;
  const int shift = std::bit_width(buffer[low_index + 1]);
  const UInt128 top = UInt128{buffer[low_index + 1]} << 64 | buffer[low_index];
  is_inexact |= (top >> shift << shift) != top;
  for (const std::uint64_t digit : digits.first(low_index)) is_inexact |= digit != 0;
  return {static_cast<std::uint64_t>(top >> shift) | std::uint64_t{is_inexact},
          64 * (static_cast<int>(low_index) - offset) + shift - clamped_scale, is_negative};
}

std::string Decimal::to_string() const {
  std::string text;
  Integer quotient = magnitude;
  for (Digits digits = quotient; !digits.empty();) {
    text.push_back(static_cast<char>('0' + divide_digits(digits, 10)));
  }
  if (is_negative) text.push_back('-');
  std::ranges::reverse(text);
  return scale == 0 ? text : text + 'e' + std::to_string(-std::int64_t{scale});
}

// With an odd significand, significand / 2^n has exactly n fraction digits, and its unscaled value
// is significand * 5^n.
std::optional<Decimal> find_exact_decimal(std::uint64_t double_bits, std::int32_t max_scale) {
  const BinaryNumber number = split_double(double_bits);
  if (number.significand == 0) return Decimal{};
  const int zero_count = std::countr_zero(number.significand);
  const auto exponent = static_cast<std::int32_t>(number.exponent + zero_count);
  Decimal value{{number.significand >> zero_count}, number.is_negative, std::max(-exponent, 0)};
  if (value.scale > max_scale ||
      !scale_digits(value.magnitude, exponent < 0 ? 5 : 2, std::abs(exponent))) {
    return std::nullopt;
  }
  return value;
}

// A double has more precision than a short decimal. So the only candidate is the double rounded to
// the largest scale at which it is short.
std::optional<Decimal> find_short_decimal(std::uint64_t double_bits, std::int32_t max_scale) {
  constexpr int kMinExponent = -126;  // That of 10^-22.
  const BinaryNumber number = split_double(double_bits);
  if (number.exponent < kMinExponent) return std::nullopt;
  // From a scale of -exponent on, the unscaled value is at least 2^52.
  const auto first_scale =
      std::min({max_scale, kMaxShortDecimalScale, static_cast<int>(-number.exponent - 1)});
  for (int scale = first_scale; scale >= 1; --scale) {
    const UInt128 product =
        UInt128{number.significand} * kPowersOfFive[static_cast<std::size_t>(scale)];
    const UInt128 rounded = ((product >> (-number.exponent - scale - 1)) + 1) >> 1;
    if (rounded >= kShortDecimalBound) continue;
    const auto unscaled = static_cast<std::uint64_t>(rounded);
    if (unscaled == 0 || round_to_double(unscaled, scale) != (double_bits & ~kDoubleSignBit)) break;
    return Decimal{{unscaled}, number.is_negative, scale};
  }
  return std::nullopt;
}

std::uint64_t hash_int128(std::uint64_t low, std::uint64_t high, bool is_signed) noexcept {
  const std::uint64_t sign_digit = is_signed ? 0 - (high >> 63) : 0;
  if (high == 0 || (high == sign_digit && low != 0)) return low;
  std::array digits = {low, high, sign_digit};
  return hash_digits(digits, 0);
}

}  // namespace detail

std::uint64_t hash_decimal(Bytes unscaled, std::int32_t scale) {
  if (unscaled.empty()) return 0;
  const std::size_t digit_count = detail::ceil_div(unscaled.size(), 8);
  std::array<std::uint64_t, 8> stack_digits;
  std::vector<std::uint64_t> heap_digits(digit_count > stack_digits.size() ? digit_count : 0);
  const std::span digits(heap_digits.empty() ? stack_digits.data() : heap_digits.data(),
                         digit_count);
  digits.back() = 0 - (std::to_integer<std::uint64_t>(unscaled.back()) >> 7);
  std::memcpy(digits.data(), unscaled.data(), unscaled.size());
  return detail::hash_digits(digits, scale);
}

}  // namespace bloomline
