#include "input/numbers.hpp"

#include <bloomline/key.hpp>

namespace cli {
namespace {

// Whether `suffix`, the text after the digits of an integer, leaves its value unchanged.
bool is_zero_fraction(std::string_view suffix) {
  return suffix.empty() ||
         (suffix.front() == '.' && suffix.find_first_not_of('0', 1) == std::string_view::npos);
}

template <class Integer>
std::optional<std::uint64_t> parse_and_hash(std::string_view text) {
  Integer integer = 0;
  const auto [integer_end, integer_error] = std::from_chars(text.begin(), text.end(), integer);
  if (integer_error != std::errc::invalid_argument && is_zero_fraction({integer_end, text.end()})) {
    // As a double, an integer out of range would round to the same key as its neighbors.
    if (integer_error != std::errc{}) return std::nullopt;
    return bloomline::hash(integer);
  }
  return parse_number<double>(text).transform([](double real) { return bloomline::hash(real); });
}

}  // namespace

std::optional<std::uint64_t> hash_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return text.starts_with('-') ? parse_and_hash<std::int64_t>(text)
                               : parse_and_hash<std::uint64_t>(text);
}

}  // namespace cli
