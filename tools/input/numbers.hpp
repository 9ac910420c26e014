#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cli {

// The library's hash of the decimal number that `text` spells. The result is empty if `text` is no
// number, or is an integer that does not fit in 64 bits.
std::optional<std::uint64_t> hash_number(std::string_view text);

}  // namespace cli
