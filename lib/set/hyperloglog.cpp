// The estimator is from Otmar Ertl, "New cardinality estimation algorithms for HyperLogLog
// sketches" (2017). It needs no bias table, and only exactly rounded operations.
#include "bloomline/detail/hyperloglog.hpp"

#include <algorithm>
#include <cassert>
#include <numbers>

#include "hash/mix.hpp"
#include "set/summary_kernels.hpp"

namespace bloomline::detail {
namespace {

// The paper's sigma(x) = x + the sum over j >= 1 of 2^(j - 1) * x^(2^j), for x in [0, 1).
double compute_zero_register_weight(double zero_fraction) {
  double sum = zero_fraction;
  double power = zero_fraction * zero_fraction;
  for (std::uint64_t factor = 1; power > 0x1p-64; factor *= 2) {
    sum += power * static_cast<double>(factor);
    power *= power;
  }
  return sum;
}

}  // namespace

// The seed is mixed twice, so that the registers are independent of a filter with the same seed.
HyperLogLog::HyperLogLog(std::uint64_t seed)
    : kernels_(&find_summary_kernels()), mixed_seed_(mix64(mix64(seed))) {}

void HyperLogLog::add_hashes(const void* hashes, std::size_t count) noexcept {
  kernels_->raise_registers({hashes, count}, mixed_seed_, ranks_);
}

void HyperLogLog::merge(const HyperLogLog& other) noexcept {
  assert(mixed_seed_ == other.mixed_seed_);
  for (std::size_t i = 0; i < kRegisterCount; ++i) ranks_[i] = std::max(ranks_[i], other.ranks_[i]);
}

std::uint64_t HyperLogLog::estimate_count() const noexcept {
  constexpr auto kCount = static_cast<double>(kRegisterCount);
  constexpr double kAlpha = 0.5 / std::numbers::ln2;
  const auto [weight_sum, zero_count] = kernels_->sum_registers(ranks_);
  if (zero_count == kRegisterCount) return 0;
  const auto nonzero_weight = static_cast<double>(weight_sum - (zero_count << kMaxRank));
  const double weight =
      kCount * compute_zero_register_weight(static_cast<double>(zero_count) / kCount) +
      nonzero_weight / static_cast<double>(1ULL << kMaxRank);
  return static_cast<std::uint64_t>(kAlpha * kCount * kCount / weight);
}

}  // namespace bloomline::detail
