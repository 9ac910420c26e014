// Searches the model for the smallest size and the best k. Recent results are cached per thread.
#pragma once

#include "base/block_traits.hpp"

namespace bloomline::detail {

// Returns the fewest blocks that meet `fpr`. Throws if `max_block_count` does not.
std::uint64_t find_min_block_count(BlockFormat format, int k, std::uint64_t key_count, double fpr,
                                   std::uint64_t max_block_count);

// k follows from the FPR or the bits per key alone, so that filters for any key counts agree on it.
int choose_k_for_fpr(BlockFormat format, double fpr);
int choose_k_for_bits(BlockFormat format, double bits_per_key);

// The k of with_bytes and of mergeable filters.
inline constexpr int kDefaultK = 8;

}  // namespace bloomline::detail
