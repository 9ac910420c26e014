// Builds the bit matrix from 64x64 transposes. The compiler vectorizes them over a block's words.
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "index/transpose.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

#include "index/bit_matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {
namespace {

constexpr std::size_t kWordsPerBlock = kBlockBytes / 8;
// The filters of one pass fill most of a cache line of each row. Eight groups exceed 32 KiB of
// stack.
constexpr std::size_t kGroupsPerPass = 7;
constexpr std::size_t kFiltersPerPass = 64 * kGroupsPerPass;
// A pass reads this many consecutive blocks of each filter, to amortize its TLB miss.
constexpr std::uint32_t kBlocksPerPass = 8;
constexpr std::size_t kPrefetchRows = 16;

using Block = std::array<std::uint64_t, kWordsPerBlock>;

// One block of each of 64 filters. The last entry is padding, which keeps the groups of a pass out
// of the same cache sets.
struct alignas(64) BlockGroup : std::array<Block, 65> {};

// Swaps the two off-diagonal squares of side kSide in each square of twice that side.
template <std::size_t kSide>
HWY_INLINE void swap_squares(std::array<std::uint64_t, 8>& rows, std::size_t distance) {
  constexpr std::uint64_t kLowColumns = ~std::uint64_t{0} / ((std::uint64_t{1} << kSide) + 1);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if ((i & distance) != 0) continue;
    const std::uint64_t difference = ((rows[i] >> kSide) ^ rows[i + distance]) & kLowColumns;
    rows[i] ^= difference << kSide;
    rows[i + distance] ^= difference;
  }
}

// Does three of a transpose's six steps on eight blocks that are kStride apart, in registers.
template <std::size_t kStride>
void transpose_eight_blocks(Block* blocks) {
  for (std::size_t word = 0; word < kWordsPerBlock; ++word) {
    std::array<std::uint64_t, 8> rows;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = blocks[i * kStride][word];
    swap_squares<4 * kStride>(rows, 4);
    swap_squares<2 * kStride>(rows, 2);
    swap_squares<kStride>(rows, 1);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < rows.size(); ++i) blocks[i * kStride][word] = rows[i];
  }
}

// Afterwards, bit f of group[b][w] is bit b of word w of filter f.
void transpose_group(BlockGroup& group) {
  for (std::size_t i = 0; i < 8; ++i) transpose_eight_blocks<8>(&group[i]);
  for (std::size_t i = 0; i < 8; ++i) transpose_eight_blocks<1>(&group[8 * i]);
}

void load_group(const FilterList& filters, std::size_t first_filter, std::uint32_t block_index,
                std::uint32_t block_count, BlockGroup& group) {
  const std::size_t count = std::min<std::size_t>(64, filters.count - first_filter);
  for (std::size_t i = 0; i < count; ++i) {
    const FilterData& filter = filters[first_filter + i];
    const std::size_t source_index = filter.block_count == block_count
                                         ? block_index
                                         : block_index / (block_count / filter.block_count);
    const std::byte* const source = filter.blocks + source_index * kBlockBytes;
    __builtin_prefetch(source + kBlockBytes, 0, 2);
    std::memcpy(group[i].data(), source, kBlockBytes);
  }
  std::fill(&group[count], &group[64], Block{});
}

// Writes one word of each of a block's rows for each group.
void store_groups(std::span<const BlockGroup> groups, std::size_t words_per_row,
                  std::uint64_t* output) {
  for (std::size_t word = 0; word < kWordsPerBlock; ++word) {
    for (std::size_t bit = 0; bit < 64; ++bit, output += words_per_row) {
      // The hardware prefetcher does not follow a stride of a long row.
      if (64 * word + bit + kPrefetchRows < kRowsPerBlock) {
        __builtin_prefetch(output + kPrefetchRows * words_per_row + groups.size() - 1, 1);
        __builtin_prefetch(output + kPrefetchRows * words_per_row, 1);
      }
      for (std::size_t i = 0; i < groups.size(); ++i) output[i] = groups[i][bit][word];
    }
  }
}

void transpose_in_passes(const FilterList& filters, std::uint32_t block_count,
                         std::uint64_t* rows) {
  const std::size_t words_per_row = get_words_per_row(filters.count);
  std::array<BlockGroup, kGroupsPerPass> group_buffer;
  for (std::uint32_t first_block = 0; first_block < block_count; first_block += kBlocksPerPass) {
    const std::uint32_t end_block = std::min(block_count, first_block + kBlocksPerPass);
    for (std::size_t first = 0; first < filters.count; first += kFiltersPerPass) {
      const auto groups =
          std::span(group_buffer).first(std::min(kGroupsPerPass, words_per_row - first / 64));
      for (std::uint32_t block = first_block; block < end_block; ++block) {
        for (std::size_t i = 0; i < groups.size(); ++i) {
          load_group(filters, first + 64 * i, block, block_count, groups[i]);
          transpose_group(groups[i]);
        }
        store_groups(groups, words_per_row,
                     rows + block * kRowsPerBlock * words_per_row + first / 64);
      }
    }
  }
}

}  // namespace
}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomline::detail {

void transpose_filters(const FilterList& filters, std::uint32_t block_count, std::uint64_t* rows) {
  BLOOMLINE_DISPATCH(transpose_in_passes)(filters, block_count, rows);
}

}  // namespace bloomline::detail
#endif
