// The kernel tables of Filter, one source file for each layout.
#pragma once

#include <utility>

#include "base/block_traits.hpp"
#include "kernels/kernel_table.hpp"

namespace bloomline::detail {

const Kernels& find_cache_line_kernels(int k);
const Kernels& find_register_blocked_kernels();

// Returns an array of make_kernels.operator()<k>() for each k of kProbeCounts.
consteval auto make_kernels_by_k(auto make_kernels) {
  return [&]<std::size_t... kIndices>(std::index_sequence<kIndices...>) {
    return std::array{make_kernels.template operator()<kProbeCounts[kIndices]>()...};
  }(std::make_index_sequence<kProbeCounts.size()>());
}

// Returns the index of `k` in that array.
inline std::size_t get_k_index(int k) {
  return static_cast<std::size_t>(std::ranges::find(kProbeCounts, k) - kProbeCounts.begin());
}

}  // namespace bloomline::detail
