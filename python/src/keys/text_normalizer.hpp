// Applies a filter's key normalization to text. It needs no GIL.
#pragma once

#include <optional>

#include "keys/column_values.hpp"
#include "keys/hash_column.hpp"
#include "keys/key_context.hpp"

namespace bloomline::python {

// Returns the hash of the normalized `text`, or nothing if that is a null.
std::optional<std::uint64_t> hash_text(std::string_view text, const KeyContext& context);

// hash_text without allocation. It returns false unless `text` is short ASCII, and not blank.
bool try_hash_short_text(std::string_view text, KeyNormalization normalization,
                         std::uint64_t& key_hash) noexcept;

// Normalizes columns of strings, and owns the result. It copies each tile of rows into one buffer,
// which one call folds if it is ASCII, and one call hashes.
class TextNormalizer {
 public:
  explicit TextNormalizer(const KeyContext& context) : context_(context) {}

  // Returns a column of the hashes of the normalized rows of `column`, valid until the next call.
  // It borrows any dictionary indices or run ends from `column`. Throws if `column` is invalid.
  Column normalize_column(const Column& column);

 private:
  void hash_folded_values(const Column& values, std::span<std::uint64_t> hashes);
  void hash_indexed_values(const Column& values, HashColumn& result);
  bool try_hash_adjacent_ascii(const ValueReader& reader, std::size_t first,
                               std::span<std::uint64_t> hashes);
  void hash_tile(auto get_string, std::span<std::uint64_t> hashes);
  void hash_gathered_strings(std::span<const std::uint64_t> offsets,
                             std::span<std::uint64_t> hashes);

  KeyContext context_;
  HashColumn result_;
  std::vector<std::uint64_t> value_indices_;  // 0, 1, 2 and so on.
  std::string tile_bytes_;
};

}  // namespace bloomline::python
