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

// Returns the FPR of a large filter with `bits_per_key`.
double compute_fpr_for_bits(BlockFormat format, int k, double bits_per_key);

// Returns the most keys with which `block_count` blocks meet `fpr`, up to one for each bit.
std::uint64_t find_capacity(BlockFormat format, int k, std::uint64_t block_count, double fpr);

// The k of with_bytes and of mergeable filters.
inline constexpr int kDefaultK = 8;

}  // namespace bloomline::detail
