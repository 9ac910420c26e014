// From the arguments of a sizing call to a shape.
#include <cmath>

#include "base/bits.hpp"
#include "base/errors.hpp"
#include "bloomline/detail/filter_calls.hpp"
#include "model/model.hpp"
#include "model/recent_entries.hpp"
#include "model/search.hpp"
#include "model/validation.hpp"

namespace bloomline::detail {
namespace {

constexpr std::uint64_t kMaxBlockCount = kMaxBytes / kBlockBytes;

// The fractions by which a block count may be rounded up, so that the filter can be folded. In all,
// a size for an FPR may exceed that of an optimal filter with 512-bit blocks by 6%.
constexpr double kRoundingForFpr = 0.025;
constexpr double kRoundingForBits = 0.015;

// For these FPRs the best k lies between 4 and 8, and the layout uses most of the 6%. So rounding
// is limited, and there is no variance margin.
constexpr double kRoundingForLowBudget = 0.008;
constexpr bool has_low_overhead_budget(double fpr) { return fpr > 0.011 && fpr < 0.032; }

// Returns the largest ratio between adjacent divisors of n, or `limit` if it is at least that.
double find_max_divisor_ratio(std::uint32_t n, double limit) {
  double max_ratio = 1;
  std::uint32_t smooth_part = 1;
  for (std::uint32_t prime = 2; n > 1; ++prime) {
    if (prime * prime > n) prime = n;
    const double ratio = static_cast<double>(prime) / smooth_part;
    if (ratio >= limit) return limit;
    if (n % prime == 0) max_ratio = std::max(max_ratio, ratio);
    for (; n % prime == 0; n /= prime) smooth_part *= prime;
  }
  return max_ratio;
}

// A filter folds only by divisors of its block count. So this takes the first count within
// `max_rounding` that has a divisor in every doubling, or else the one that comes closest. Such
// counts are about ten apart, so a large filter grows by almost nothing.
std::uint64_t round_to_foldable_count(std::uint64_t block_count, double max_rounding) {
  const std::uint64_t max_count = std::min(
      kMaxBlockCount,
      block_count + static_cast<std::uint64_t>(max_rounding * static_cast<double>(block_count)));
  if (max_count == block_count) return block_count;
  std::uint64_t best_count = block_count;
  auto best_ratio = static_cast<double>(block_count + 1);
  for (std::uint64_t n = block_count; n <= max_count && best_ratio > 2; ++n) {
    const double ratio = find_max_divisor_ratio(static_cast<std::uint32_t>(n), best_ratio);
    if (ratio < best_ratio) {
      best_count = n;
      best_ratio = ratio;
    }
  }
  return best_count;
}

std::uint64_t get_max_block_count(const Options& options) {
  return options.mergeable ? std::bit_floor(kMaxBlockCount) : kMaxBlockCount;
}

Shape make_shape(std::uint64_t block_count, double max_rounding, int k, const Options& options) {
  block_count = std::max<std::uint64_t>(block_count, 1);
  block_count = options.mergeable ? std::bit_ceil(block_count)
                                  : round_to_foldable_count(block_count, max_rounding);
  return {block_count * kBlockBytes, k, options.layout};
}

int get_default_k(BlockFormat format) {
  const int fixed_k = get_traits(format).fixed_k;
  return fixed_k != 0 ? fixed_k : kDefaultK;
}

// Returns 0 if the sizing call is free to choose.
int get_requested_k(BlockFormat format, const Options& options) {
  if (options.k == 0) return options.mergeable ? get_default_k(format) : 0;
  require_supported_k(format, options.k);
  return options.k;
}

Shape search_shape(BlockFormat format, int k, std::uint64_t key_count, double fpr,
                   const Options& options) {
  const std::uint64_t max_block_count = get_max_block_count(options);
  const std::uint64_t block_count =
      find_min_block_count(format, k, key_count, fpr, max_block_count);
  if (has_low_overhead_budget(fpr)) {
    return make_shape(block_count, kRoundingForLowBudget, k, options);
  }
  // With few blocks, one filter's FPR varies by more than the search allows for. This adds about
  // one standard deviation, and at most 1%.
  const std::uint64_t variance_margin =
      std::min({static_cast<std::uint64_t>(std::sqrt(static_cast<double>(block_count))),
                block_count / 100, max_block_count - block_count});
  return make_shape(block_count + variance_margin, kRoundingForFpr, k, options);
}

struct ShapeRequest {
  std::uint64_t key_count;
  double fpr;
  BlockFormat format;
  int k;
  bool is_mergeable;

  bool operator==(const ShapeRequest&) const = default;
};

constinit thread_local RecentEntries<ShapeRequest, Shape, 8> recent_shapes{};

}  // namespace

Shape choose_shape_for_fpr(Kind kind, std::uint64_t key_count, double fpr, const Options& options) {
  require_valid_fpr(fpr);
  const BlockFormat format = get_format_or_throw(kind, options.layout);
  if (const BlockTraits& traits = get_traits(format); fpr < traits.min_fpr) {
    throw_error(Code::invalid_argument,
                "fpr is {}, but must be at least {} for a {}: use the default Layout::cache_line",
                fpr, traits.min_fpr, traits.name);
  }
  int k = get_requested_k(format, options);
  if (k == 0) k = choose_k_for_fpr(format, fpr);
  return recent_shapes.find_or_insert({key_count, fpr, format, k, options.mergeable}, [&] {
    return search_shape(format, k, key_count, fpr, options);
  });
}

Shape choose_shape_for_bits(Kind kind, std::uint64_t key_count, double bits_per_key,
                            const Options& options) {
  const BlockFormat format = get_format_or_throw(kind, options.layout);
  const int k = get_requested_k(format, options);
  const std::uint64_t size_bytes =
      convert_bits_to_bytes(key_count, bits_per_key, get_max_block_count(options) * kBlockBytes);
  return make_shape(ceil_div(size_bytes, kBlockBytes), kRoundingForBits,
                    k != 0 ? k : choose_k_for_bits(format, bits_per_key), options);
}

Shape choose_shape_for_bytes(Kind kind, std::uint64_t size_bytes, const Options& options) {
  const BlockFormat format = get_format_or_throw(kind, options.layout);
  const int k = get_requested_k(format, options);
  require_size_at_most(size_bytes, get_max_block_count(options) * kBlockBytes);
  return make_shape(ceil_div(size_bytes, kBlockBytes), 0, k != 0 ? k : get_default_k(format),
                    options);
}

double compute_model_fpr(Kind kind, Shape shape, std::uint64_t key_count) {
  const BlockFormat format = validate_shape(kind, shape);
  return compute_mean_fpr(format, shape.size_bytes / get_traits(format).block_bytes, shape.k,
                          key_count);
}

}  // namespace bloomline::detail
