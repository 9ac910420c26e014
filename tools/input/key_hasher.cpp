#include "input/key_hasher.hpp"

#include <algorithm>
#include <cassert>
#include <normalization.hpp>

#include "input/numbers.hpp"

namespace cli {

namespace normalization = bloomline::normalization;

HashedKeys KeyHasher::hash_keys(std::span<const std::string_view> records,
                                std::span<const std::string_view> keys) {
  assert(records.size() == keys.size());
  HashedKeys result;
  if (format_.ignores_outer_whitespace()) {
    keys = trim_keys(keys);
  } else if (const std::optional index = find_outer_whitespace(keys)) {
    result.warning.emplace(std::format("the outer whitespace of {} is part of the key; a filter "
                                       "that is created with --trim ignores it",
                                       quote_excerpt(keys[*index])),
                           records[*index].data());
  }
  if (is_empty_key_null_) compute_validity(keys);

  const std::size_t valid_count = compute_hashes(keys);
  if (valid_count < keys.size()) {
    result.error.emplace(
        std::format("{} is not a number: expected a decimal such as 42, -1.5 or 2e9, and an "
                    "integer must fit in 64 bits. To skip a header, use --header or --skip-lines",
                    quote_excerpt(keys[valid_count])),
        records[valid_count].data());
  }
  result.batch = {.records = records.first(valid_count),
                  .hashes = std::span(hashes_).first(valid_count),
                  .validity = validity_,
                  .header = {}};
  return result;
}

std::span<const std::string_view> KeyHasher::trim_keys(std::span<const std::string_view> keys) {
  trimmed_keys_.resize(keys.size());
  std::ranges::transform(keys, trimmed_keys_.begin(), normalization::trim_whitespace);
  return trimmed_keys_;
}

std::optional<std::size_t> KeyHasher::find_outer_whitespace(
    std::span<const std::string_view> keys) {
  if (has_warned_) return std::nullopt;
  const auto key = std::ranges::find_if(keys, [](std::string_view text) {
    return normalization::trim_whitespace(text).size() != text.size();
  });
  if (key == keys.end()) return std::nullopt;
  has_warned_ = true;
  return key - keys.begin();
}

void KeyHasher::compute_validity(std::span<const std::string_view> keys) {
  validity_.assign(keys.size() / 8 + 1, 0);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!keys[i].empty()) validity_[i / 8] |= static_cast<std::uint8_t>(1U << (i % 8));
  }
}

// Returns the index of the first key that is not a valid number, or keys.size().
std::size_t KeyHasher::compute_hashes(std::span<const std::string_view> keys) {
  if (hashes_.size() < keys.size()) hashes_.resize(keys.size());
  if (format_.is_numeric()) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const std::optional hash = hash_number(keys[i]);
      if (!hash && !keys[i].empty()) return i;
      hashes_[i] = hash ? *hash : bloomline::hash(keys[i]);
    }
  } else if (format_.ignores_case) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      normalization::fold_case(keys[i], folded_key_);
      hashes_[i] = bloomline::hash(folded_key_);
    }
  } else {
    bloomline::hash_batch({bloomline::Column(keys)}, hashes_);
  }
  return keys.size();
}

}  // namespace cli
