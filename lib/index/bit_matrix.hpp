// The bit matrix of a FilterIndex. Row r holds bit r of every filter, and is padded with zeros to
// whole 64-bit words.
#pragma once

#include "base/bits.hpp"
#include "bloomline/detail/batch_calls.hpp"

namespace bloomline::detail {

inline constexpr std::size_t kRowsPerBlock = 8 * kBlockBytes;

constexpr std::size_t get_words_per_row(std::size_t filter_count) {
  return ceil_div(filter_count, 64);
}

// Writes every word of the kRowsPerBlock * block_count rows. A smaller filter's blocks are
// repeated, which keeps its results, so each block count must divide `block_count`.
void transpose_filters(const FilterList& filters, std::uint32_t block_count, std::uint64_t* rows);

// Consecutive words of every row: the bits of a range of filters.
struct MatrixTile {
  const FilterData& prototype;
  const std::byte* first_word;  // Of row 0, at any alignment.
  std::size_t words_per_row;
  std::size_t word_count;
};

// Writes tile.word_count words to `matches`, with a set bit for each filter that may hold the key.
void match_key(const MatrixTile& tile, std::uint64_t hash, std::uint64_t* matches);

// The most words that write_set_bit_indices takes. A tile of them stays in L1.
// A call has several bitmaps of a tile on the stack, which limits its size.
inline constexpr std::size_t kMaxTileWords = 192;

// Writes first_index + i for each set bit i of `words`, ascending, and returns how many. `indices`
// must have room for them, and its later entries may be overwritten.
std::size_t write_set_bit_indices(std::span<const std::uint64_t> words, std::size_t first_index,
                                  std::span<std::uint32_t> indices);

}  // namespace bloomline::detail
