// The exact FPR of each format. Blocks get uneven shares of the keys, so the FPR is the probability
// of a false positive in one block at each load, weighted by the binomial probability of that load.
// Where a key's cells lie in one part of a block, the model treats that part as the block.
//
// Sizes are stored, so they must be the same on every CPU. This file therefore uses only operations
// that IEEE 754 rounds exactly, and is compiled without fused multiply-adds.
#include "model/model.hpp"

#include <cmath>

namespace bloomline::detail {
namespace {

// At this mean load every cell is set, to within the precision of a double.
constexpr double kSaturatedLoad = 1e4;
// Loads this many standard deviations below the mean have a total probability under 1e-11.
constexpr double kLowerTailDeviations = 7;
// The upper tail ends where even an FPR of 1 would change the sum by less than this fraction,
constexpr double kRelativeTolerance = 1e-9;
// or, if the sum is still zero, where a load is this improbable.
constexpr double kNegligibleWeight = 1e-30;

double raise_to_power(double base, std::uint64_t exponent) {
  double result = 1;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) result *= base;
    base *= base;
  }
  return result;
}

// One block as keys arrive in it.
class BlockModel {
 public:
  BlockModel(int cell_count, int k, std::uint64_t load) : k_(k) {
    // With k = 12 a key uses three of each four of the 16 lanes, so the three cells of a group are
    // not independent. Another key skips one of j given lanes with probability j / 4.
    const double lane_miss = 1 - 16.0 / cell_count;
    for (std::uint64_t j = 1; j <= 3; ++j) {
      const double skip = static_cast<double>(j) / 4;
      miss_[j - 1] = k == 12 ? raise_to_power(lane_miss, j - 1) * (skip + (1 - skip) * lane_miss)
                             : 1 - static_cast<double>(k) / cell_count;
      empty_[j - 1] = raise_to_power(miss_[j - 1], load);
    }
  }

  void add_key() {
    for (std::size_t j = 0; j < 3; ++j) empty_[j] *= miss_[j];
  }

  [[nodiscard]] double get_fpr() const {
    // By inclusion and exclusion over the three cells of each of four groups.
    if (k_ == 12) return raise_to_power(1 - 3 * empty_[0] + 3 * empty_[1] - empty_[2], 4);
    return raise_to_power(1 - empty_[0], static_cast<std::uint64_t>(k_));
  }

 private:
  int k_;
  std::array<double, 3> miss_{};   // The probability that one key misses 1, 2 or 3 given cells.
  std::array<double, 3> empty_{};  // The probability that all keys so far have.
};

// Returns the FPR of a block that each key selects with `probability`.
double compute_block_fpr(int cell_count, int k, std::uint64_t key_count, double probability) {
  if (probability == 1) return BlockModel(cell_count, k, key_count).get_fpr();
  const double mean_load = static_cast<double>(key_count) * probability;
  if (mean_load > kSaturatedLoad) return 1;
  auto load = static_cast<std::uint64_t>(
      std::max(0.0, mean_load - kLowerTailDeviations * std::sqrt(mean_load)));
  BlockModel block(cell_count, k, load);
  const double odds = probability / (1 - probability);
  // Each weight is relative to that of the first load.
  double weight = 1;
  double weight_sum = 0;
  double fpr_sum = 0;
  for (; weight > kRelativeTolerance * fpr_sum && weight > kNegligibleWeight * weight_sum; ++load) {
    weight_sum += weight;
    fpr_sum += weight * block.get_fpr();
    weight *= odds * static_cast<double>(key_count - load) / static_cast<double>(load + 1);
    block.add_key();
  }
  return fpr_sum / weight_sum;
}

}  // namespace

double compute_mean_fpr(BlockFormat format, std::uint64_t block_count, int k,
                        std::uint64_t key_count) {
  const BlockTraits& traits = get_traits(format);
  // A 32-bit block hash selects the block, so some blocks get one value more than the others.
  constexpr std::uint64_t kBlockHashCount = std::uint64_t{1} << 32;
  const std::uint64_t values_per_block = kBlockHashCount / block_count;
  const std::uint64_t larger_block_count = kBlockHashCount % block_count;
  const auto compute_term = [&](std::uint64_t count, std::uint64_t value_count) {
    if (count == 0) return 0.0;
    const double probability = static_cast<double>(value_count) / kBlockHashCount;
    return static_cast<double>(count) * probability *
           compute_block_fpr(traits.cells_per_block / traits.parts_per_block, k, key_count,
                             probability / traits.parts_per_block);
  };
  // Keys that agree on all the bits in use are one key. Up to k = 8 those are the block and 32
  // more, and beyond it all 64.
  const double hash_count = 0x1p32 * (k <= 8 ? static_cast<double>(block_count) : 0x1p32);
  const double collision_probability = static_cast<double>(key_count) / hash_count;
  return std::min(1.0, compute_term(block_count - larger_block_count, values_per_block) +
                           compute_term(larger_block_count, values_per_block + 1) +
                           collision_probability);
}

}  // namespace bloomline::detail
