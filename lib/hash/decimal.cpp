// The hash of a decimal or wide integer: the rules under "Numbers" in docs/format.md, in exact
// integer arithmetic.
#include <algorithm>
#include <optional>
#include <vector>

#include "base/bits.hpp"
#include "hash/mix.hpp"
#include "hash/numbers.hpp"

namespace bloomline {
namespace detail {
namespace {

// An unsigned integer in borrowed 64-bit digits, low digit first, without leading zeros.
using Digits = std::span<std::uint64_t>;

constexpr int kDoubleSignificandBits = kDoubleFractionBits + 1;
// The smallest subnormal double is 2 to this power.
constexpr int kMinDoubleExponent = 1 - kDoubleExponentBias - kDoubleFractionBits;

constexpr auto kPowersOfFive = [] {
  std::array<std::uint64_t, kMaxShortDecimalScale + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 5 * powers[i - 1];
  return powers;
}();

void trim_leading_zeros(Digits& digits) {
  while (!digits.empty() && digits.back() == 0) digits = digits.first(digits.size() - 1);
}

// 2^64 is 1 modulo 5, so a number and the sum of its digits have the same remainder.
bool is_multiple_of_five(Digits digits) {
  std::uint64_t sum = 0;
  for (const std::uint64_t digit : digits) sum += digit % 5;
  return sum % 5 == 0;
}

// Returns the remainder, and with kStore replaces `digits` with the quotient. It works on halves of
// digits, so that each division by the constant compiles to a multiply.
template <std::uint32_t kDivisor, bool kStore = true>
std::uint64_t divide_digits(Digits& digits) {
  std::uint64_t remainder = 0;
  for (std::size_t i = digits.size(); i-- > 0;) {
    const std::uint64_t high = remainder << 32 | digits[i] >> 32;
    const std::uint64_t low = (high % kDivisor) << 32 | (digits[i] & 0xffffffff);
    if (kStore) digits[i] = (high / kDivisor) << 32 | low / kDivisor;
    remainder = low % kDivisor;
  }
  trim_leading_zeros(digits);
  return remainder;
}

// Returns the number of trailing decimal zeros that it removed.
std::int64_t remove_trailing_zeros(Digits& digits) {
  constexpr std::uint32_t kSixZeros = 1'000'000;
  std::int64_t zero_count = 0;
  for (; digits[0] % 64 == 0 && divide_digits<kSixZeros, false>(digits) == 0; zero_count += 6) {
    divide_digits<kSixZeros>(digits);
  }
  for (; digits[0] % 2 == 0 && is_multiple_of_five(digits); ++zero_count) {
    divide_digits<10>(digits);
  }
  return zero_count;
}

// Returns the bits of the double significand * 2^exponent, if there is one. `significand` is not 0.
std::optional<std::uint64_t> make_double_bits(UInt128 significand, std::int64_t exponent) {
  if (significand >> kDoubleSignificandBits != 0 || exponent < kMinDoubleExponent) return {};
  const auto narrow = static_cast<std::uint64_t>(significand);
  // A subnormal runs out of exponent before its top bit reaches the implicit position.
  const std::int64_t shift = std::min<std::int64_t>(kDoubleSignificandBits - std::bit_width(narrow),
                                                    exponent - kMinDoubleExponent);
  const auto exponent_field = static_cast<std::uint64_t>(exponent - shift - kMinDoubleExponent);
  if (exponent_field >= 2 * kDoubleExponentBias) return {};
  return (exponent_field << kDoubleFractionBits) + (narrow << shift);
}

// Returns the bits of the double that equals digits * 10^power, if there is one.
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

// Returns the bits of the double that equals digits / 10^scale, if there is one. Destroys `digits`.
std::optional<std::uint64_t> find_fraction_double(Digits digits, std::int64_t scale) {
  if (-scale < kMinDoubleExponent) return {};
  for (std::int64_t i = 0; i < scale; ++i) {
    if (!is_multiple_of_five(digits)) return {};
    divide_digits<5>(digits);
  }
  return digits.size() == 1 ? make_double_bits(digits[0], -scale) : std::nullopt;
}

// Returns the bits of the double nearest to significand / 10^scale, for a short decimal.
std::uint64_t round_to_double(std::uint64_t significand, int scale) {
  const std::uint64_t divisor = kPowersOfFive[static_cast<std::size_t>(scale)];
  // The quotient gets 54 or 55 bits: those of the result, and at least one to round by.
  int shift = kDoubleSignificandBits + 1 + std::bit_width(divisor) - std::bit_width(significand);
  auto quotient = static_cast<std::uint64_t>((UInt128{significand} << shift) / divisor);
  const int extra_bit_count = std::bit_width(quotient) - kDoubleSignificandBits;
  // A division by an odd number is never a tie.
  quotient = ((quotient >> (extra_bit_count - 1)) + 1) >> 1;
  shift -= extra_bit_count;
  // A carry out of the significand increments the exponent field, as it should.
  return (static_cast<std::uint64_t>(-shift - scale - kMinDoubleExponent) << kDoubleFractionBits) +
         quotient;
}

// `digits` holds a two's complement integer, and is destroyed.
std::uint64_t hash_digits(Digits digits, std::int64_t scale) {
  const bool is_negative = !digits.empty() && (digits.back() >> 63) != 0;
  if (is_negative) negate_digits(digits);
  trim_leading_zeros(digits);
  if (digits.empty()) return 0;
  scale -= remove_trailing_zeros(digits);

  const std::uint64_t sign = is_negative ? kDoubleSignBit : 0;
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
