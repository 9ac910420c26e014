// The FPR model.
#pragma once

#include "base/block_traits.hpp"

namespace bloomline::detail {

// Returns the mean FPR over all sets of `key_count` distinct keys. The arguments must be valid.
double compute_mean_fpr(BlockFormat format, std::uint64_t block_count, int k,
                        std::uint64_t key_count);

}  // namespace bloomline::detail
