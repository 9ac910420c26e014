// Estimates from the occupied cells of a filter.
#include <cmath>

#include "base/bits.hpp"
#include "bloomline/detail/filter_calls.hpp"
#include "kernels/kernel_table.hpp"
#include "model/model.hpp"

namespace bloomline::detail {
namespace {

// Each key sets a given cell with the same probability, however unevenly the blocks fill.
std::uint64_t convert_occupancy_to_count(const FilterData& filter, double occupied_count) {
  const double cell_count =
      static_cast<double>(filter.block_count) * get_traits(filter.format).cells_per_block;
  // Half a cell stays empty, so that a full filter gives a finite count.
  const double occupancy = std::min(occupied_count, cell_count - 0.5) / cell_count;
  return static_cast<std::uint64_t>(
      std::llround(std::log1p(-occupancy) / std::log1p(-filter.k / cell_count)));
}

// Estimates the number of distinct keys from at most `max_block_count` evenly spaced blocks.
std::uint64_t estimate_count_from_sample(const FilterData& filter,
                                         std::uint32_t max_block_count) noexcept {
  if (filter.block_count <= max_block_count) return estimate_key_count(filter);
  // Runs of adjacent blocks cost fewer cache misses than single blocks.
  constexpr std::uint64_t kRunLength = 8;
  const std::uint64_t run_count = max_block_count / kRunLength;
  std::uint64_t occupied_count = 0;
  for (std::uint64_t run = 0; run < run_count; ++run) {
    const std::uint64_t first_block = run * filter.block_count / run_count;
    occupied_count += get_kernels(filter).count_nonzero_cells(
        filter.blocks + first_block * filter.block_bytes, kRunLength * filter.block_bytes);
  }
  return convert_occupancy_to_count(filter, static_cast<double>(occupied_count) *
                                                filter.block_count /
                                                static_cast<double>(run_count * kRunLength));
}

}  // namespace

std::uint64_t estimate_key_count(const FilterData& filter) noexcept {
  return convert_occupancy_to_count(
      filter, static_cast<double>(
                  get_kernels(filter).count_nonzero_cells(filter.blocks, filter.get_size_bytes())));
}

double estimate_filter_fpr(const FilterData& filter) noexcept {
  return get_kernels(filter).compute_fpr(filter);
}

// At a low FPR a few crowded blocks dominate, so the FPR of a sample is noisy. Its occupancy is
// not.
bool exceeds_sizing_target(const FilterData& filter) noexcept {
  constexpr std::uint32_t kSampleBlockCount = 1024;
  const double target_fpr = filter.sizing_target.fpr;
  if (target_fpr == 0) return false;
  const double fpr = compute_mean_fpr(filter.format, filter.block_count, filter.k,
                                      estimate_count_from_sample(filter, kSampleBlockCount));
  // Twice a target above 1/3 may be out of reach, so the limit is at most halfway to 1.
  return fpr > std::min(2 * target_fpr, (1 + target_fpr) / 2);
}

}  // namespace bloomline::detail
