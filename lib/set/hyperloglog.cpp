// The estimator is from Otmar Ertl, "New cardinality estimation algorithms for HyperLogLog
// sketches" (2017). It needs no bias table, and only exactly rounded operations.
#include "bloomline/detail/hyperloglog.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "base/bits.hpp"
#include "hash/mix.hpp"

namespace bloomline::detail {
namespace {

// Ranks saturate near 2^50 distinct hashes, far above the capacity of any filter.
constexpr int kMaxRank = 38;

// A register's term in the sum: 2^(kMaxRank - rank). Registers that are zero are instead counted in
// the bits above those terms.
constexpr int kZeroCountShift = 51;
constexpr auto kRankWeights = [] {
  std::array<std::uint64_t, kMaxRank + 1> weights{std::uint64_t{1} << kZeroCountShift};
  for (std::size_t rank = 1; rank <= kMaxRank; ++rank) weights[rank] = 1ULL << (kMaxRank - rank);
  return weights;
}();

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

HyperLogLog::HyperLogLog(std::uint64_t seed)
    : salt_(mix64(seed)), weight_sum_(kRegisterCount * kRankWeights[0]) {}

// Whether a hash raises its register is unpredictable, so the loop has no branch.
void HyperLogLog::add_hashes(const void* hashes, std::size_t count) noexcept {
  const std::uint64_t salt = salt_;
  std::uint64_t weight_sum = weight_sum_;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t mixed =
        mix_fibonacci(mix_fibonacci(load_unaligned<std::uint64_t>(hashes, i) ^ salt));
    std::uint8_t& stored_rank = ranks_[mixed >> (64 - kIndexBits)];
    const std::size_t old_rank = stored_rank;
    const auto zero_count = static_cast<unsigned>(std::countr_zero(mixed | 1ULL << (kMaxRank - 1)));
    const std::size_t new_rank = std::max<std::size_t>(old_rank, zero_count + 1);
    stored_rank = static_cast<std::uint8_t>(new_rank);
    weight_sum += kRankWeights[new_rank] - kRankWeights[old_rank];
  }
  if (std::exchange(weight_sum_, weight_sum) != weight_sum) estimate_ = compute_estimate();
}

std::uint64_t HyperLogLog::compute_estimate() const noexcept {
  constexpr auto kCount = static_cast<double>(kRegisterCount);
  constexpr double kAlpha = 0.5 / std::numbers::ln2;
  const auto zero_count = static_cast<double>(weight_sum_ >> kZeroCountShift);
  const auto nonzero_weight = static_cast<double>(weight_sum_ & make_low_mask(kZeroCountShift));
  const double weight = kCount * compute_zero_register_weight(zero_count / kCount) +
                        nonzero_weight / static_cast<double>(1ULL << kMaxRank);
  return static_cast<std::uint64_t>(kAlpha * kCount * kCount / weight);
}

}  // namespace bloomline::detail
