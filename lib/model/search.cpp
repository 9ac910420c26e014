#include "model/search.hpp"

#include "base/errors.hpp"
#include "model/model.hpp"
#include "model/recent_entries.hpp"

namespace bloomline::detail {
namespace {

// One filter's FPR varies around the model's mean, so sizing aims this far below the request. It
// costs between 0.2% and 1% in memory.
constexpr double kFprMargin = 0.975;

struct Request {
  BlockFormat format;
  int k;
  double fpr;

  bool operator==(const Request&) const = default;

  [[nodiscard]] bool is_met(std::uint64_t block_count, std::uint64_t key_count) const {
    return compute_mean_fpr(format, block_count, k, key_count) <= kFprMargin * fpr;
  }
};

// Returns the first number in (lower_bound, upper_bound) that satisfies the monotonic `predicate`,
// or else upper_bound.
std::uint64_t bisect(std::uint64_t lower_bound, std::uint64_t upper_bound, auto choose_probe,
                     auto predicate) {
  while (upper_bound - lower_bound > 1) {
    const std::uint64_t probe =
        std::min(lower_bound + (upper_bound - lower_bound) / 2, choose_probe(lower_bound));
    (predicate(probe) ? upper_bound : lower_bound) = probe;
  }
  return upper_bound;
}

// Returns max_block_count + 1 if no size meets the FPR.
std::uint64_t search_block_count(const Request& request, std::uint64_t key_count,
                                 std::uint64_t max_block_count) {
  // It starts at 32 bits per key, and grows from there until it has a bound.
  return bisect(
      0, max_block_count + 1,
      [&](std::uint64_t lower_bound) { return 4 * lower_bound + key_count / 16 + 1; },
      [&](std::uint64_t block_count) { return request.is_met(block_count, key_count); });
}

// A search evaluates the model about ten times, which costs far more than allocating a small
// filter. The FPR rises with the key count, so each evaluation bounds the capacity of its block
// count, and later searches for any key count reuse those bounds.
struct CapacityBounds {
  static constexpr std::uint64_t kBlockCountLimit = 1024;
  static constexpr std::uint64_t kMaxKeyCount = UINT16_MAX;

  std::array<std::uint16_t, kBlockCountLimit> max_accepted;
  std::array<std::uint16_t, kBlockCountLimit> min_rejected;  // 0 if there is none yet.

  bool meets_fpr(const Request& request, std::uint64_t block_count, std::uint64_t key_count) {
    if (key_count <= max_accepted[block_count]) return true;
    if (min_rejected[block_count] != 0 && key_count >= min_rejected[block_count]) return false;
    const bool is_met = request.is_met(block_count, key_count);
    (is_met ? max_accepted : min_rejected)[block_count] = static_cast<std::uint16_t>(key_count);
    return is_met;
  }
};

// An FPR, or a number of bits per key.
struct KRequest {
  BlockFormat format;
  double value;

