// The vector passes that summarize hashes: their bounds, and the registers of a HyperLogLog.
#pragma once

#include "bloomline/detail/builder_data.hpp"
#include "bloomline/detail/hyperloglog.hpp"
#include "kernels/kernel_table.hpp"

namespace bloomline::detail {

// Ranks saturate near 2^50 distinct hashes, far above the capacity of any filter.
inline constexpr int kMaxRank = 38;

// Integers, so that every target computes the same sum.
struct RegisterSums {
  std::uint64_t weight_sum;  // Of 2^(kMaxRank - rank).
  std::uint64_t zero_count;
};

struct SummaryKernels {
  HashBounds (*find_bounds)(const HashSpan& hashes);
  void (*raise_registers)(const HashSpan& hashes, std::uint64_t mixed_seed,
                          HyperLogLog::Registers& ranks);
  RegisterSums (*sum_registers)(const HyperLogLog::Registers& ranks);
};

// Throws if BLOOMLINE_TARGET is not supported.
const SummaryKernels& find_summary_kernels();

}  // namespace bloomline::detail
