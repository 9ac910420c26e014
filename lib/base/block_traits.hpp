// What generic code knows about each block format.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "bloomline/detail/filter_data.hpp"

namespace bloomline::detail {

// Every value of k that has kernels.
inline constexpr std::array kProbeCounts = {4, 8, 12, 16};

// In the order of Layout.
inline constexpr std::array kLayoutNames = {"cache_line", "register_blocked"};

struct BlockTraits {
  const char* name;
  Kind kind;
  Layout layout = Layout::cache_line;
  std::uint8_t block_bytes = kBlockBytes;
  int cells_per_block;
  // All cells of a key lie in one of this many equal parts of its block.
  int parts_per_block = 1;
  // The only k that the format supports, or 0 for all of kProbeCounts.
  int fixed_k = 0;
  std::uint64_t max_bytes = kMaxBytes;
  // Sizing throws for a lower FPR.
  double min_fpr = 0;
  // Whether a second add of a key changes nothing.
  bool is_idempotent = true;
};

// In the order of BlockFormat.
inline constexpr std::array kBlockTraits = {
    BlockTraits{.name = "Filter", .kind = Kind::blocked, .cells_per_block = 512},
    // At an FPR of 0.1% it needs 1.6 times the memory of the default layout, and the gap widens.
    BlockTraits{.name = "Filter with Layout::register_blocked",
                .kind = Kind::blocked,
                .layout = Layout::register_blocked,
                .cells_per_block = 512,
                .parts_per_block = 8,
                .fixed_k = 4,
                .min_fpr = 0.001},
    BlockTraits{.name = "CountingFilter",
                .kind = Kind::counting,
                .cells_per_block = 128,
                .is_idempotent = false},
    // The stored size is a signed 32-bit field.
    BlockTraits{.name = "ParquetFilter",
                .kind = Kind::parquet,
                .block_bytes = 32,
                .cells_per_block = 256,
                .fixed_k = 8,
                .max_bytes = (std::uint64_t{1} << 31) - 32},
};

constexpr const BlockTraits& get_traits(BlockFormat format) {
  return kBlockTraits[std::to_underlying(format)];
}

constexpr std::optional<BlockFormat> find_format(Kind kind, Layout layout) {
  for (std::size_t i = 0; i < kBlockTraits.size(); ++i) {
    if (kBlockTraits[i].kind == kind && kBlockTraits[i].layout == layout) {
      return static_cast<BlockFormat>(i);
    }
  }
  return std::nullopt;
}

constexpr bool is_supported_k(BlockFormat format, int k) {
  const int fixed_k = get_traits(format).fixed_k;
  return fixed_k != 0 ? k == fixed_k : std::ranges::contains(kProbeCounts, k);
}

}  // namespace bloomline::detail
