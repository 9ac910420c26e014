// The two passes over every byte of the input, as Highway kernels.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace cli {

// split_lines() reads up to this many bytes past the end of its text.
inline constexpr std::size_t kScanBlockBytes = 64;

// Returns all lines of `text` without their terminators. `text` is empty or ends in `terminator`.
// The views are stored in `storage`, which only grows.
std::span<std::string_view> split_lines(std::string_view text, char terminator,
                                        std::vector<std::string_view>& storage);

// Returns the size of the leading whole blocks of `text` whose bytes are all in [1, 127].
std::size_t measure_ascii_blocks(std::string_view text);

}  // namespace cli
