// Reads the rows of a key, and turns the matching bits into filter indices. The compiler
// vectorizes the loops for each target.
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "index/row_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/block_traits.hpp"
#include "index/bit_matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {
namespace {

// Bits that are extracted from each nonzero word without a branch. At an FPR of 1%, a loop over
// the set bits would mispredict about once for each word.
constexpr std::size_t kBranchlessBitCount = 3;

constexpr std::size_t kMaxProbeCount = kProbeCounts.back();

std::size_t extract_set_bits(std::span<const std::uint64_t> words, std::size_t first_index,
                             std::span<std::uint32_t> indices) {
  std::array<std::uint32_t, kMaxTileWords> nonzero_words;
  std::size_t nonzero_count = 0;
  for (std::uint32_t i = 0; i < words.size(); ++i) {
    nonzero_words[nonzero_count] = i;
    nonzero_count += words[i] != 0;
  }

  std::size_t count = 0;
  for (const std::uint32_t word_index : std::span(nonzero_words).first(nonzero_count)) {
    std::uint64_t word = words[word_index];
    const auto base = static_cast<std::uint32_t>(first_index + 64 * word_index);
    const auto extract_lowest_bit = [&]() HWY_ATTR {
      // The top bit spares countr_zero its test for zero.
      indices[count] = base + static_cast<std::uint32_t>(std::countr_zero(word | 1ULL << 63));
      count += word != 0;
      word &= word - 1;
    };
    if (count + kBranchlessBitCount <= indices.size()) {
      for (std::size_t i = 0; i < kBranchlessBitCount; ++i) extract_lowest_bit();
    }
    while (word != 0) extract_lowest_bit();
  }
  return count;
}

// A key sets k distinct bits in every layout, so its positions are the bits that it sets in an
// empty block.
void find_bit_positions(const FilterData& prototype, std::uint64_t hash,
                        std::span<std::uint32_t> positions) {
  alignas(64) std::array<std::uint64_t, kBlockBytes / 8> block{};
  FilterData one_block = prototype;
  one_block.blocks = reinterpret_cast<std::byte*>(block.data());
  one_block.block_count = 1;
  add_hash(one_block, hash);
  extract_set_bits(block, 0, positions);
}

template <std::size_t kProbeCount>
void intersect_rows(const std::byte* const* rows, std::size_t word_count,
                    std::uint64_t* __restrict matches) {
  for (std::size_t word = 0; word < word_count; ++word) {
    auto bits = load_unaligned<std::uint64_t>(rows[0], word);
#pragma GCC unroll 16
    for (std::size_t i = 1; i < kProbeCount; ++i) {
      bits &= load_unaligned<std::uint64_t>(rows[i], word);
    }
    matches[word] = bits;
  }
}

void intersect_key_rows(const MatrixTile& tile, std::uint64_t hash, std::uint64_t* matches) {
  const FilterData& prototype = tile.prototype;
  std::array<std::uint32_t, kMaxProbeCount + kBranchlessBitCount> positions;
  find_bit_positions(prototype, hash, positions);
  // Both layouts choose the block in the same way.
  const std::size_t block_index = get_block_index(
      compute_word_probe(hash, prototype.mixed_seed).block_hash, prototype.block_count);
  std::array<const std::byte*, kMaxProbeCount> rows;
  for (std::size_t i = 0; i < prototype.k; ++i) {
    rows[i] =
        tile.first_word + 8 * (block_index * kRowsPerBlock + positions[i]) * tile.words_per_row;
  }
  static_assert(kProbeCounts == std::array{4, 8, 12, 16});
  static constexpr std::array kIntersections = {intersect_rows<4>, intersect_rows<8>,
                                                intersect_rows<12>, intersect_rows<16>};
  kIntersections[prototype.k / 4 - 1](rows.data(), tile.word_count, matches);
}

}  // namespace
}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomline::detail {

void match_key(const MatrixTile& tile, std::uint64_t hash, std::uint64_t* matches) {
  BLOOMLINE_DISPATCH(intersect_key_rows)(tile, hash, matches);
}

std::size_t write_set_bit_indices(std::span<const std::uint64_t> words, std::size_t first_index,
                                  std::span<std::uint32_t> indices) {
  return BLOOMLINE_DISPATCH(extract_set_bits)(words, first_index, indices);
}

}  // namespace bloomline::detail
#endif
