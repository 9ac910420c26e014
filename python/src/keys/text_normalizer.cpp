#include "keys/text_normalizer.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "normalization.hpp"

namespace bloomline::python {
namespace {

constexpr std::size_t kTileRowCount = 512;
constexpr std::size_t kShortCopyBytes = 32;

// Calls visit(first, tile) for consecutive subspans of `hashes`.
void for_each_tile(std::span<std::uint64_t> hashes, auto visit) {
  for (std::size_t first = 0; first < hashes.size(); first += kTileRowCount) {
    visit(first, hashes.subspan(first, std::min(kTileRowCount, hashes.size() - first)));
  }
}

// `output` has room for kShortCopyBytes more than the text. A copy of constant size has no branch
// on the length, which is unpredictable.
[[gnu::always_inline]] inline void copy_string(const StringValue& value, char* output) {
  const std::string_view text = value.text;
  if (text.size() <= kShortCopyBytes &&
      std::cmp_greater_equal(value.readable_end - text.data(), kShortCopyBytes)) [[likely]] {
    std::memcpy(output, text.data(), kShortCopyBytes);
  } else {
    std::ranges::copy(text, output);
  }
}

}  // namespace

std::optional<std::uint64_t> hash_text(std::string_view text, const KeyContext& context) {
  if (context.rules.normalization.trim) text = normalization::trim_whitespace(text);
  if (text.empty() && context.is_empty_text_null()) return std::nullopt;
  if (!context.rules.normalization.ignore_case) return hash(text);
  std::string folded;
  normalization::fold_case(text, folded);
  return hash(folded);
}

bool try_hash_short_text(std::string_view text, KeyNormalization normalization,
                         std::uint64_t& key_hash) noexcept {
  std::array<char, 256> folded;
  if (normalization.trim) text = normalization::trim_whitespace(text);
  if (text.empty() || text.size() > folded.size()) return false;
  if (normalization.ignore_case) {
    if (!normalization::fold_ascii(text, folded.data())) return false;
    text = {folded.data(), text.size()};
  }
  key_hash = hash(text);
  return true;
}

// The work is proportional to the smaller of the row count and the value count, so chunks that
// share one large dictionary do not each pay for all of it.
Column TextNormalizer::normalize_column(const Column& column) {
  HashColumn& result = result_;
  result.validity.clear();
  const Column values = get_values(column);
  if (values.size() <= column.size()) {
    result.validity = compute_validity(values, context_.call);
    result.hashes.resize(values.size());
    if (context_.rules.normalization.trim) {
      std::ranges::iota(result.hashes, 0);
      hash_indexed_values(values, result);
    } else {
      hash_folded_values(values, result.hashes);
    }
    return replace_values(column, result.get_column());
  }
  // With the values replaced by their indices, the hash of a row is the index of its value.
  validate_column(column, context_.call);
  while (value_indices_.size() < values.size()) value_indices_.push_back(value_indices_.size());
  result.hashes.resize(column.size());
  hash_batch({replace_values(column, std::span(value_indices_).first(values.size()))},
             result.hashes);
  hash_indexed_values(values, result);
  return result.get_column();
}

// Hashes every value without trimming, and with no branch on validity. A null gets any hash.
void TextNormalizer::hash_folded_values(const Column& values, std::span<std::uint64_t> hashes) {
  const ValueReader reader(values);
  std::size_t valid_index = 0;
  while (valid_index < hashes.size() && reader.is_null(valid_index)) ++valid_index;
  if (valid_index == hashes.size()) return;
  for_each_tile(hashes, [&](std::size_t first, std::span<std::uint64_t> tile) {
    if (try_hash_adjacent_ascii(reader, first, tile)) return;
    for (std::size_t i = 0; i < tile.size(); ++i) {
      tile[i] = first + i + (valid_index - first - i) * reader.is_null(first + i);
    }
    reader.visit_strings([&](auto get_string) {
      hash_tile([=](std::size_t i) { return get_string(tile[i]); }, tile);
    });
  });
}

// `result.hashes` initially holds the index of each row's value, or kNullHash.
void TextNormalizer::hash_indexed_values(const Column& values, HashColumn& result) {
  const ValueReader reader(values);
  for_each_tile(result.hashes, [&](std::size_t first, std::span<std::uint64_t> tile) {
    reader.visit_strings([&](auto get_string) {
      const auto get_trimmed_string = [&](std::size_t i) {
        const bool is_null = tile[i] == kNullHash || reader.is_null(tile[i]);
        StringValue value = is_null ? StringValue{} : get_string(tile[i]);
        if (context_.rules.normalization.trim) {
          value.text = normalization::trim_whitespace(value.text);
        }
        if (is_null || (value.text.empty() && context_.is_empty_text_null())) {
          result.set_null(first + i);
        }
        return value;
      };
      hash_tile(get_trimmed_string, tile);
    });
  });
}

// Folds strings that are already back to back, with no copy of each.
bool TextNormalizer::try_hash_adjacent_ascii(const ValueReader& reader, std::size_t first,
                                             std::span<std::uint64_t> hashes) {
  std::array<std::uint32_t, kTileRowCount + 1> offset_buffer;
  const std::span offsets = std::span(offset_buffer).first(hashes.size() + 1);
  const std::optional bytes = reader.find_adjacent_strings(first, offsets);
  if (!bytes) return false;
  if (tile_bytes_.size() < bytes->size()) tile_bytes_.resize(bytes->size());
  if (!normalization::fold_ascii(*bytes, tile_bytes_.data())) return false;
  hash_batch({Column::strings(offsets, tile_bytes_)}, hashes);
  return true;
}

// Gathers get_string(i) for each row i of a tile, and only then writes `hashes`.
[[gnu::noinline]] void TextNormalizer::hash_tile(auto get_string, std::span<std::uint64_t> hashes) {
  std::array<std::uint64_t, kTileRowCount + 1> offsets;
  std::span<char> buffer = tile_bytes_;
  std::size_t byte_count = offsets[0] = 0;
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    const StringValue value = get_string(i);
    const std::size_t end = byte_count + value.text.size();
    if (buffer.size() < end + kShortCopyBytes) [[unlikely]] {
      tile_bytes_.resize(2 * (end + kShortCopyBytes));
      buffer = tile_bytes_;
    }
    copy_string(value, &buffer[byte_count]);
    offsets[i + 1] = byte_count = end;
  }
  hash_gathered_strings(std::span(offsets).first(hashes.size() + 1), hashes);
}

void TextNormalizer::hash_gathered_strings(std::span<const std::uint64_t> offsets,
                                           std::span<std::uint64_t> hashes) {
  const std::string_view bytes(tile_bytes_.data(), offsets.back());
  const bool is_folded = !context_.rules.normalization.ignore_case ||
                         normalization::fold_ascii(bytes, tile_bytes_.data());
  if (is_folded && bytes.size() <= INT32_MAX) {
    // The library reads 32-bit offsets faster.
    std::array<std::uint32_t, kTileRowCount + 1> narrow_offsets;
    std::ranges::transform(offsets, narrow_offsets.begin(),
                           [](std::uint64_t offset) { return static_cast<std::uint32_t>(offset); });
    hash_batch({Column::strings(std::span(narrow_offsets).first(offsets.size()), tile_bytes_)},
               hashes);
    return;
  }
  std::string folded;
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    const std::string_view text = bytes.substr(offsets[i], offsets[i + 1] - offsets[i]);
    if (!is_folded) normalization::fold_case(text, folded);
    hashes[i] = hash(is_folded ? text : folded);
  }
}

}  // namespace bloomline::python