  bool operator==(const KRequest&) const = default;
};

constinit thread_local RecentEntries<Request, CapacityBounds, 2> recent_bounds{};
constinit thread_local RecentEntries<KRequest, int, 8> recent_k_for_fpr{};
constinit thread_local RecentEntries<KRequest, int, 8> recent_k_for_bits{};

// A large filter, whose FPR depends only on its bits per key.
constexpr std::uint64_t kTypicalBlockCount = 1 << 16;

std::uint64_t count_typical_keys(double bits_per_key) {
  constexpr double kMaxKeyCount = 1e12;
  return static_cast<std::uint64_t>(
      std::clamp(8.0 * kBlockBytes * kTypicalBlockCount / bits_per_key, 1.0, kMaxKeyCount));
}

// Returns kBlockCountLimit if no smaller size meets the FPR.
std::uint64_t search_small_block_count(const Request& request, std::uint64_t key_count) {
  CapacityBounds& bounds = recent_bounds.find_or_insert(request, [] { return CapacityBounds{}; });
  // The probes do not depend on the key count, so that searches share them.
  return bisect(
      0, CapacityBounds::kBlockCountLimit,
      [](std::uint64_t lower_bound) { return 4 * lower_bound + 1; },
      [&](std::uint64_t block_count) { return bounds.meets_fpr(request, block_count, key_count); });
}

// Returns the smallest k among those with the lowest FPR.
int find_best_k(BlockFormat format, std::uint64_t block_count, std::uint64_t key_count) {
  std::array<double, kProbeCounts.size()> fprs{};
  std::ranges::transform(kProbeCounts, fprs.begin(), [&](int k) {
    return compute_mean_fpr(format, block_count, k, key_count);
  });
  return kProbeCounts[static_cast<std::size_t>(std::ranges::min_element(fprs) - fprs.begin())];
}

// Alternates between the size for a k and the best k for that size.
int search_k(BlockFormat format, double fpr) {
  constexpr std::uint64_t kTypicalKeyCount = 100'000;
  int k = kDefaultK;
  for (std::size_t round = 1; round < kProbeCounts.size(); ++round) {
    const std::uint64_t block_count =
        search_block_count({format, k, fpr}, kTypicalKeyCount, 100 * kTypicalKeyCount);
    const int previous_k = std::exchange(k, find_best_k(format, block_count, kTypicalKeyCount));
    if (k == previous_k) break;
  }
  return k;
}

}  // namespace

std::uint64_t find_min_block_count(BlockFormat format, int k, std::uint64_t key_count, double fpr,
                                   std::uint64_t max_block_count) {
  const Request request{format, k, fpr};
  key_count = std::max<std::uint64_t>(key_count, 1);
  if (key_count <= CapacityBounds::kMaxKeyCount) {
    const std::uint64_t block_count = search_small_block_count(request, key_count);
    if (block_count < CapacityBounds::kBlockCountLimit && block_count <= max_block_count) {
      return block_count;
    }
  }
  const std::uint64_t block_count = search_block_count(request, key_count, max_block_count);
  if (block_count > max_block_count) {
    const double min_fpr = compute_mean_fpr(format, max_block_count, k, key_count) / kFprMargin;
    throw_error(Code::invalid_argument,
                "fpr {} is unreachable for key_count {}: the limit of {} bytes allows no FPR below "
                "{:.3g} with k = {}",
                fpr, key_count, max_block_count * get_traits(format).block_bytes,
                std::min(1.0, min_fpr), k);
  }
  return block_count;
}

int choose_k_for_fpr(BlockFormat format, double fpr) {
  if (const int fixed_k = get_traits(format).fixed_k; fixed_k != 0) return fixed_k;
  return recent_k_for_fpr.find_or_insert({format, fpr}, [&] { return search_k(format, fpr); });
}

int choose_k_for_bits(BlockFormat format, double bits_per_key) {
  if (const int fixed_k = get_traits(format).fixed_k; fixed_k != 0) return fixed_k;
  return recent_k_for_bits.find_or_insert({format, bits_per_key}, [&] {
    return find_best_k(format, kTypicalBlockCount, count_typical_keys(bits_per_key));
  });
}

double compute_fpr_for_bits(BlockFormat format, int k, double bits_per_key) {
  return compute_mean_fpr(format, kTypicalBlockCount, k, count_typical_keys(bits_per_key));
}

std::uint64_t find_capacity(BlockFormat format, int k, std::uint64_t block_count, double fpr) {
  const auto misses_fpr = [&](std::uint64_t key_count) {
    return compute_mean_fpr(format, block_count, k, key_count) > fpr;
  };
  const auto choose_midpoint = [](std::uint64_t /*lower_bound*/) {
    return std::uint64_t{UINT64_MAX};
  };
  return bisect(0, 8 * kBlockBytes * block_count + 1, choose_midpoint, misses_fpr) - 1;
}

}  // namespace bloomline::detail
