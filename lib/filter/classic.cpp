#include "bloomline/classic.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/errors.hpp"
#include "hash/mix.hpp"
#include "hash/strings.hpp"
#include "model/validation.hpp"

namespace bloomline {
namespace {

using detail::Code;
using detail::throw_error;

constexpr int kMaxK = 64;

// Each probe is mixed separately. Probes derived from one another put a floor under the FPR.
std::uint64_t compute_probe(std::uint64_t mixed, int probe_index, std::uint64_t bit_count) {
  return wy2u0k(detail::mix64(mixed + static_cast<std::uint64_t>(probe_index)), bit_count);
}

}  // namespace

ClassicFilter::ClassicFilter(std::uint64_t bit_count, int k, std::uint64_t seed)
    : bit_count_(bit_count), k_(k), mixed_seed_(detail::mix64(seed)) {
  if (bit_count == 0) {
    throw_error(Code::invalid_argument, "ClassicFilter: bit_count is 0, but must be at least 1");
  }
  if (k < 1 || k > kMaxK) {
    throw_error(Code::invalid_argument, "ClassicFilter: k is {}, but must be from 1 to {}", k,
                kMaxK);
  }
  detail::require_size_at_most(detail::ceil_div(bit_count, 8), kMaxBytes);
  bits_.resize(detail::ceil_div(bit_count, 8));
}

ClassicFilter ClassicFilter::for_fpr(std::uint64_t key_count, double fpr, std::uint64_t seed) {
  detail::require_valid_fpr(fpr);
  key_count = std::max<std::uint64_t>(key_count, 1);
  if (const double min_fpr = static_cast<double>(key_count) * 0x1p-60; fpr < min_fpr) {
    throw_error(Code::invalid_argument,
                "fpr {} is unreachable for key_count {}: 64-bit hashes allow no FPR below {}", fpr,
                key_count, std::min(min_fpr, 1.0));
  }
  // k is whole, so the size comes from solving the FPR formula at that k. The formula is a limit
  // for large filters, which k more bits make up for.
  const int k = std::clamp(static_cast<int>(std::lround(-std::log2(fpr))), 1, kMaxK);
  const double bits_per_key = -k / std::log1p(-std::pow(fpr, 1.0 / k));
  return {8 * detail::convert_bits_to_bytes(key_count, bits_per_key, kMaxBytes) +
              static_cast<std::uint64_t>(k),
          k, seed};
}

ClassicFilter ClassicFilter::for_bits_per_key(std::uint64_t key_count, double bits_per_key,
                                              std::uint64_t seed) {
  key_count = std::max<std::uint64_t>(key_count, 1);
  const std::uint64_t bit_count =
      8 *
      std::max<std::uint64_t>(detail::convert_bits_to_bytes(key_count, bits_per_key, kMaxBytes), 1);
  return {bit_count, best_k(bit_count, key_count), seed};
}

int ClassicFilter::best_k(std::uint64_t bit_count, std::uint64_t key_count) noexcept {
  const double bits_per_key =
      static_cast<double>(bit_count) / static_cast<double>(std::max<std::uint64_t>(key_count, 1));
  return static_cast<int>(
      std::lround(std::clamp<double>(bits_per_key * std::numbers::ln2, 1, kMaxK)));
}

double ClassicFilter::model_fpr(std::uint64_t bit_count, int k, std::uint64_t key_count) noexcept {
  return std::pow(-std::expm1(-k * static_cast<double>(key_count) / static_cast<double>(bit_count)),
                  k);
}

void ClassicFilter::add_hash(std::uint64_t hash) noexcept {
  if (bits_.empty()) return;
  const std::uint64_t mixed = detail::mix64(hash ^ mixed_seed_);
  for (int i = 0; i < k_; ++i) {
    const std::uint64_t bit = compute_probe(mixed, i, bit_count_);
    bits_[bit / 8] |= static_cast<std::uint8_t>(1U << bit % 8);
  }
}

bool ClassicFilter::check_hash(std::uint64_t hash) const noexcept {
  if (bits_.empty()) return true;  // Moved from.
  const std::uint64_t mixed = detail::mix64(hash ^ mixed_seed_);
  for (int i = 0; i < k_; ++i) {
    const std::uint64_t bit = compute_probe(mixed, i, bit_count_);
    if (((bits_[bit / 8] >> bit % 8) & 1) == 0) return false;
  }
  return true;
}

}  // namespace bloomline
