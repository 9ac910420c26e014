#include "input/key_hasher.hpp"

#include <algorithm>
#include <cassert>
#include <normalization.hpp>

#include "input/numbers.hpp"

namespace cli {

using bloomline::normalization::trim_whitespace;

HashedKeys KeyHasher::hash_keys(std::span<std::string_view> records,
                                std::span<std::string_view> keys) {
  assert(records.size() == keys.size());
  HashedKeys result;
  if (format_.ignores_outer_whitespace()) {
    trimmed_keys_.resize(keys.size());
    std::ranges::transform(keys, trimmed_keys_.begin(), trim_whitespace);
    keys = trimmed_keys_;
  }

  // One search finds the first key that is empty or needs the warning. Most batches have none.
  const auto first_special = std::ranges::find_if(keys, [&](std::string_view key) {
    return key.empty() || (!has_warned_ && trim_whitespace(key).size() != key.size());
  });
  auto key_count = static_cast<std::size_t>(first_special - keys.begin());
  if (empty_keys_ == EmptyKeys::null) validity_.assign(keys.size() / 8 + 1, 0xff);
  for (std::size_t i = key_count; i < keys.size(); ++i) {
    if (keys[i].empty() && empty_keys_ == EmptyKeys::skip) continue;
    if (keys[i].empty() && empty_keys_ == EmptyKeys::null) {
      validity_[i / 8] ^= static_cast<std::uint8_t>(1U << (i % 8));
    } else if (!has_warned_ && trim_whitespace(keys[i]).size() != keys[i].size()) {
      has_warned_ = true;
      result.warning.emplace(std::format("the outer whitespace of {} is part of the key; a filter "
                                         "that is created with --trim ignores it",
                                         quote_excerpt(keys[i])),
                             records[i].data());
    }
    records[key_count] = records[i];
    keys[key_count++] = keys[i];
  }

  const std::size_t valid_count = compute_hashes(keys.first(key_count));
  if (valid_count < key_count) {
    result.error.emplace(
        std::format("{} is not a number: expected a decimal such as 42, -1.5 or 2e9, and an "
                    "integer must fit in 64 bits. If it is a header, use --header or --skip-lines",
                    quote_excerpt(keys[valid_count])),
        records[valid_count].data());
  }
  result.batch = {.records = records.first(valid_count),
                  .hashes = std::span(hashes_).first(valid_count),
                  .validity = validity_,
                  .header = {}};
  return result;
}

// Returns the index of the first key that is not a valid number, or keys.size().
std::size_t KeyHasher::compute_hashes(std::span<const std::string_view> keys) {
  if (hashes_.size() < keys.size()) hashes_.resize(keys.size());
  if (format_.is_numeric()) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const std::optional hash = hash_number(keys[i], format_.tags_numbers);
      if (!hash && !keys[i].empty()) return i;
      hashes_[i] = hash ? *hash : bloomline::hash(keys[i]);
    }
  } else if (format_.ignores_case) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      bloomline::normalization::fold_case(keys[i], folded_key_);
      hashes_[i] = bloomline::hash(folded_key_);
    }
  } else {
    bloomline::hash_batch({bloomline::Column(keys)}, hashes_);
  }
  return keys.size();
}

}  // namespace cli
