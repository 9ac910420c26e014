#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cli {

// The result is empty unless all of `text` is a decimal number in the range of `Number`.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

// The library's hash of the decimal number that `text` spells. The result is empty if `text` is no
// number, or is an integer that does not fit in 64 bits.
//
// That hash is one for -1 and 2^64 - 1, and for a fraction and the integer of its bits. With
// `tags_numbers`, such pairs collide only by chance, as docs/format.md specifies for an exact set.
std::optional<std::uint64_t> hash_number(std::string_view text, bool tags_numbers = false);

}  // namespace cli
