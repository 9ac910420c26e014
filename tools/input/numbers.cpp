#include "input/numbers.hpp"

#include <bloomline/key.hpp>
#include <cmath>

namespace cli {
namespace {

// Whether `suffix`, the text after the digits of an integer, leaves its value unchanged.
bool is_zero_fraction(std::string_view suffix) {
  return suffix.empty() ||
         (suffix.front() == '.' && suffix.find_first_not_of('0', 1) == std::string_view::npos);
}

template <class Number>
std::uint64_t hash_parsed(Number number, bool tags_numbers) {
  const std::uint64_t number_hash = bloomline::hash(number);
  if (!tags_numbers) return number_hash;
  if constexpr (std::floating_point<Number>) {
    const bool is_whole = std::abs(number) < 0x1p64 && std::trunc(number) == number;
    if (!is_whole) return bloomline::hash_combine(2, number_hash);
  }
  return number < Number{} ? bloomline::hash_combine(1, number_hash) : number_hash;
}

template <class Integer>
std::optional<std::uint64_t> parse_and_hash(std::string_view text, bool tags_numbers) {
  Integer integer = 0;
  const auto [integer_end, integer_error] = std::from_chars(text.begin(), text.end(), integer);
  if (integer_error != std::errc::invalid_argument && is_zero_fraction({integer_end, text.end()})) {
    // As a double, an integer out of range would round to the same key as its neighbors.
    if (integer_error != std::errc{}) return std::nullopt;
    return hash_parsed(integer, tags_numbers);
  }
  return parse_number<double>(text).transform(
      [=](double real) { return hash_parsed(real, tags_numbers); });
}

}  // namespace

std::optional<std::uint64_t> hash_number(std::string_view text, bool tags_numbers) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return text.starts_with('-') ? parse_and_hash<std::int64_t>(text, tags_numbers)
                               : parse_and_hash<std::uint64_t>(text, tags_numbers);
}

}  // namespace cli
