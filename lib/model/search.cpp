#include "model/search.hpp"

#include "base/errors.hpp"
#include "model/model.hpp"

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

// Returns the first block count in (lower_bound, upper_bound) that meets the FPR, or else
// upper_bound.
std::uint64_t bisect(std::uint64_t lower_bound, std::uint64_t upper_bound, auto choose_probe,
                     auto meets_fpr) {
  while (upper_bound - lower_bound > 1) {
    const std::uint64_t probe =
        std::min(lower_bound + (upper_bound - lower_bound) / 2, choose_probe(lower_bound));
    (meets_fpr(probe) ? upper_bound : lower_bound) = probe;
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

  Request request;
  std::array<std::uint16_t, kBlockCountLimit> max_accepted;
  std::array<std::uint16_t, kBlockCountLimit> min_rejected;  // 0 if there is none yet.

  bool meets_fpr(std::uint64_t block_count, std::uint64_t key_count) {
    if (key_count <= max_accepted[block_count]) return true;
    if (min_rejected[block_count] != 0 && key_count >= min_rejected[block_count]) return false;
    const bool is_met = request.is_met(block_count, key_count);
    (is_met ? max_accepted : min_rejected)[block_count] = static_cast<std::uint16_t>(key_count);
    return is_met;
  }
};

struct ChosenK {
  BlockFormat format;
  double fpr;
  int k;
};

// The most recent entries, replaced in turn. It is zero-initialized and trivially destructible, so
// a thread-local one costs a thread nothing until it is used.
template <class Entry, std::size_t kSize>
struct RecentEntries {
  std::array<Entry, kSize> entries;
  std::size_t next_index;

  Entry& find_or_replace(auto matches, auto initialize) {
    if (const auto found = std::ranges::find_if(entries, matches); found != entries.end()) {
      return *found;
    }
    Entry& entry = entries[next_index++ % kSize];
    initialize(entry);
    return entry;
  }
};

constinit thread_local RecentEntries<CapacityBounds, 2> recent_bounds{};
constinit thread_local RecentEntries<ChosenK, 8> recent_k_values{};

// Returns kBlockCountLimit if no smaller size meets the FPR.
std::uint64_t search_small_block_count(const Request& request, std::uint64_t key_count) {
  CapacityBounds& bounds = recent_bounds.find_or_replace(
      [&](const CapacityBounds& entry) { return entry.request == request; },
      [&](CapacityBounds& entry) { entry = {request, {}, {}}; });
  // The probes do not depend on the key count, so that searches share them.
  return bisect(
      0, CapacityBounds::kBlockCountLimit,
      [](std::uint64_t lower_bound) { return 4 * lower_bound + 1; },
      [&](std::uint64_t block_count) { return bounds.meets_fpr(block_count, key_count); });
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
  return recent_k_values
      .find_or_replace(
          [&](const ChosenK& entry) { return entry.format == format && entry.fpr == fpr; },
          [&](ChosenK& entry) { entry = {format, fpr, search_k(format, fpr)}; })
      .k;
}

int choose_k_for_bits(BlockFormat format, double bits_per_key) {
  if (const int fixed_k = get_traits(format).fixed_k; fixed_k != 0) return fixed_k;
  constexpr std::uint64_t kTypicalBlockCount = 1 << 16;
  constexpr double kMaxKeyCount = 1e12;
  const double key_count =
      std::clamp(8.0 * kBlockBytes * kTypicalBlockCount / bits_per_key, 1.0, kMaxKeyCount);
  return find_best_k(format, kTypicalBlockCount, static_cast<std::uint64_t>(key_count));
}

}  // namespace bloomline::detail
