// The hash of decimals and wide integers, as "Numbers" in docs/format.md specifies. It works on
// decimal strings, which is slow and has no step in common with the library's arithmetic.
#pragma once

#include <algorithm>
#include <charconv>
#include <span>
#include <string>
#include <vector>

#include "key_hash.hpp"

namespace bloomline::reference {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

// Returns the decimal digits of an unsigned little-endian integer. Zero has none.
inline std::string to_decimal_digits(std::vector<std::uint8_t> magnitude) {
  std::string digits;
  while (true) {
    while (!magnitude.empty() && magnitude.back() == 0) magnitude.pop_back();
    if (magnitude.empty()) return digits;
    unsigned remainder = 0;
    for (std::size_t i = magnitude.size(); i-- > 0; remainder %= 10) {
      remainder = 256 * remainder + magnitude[i];
      magnitude[i] = static_cast<std::uint8_t>(remainder / 10);
    }
    digits.insert(digits.begin(), static_cast<char>('0' + remainder));
  }
}

// Returns the 64-bit digits of a decimal string, least significant first.
inline std::vector<std::uint64_t> to_binary_digits(std::string_view digits) {
  std::vector<std::uint64_t> words;
  for (const char digit : digits) {
    auto carry = static_cast<UInt128>(digit - '0');
    for (std::uint64_t& word : words) {
      carry += UInt128{word} * 10;
      word = static_cast<std::uint64_t>(carry);
      carry >>= 64;
    }
    if (carry != 0) words.push_back(static_cast<std::uint64_t>(carry));
  }
  return words;
}

// Returns every significant decimal digit of a positive double. There are at most 767.
inline std::string get_exact_digits(double value) {
  std::string text(800, 0);
  std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::scientific, 766);
  text.erase(text.find('e')).erase(1, 1);
  return text.erase(text.find_last_not_of('0') + 1);
}

// The value is `magnitude / 10^scale`. m and s are the variables of docs/format.md.
inline std::uint64_t hash_number(bool is_negative, std::vector<std::uint8_t> magnitude,
                                 std::int64_t scale) {
  std::string m = to_decimal_digits(std::move(magnitude));
  if (m.empty()) return 0;
  std::int64_t s = scale;
  for (; m.back() == '0'; --s) m.pop_back();

  if (s <= 0 && s > -20) {
    const auto words = to_binary_digits(m + std::string(static_cast<std::size_t>(-s), '0'));
    if (words.size() == 1) return is_negative ? 0 - words[0] : words[0];
  }
  const std::string text = m + "e" + std::to_string(-s);
  double nearest = 0;  // It stays 0 if the value is out of range.
  std::from_chars(text.data(), text.data() + text.size(), nearest);
  if ((nearest != 0 && get_exact_digits(nearest) == m) || (m.size() <= 15 && s >= 1 && s <= 22)) {
    return std::bit_cast<std::uint64_t>(is_negative ? -nearest : nearest);
  }
  std::uint64_t result = hash(2 * s + is_negative);
  for (const std::uint64_t word : to_binary_digits(m)) result = combine(result, word);
  return result;
}

// `unscaled` is a little-endian two's complement integer.
inline std::uint64_t hash_decimal(std::vector<std::uint8_t> unscaled, std::int64_t scale) {
  const bool is_negative = !unscaled.empty() && unscaled.back() >= 128;
  if (is_negative) {
    for (unsigned carry = 1; std::uint8_t& byte : unscaled) {
      carry += 255U - byte;
      byte = static_cast<std::uint8_t>(carry);
      carry >>= 8;
    }
  }
  return hash_number(is_negative, std::move(unscaled), scale);
}

inline std::vector<std::uint8_t> to_little_endian(UInt128 value) {
  std::vector<std::uint8_t> bytes(16);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<std::uint8_t>(value >> 8 * i);
  }
  return bytes;
}

inline std::uint64_t hash(UInt128 key) { return hash_number(false, to_little_endian(key), 0); }

inline std::uint64_t hash(Int128 key) {
  return hash_decimal(to_little_endian(static_cast<UInt128>(key)), 0);
}

}  // namespace bloomline::reference
