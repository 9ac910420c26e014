// The capacity, FPR and size of each stage.
//
// A stage follows from the sizing target, the stages before it and the byte limit, which lets a
// deserialized filter grow as the original would. Sizes are stored, so this file uses only exactly
// rounded floating-point operations.
#include <algorithm>

#include "base/errors.hpp"
#include "bloomline/detail/filter_calls.hpp"
#include "format/header.hpp"
#include "model/model.hpp"
#include "model/search.hpp"
#include "model/validation.hpp"
#include "scalable/stages.hpp"

namespace bloomline::detail {
namespace {

constexpr std::uint64_t kMinStageCapacity = 64;

// Equal shares of the FPR minimize the worst memory overhead, and 15 stages cover a growth of
// 16,384 times. Later shares decay, so that the sum is below (15 + 0.75 / (1 - 0.75)) / 18 = 1.
constexpr std::size_t kEqualShareStageCount = 15;
constexpr double kShareDivisor = 18;
constexpr double kShareDecay = 0.75;

// A new stage has at most this many times the blocks of all earlier ones. Only a stored filter
// with a forged sizing target reaches it.
constexpr std::uint64_t kMaxBlockGrowth = 16;

// A stage that is cut to a byte limit aims this far below its share. The margin is wider than that
// of find_min_block_count, which therefore succeeds wherever this one is met.
constexpr double kLimitedStageMargin = 0.9;

double compute_stage_fpr(double fpr, std::size_t stage_index) {
  double stage_fpr = fpr / kShareDivisor;
  for (std::size_t i = kEqualShareStageCount; i <= stage_index; ++i) stage_fpr *= kShareDecay;
  return stage_fpr;
}

// Directly after a growth, the memory relative to a right-sized filter is the growth factor times
// the ratio of their bits per key. That ratio falls with the FPR, which leaves room for a larger
// factor, and so for fewer stages to probe.
std::uint64_t compute_next_capacity(double fpr, std::uint64_t total_capacity) {
  const std::uint64_t extra_eighths = fpr <= 1e-5 ? 3 : fpr <= 1e-3 ? 2 : 0;
  return std::max(kMinStageCapacity, total_capacity + total_capacity * extra_eighths / 8);
}

// n keys collide with an absent key's 64-bit hash with probability n / 2^64, whatever the size of
// the stage. That may take half of the stage's FPR, which matters only below about 1e-9.
std::uint64_t compute_max_capacity(double stage_fpr) {
  return static_cast<std::uint64_t>(stage_fpr * 0x1p63);
}

// At a low FPR, one overfull block can outweigh all others. In a stage of a few blocks it then
// exceeds the whole request: at 1e-6 from 64 initial keys, it would for 4% of all key sets.
std::uint64_t get_min_stage_blocks(double stage_fpr) {
  return stage_fpr < 1e-8 ? 1024 : stage_fpr < 1e-5 ? 64 : 1;
}

struct StagePlan {
  BlockFormat format;
  int k;
  SizingTarget target;
  std::uint64_t block_count = 0;

  StagePlan(BlockFormat preferred_format, SizingTarget stage_target)
      : format(stage_target.fpr >= get_traits(preferred_format).min_fpr ? preferred_format
                                                                        : BlockFormat::cache_line),
        k(choose_k_for_fpr(format, stage_target.fpr)),
        target(stage_target) {}

  void size_for_capacity(std::uint64_t max_block_count) {
    block_count =
        std::max(find_min_block_count(format, k, target.key_count, target.fpr, max_block_count),
                 get_min_stage_blocks(target.fpr));
  }

  [[nodiscard]] bool can_hold(std::uint64_t key_count, std::uint64_t blocks) const {
    return compute_mean_fpr(format, blocks, k, key_count) <= kLimitedStageMargin * target.fpr;
  }

  // Lowers the capacity to what `max_block_count` blocks hold, which may be 0.
  void limit_block_count(std::uint64_t max_block_count) {
    block_count = max_block_count;
    target.key_count = std::min(
        target.key_count, find_capacity(format, k, block_count, kLimitedStageMargin * target.fpr));
  }

  [[nodiscard]] FilterStorage allocate(const Options& options) const {
    const Shape shape{block_count * kBlockBytes, k, get_traits(format).layout};
    return {describe_filter(get_family<Kind::blocked>(), shape, options, target), options.memory};
  }
};

}  // namespace

ScalableData make_scalable(std::uint64_t initial_key_count, double fpr, const Options& options,
                           std::uint64_t max_bytes) {
  require_valid_fpr(fpr);
  StagePlan plan(get_format_or_throw(Kind::blocked, options.layout),
                 {std::max(initial_key_count, kMinStageCapacity), compute_stage_fpr(fpr, 0)});
  if (!plan.can_hold(plan.target.key_count, kMaxBytes / kBlockBytes)) {
    throw_error(
        Code::invalid_argument,
        "ScalableFilter::for_fpr: fpr {} is unreachable for initial_key_count {} within the "
        "limit of {} bytes",
        fpr, initial_key_count, kMaxBytes);
  }
  plan.size_for_capacity(kMaxBytes / kBlockBytes);
  if (plan.block_count > max_bytes / kBlockBytes) {
    throw_error(Code::limit_exceeded,
                "ScalableFilter::for_fpr: max_bytes is {}, but the first stage requires {} bytes "
                "for initial_key_count {} and fpr {}",
                max_bytes, plan.block_count * kBlockBytes, initial_key_count, fpr);
  }
  return {plan.allocate(options), {initial_key_count, fpr}, max_bytes};
}

void add_stage(ScalableData& data) {
  const std::size_t stage_count = get_stage_count(data);
  if (stage_count == kMaxStageCount) {
    throw_error(Code::limit_exceeded, "ScalableFilter cannot grow: it has the maximum of {} stages",
                kMaxStageCount);
  }
  const FilterStorage& first_stage = data.first_stage;
  const std::uint64_t key_count = estimate_key_count(data);
  const std::uint64_t used_block_count = get_size_bytes(data) / kBlockBytes;
  const std::uint64_t max_bytes = std::min(data.max_bytes, kMaxBytes);
  const std::uint64_t search_block_count =
      std::min(kMaxBlockGrowth * used_block_count, kMaxBytes / kBlockBytes);
  const std::uint64_t max_block_count =
      std::min(search_block_count, max_bytes / kBlockBytes - used_block_count);

  const double stage_fpr = compute_stage_fpr(data.target.fpr, stage_count);
  const std::uint64_t capacity =
      std::min(compute_next_capacity(data.target.fpr, key_count), compute_max_capacity(stage_fpr));
  StagePlan plan(first_stage.format, {capacity, stage_fpr});
  if (capacity != 0 && plan.can_hold(capacity, search_block_count)) {
    plan.size_for_capacity(search_block_count);
  }
  if (plan.block_count == 0 || plan.block_count > max_block_count) {
    plan.limit_block_count(max_block_count);
  }
  if (plan.target.key_count == 0) {
    throw_error(Code::limit_exceeded,
                "ScalableFilter cannot grow: it holds {} keys at fpr {} in {} bytes, and max_bytes "
                "is {}",
                key_count, data.target.fpr, get_size_bytes(data), max_bytes);
  }
  data.later_stages.push_back(plan.allocate({.seed = first_stage.seed,
                                             .key_kind = first_stage.key_kind,
                                             .memory = first_stage.get_memory(),
                                             .key_normalization = first_stage.key_normalization}));
  data.last_stage_key_count = 0;
}

}  // namespace bloomline::detail
