// The two steps of key normalization in docs/format.md, for the command and the Python module.
// Stored filters depend on the results. All functions are thread-safe, and accept invalid UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace bloomline::normalization {

// False if `byte` cannot be the first or last byte of a whitespace character.
[[nodiscard]] inline bool may_be_whitespace(char byte) noexcept {
  return static_cast<signed char>(byte) <= ' ';
}

// False if `trim_whitespace` is certain to return all of `text`.
[[nodiscard]] inline bool may_have_outer_whitespace(std::string_view text) noexcept {
  return !text.empty() && (may_be_whitespace(text.front()) || may_be_whitespace(text.back()));
}

// `trim_whitespace` without its inline test.
[[nodiscard]] std::string_view trim_whitespace_slow(std::string_view text) noexcept;

// Returns `text` without leading and trailing code points that have the White_Space property.
[[nodiscard]] inline std::string_view trim_whitespace(std::string_view text) noexcept {
  return may_have_outer_whitespace(text) ? trim_whitespace_slow(text) : text;
}

// Sets `folded` to the full default case folding of `text`, which must not point into it. Bytes
// that are not valid UTF-8 are copied unchanged.
void fold_case(std::string_view text, std::string& folded);

// Copies `text` to `output` with A to Z in lower case, and returns whether `text` is ASCII. If so,
// the output is its case folding and every byte keeps its offset, so one call folds many keys.
// `output` may be `text.data()`.
[[nodiscard]] bool fold_ascii(std::string_view text, char* output) noexcept;

}  // namespace bloomline::normalization
