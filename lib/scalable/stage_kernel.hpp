// Checks several stages in one pass. They share a seed and k, so a key has the same mask in each,
// and a further stage costs only a multiply and a load of its block.
#pragma once

#include "kernels/kernel_table.hpp"

namespace bloomline::detail {

// The addresses of this many stages stay in registers, and the small ones among them in L1.
inline constexpr std::size_t kStagesPerPass = 5;

// Stages in Layout::cache_line with one seed and k. A stage may appear more than once.
using StagePass = std::array<const FilterData*, kStagesPerPass>;

// Sets bit i of `hits` if one of `stages` may hold hash i, and returns how many such hashes there
// are. The other bits of `hits` stay as they are.
std::size_t check_stage_pass(const StagePass& stages, const HashSpan& hashes, std::uint64_t* hits);

}  // namespace bloomline::detail
