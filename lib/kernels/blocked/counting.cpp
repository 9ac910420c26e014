// The kernels of CountingFilter. Keys are applied in order, so repeats in a batch count correctly.
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/blocked/counting.cpp"
#include <hwy/foreach_target.h>

#include "base/stack_array.hpp"
#include "kernels/blocked/blocked.hpp"
#include "kernels/blocked/lane_layout-inl.h"
#include "kernels/pipeline/batch_kernels-inl.h"
#include "kernels/scan/statistics-inl.h"
#include "overflow/overflow_table.hpp"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {
namespace {

// Adds 1 to each counter of a key, or with !kIncrement subtracts 1. A decrement changes nothing,
// and returns false, if a counter is 0.
template <class Layout, bool kIncrement>
class UpdateCounters : public OperationBase<Layout> {
 public:
  static constexpr bool kUnrollsGroup = false;

  explicit UpdateCounters(const FilterData& filter)
      : OperationBase<Layout>(filter), filter_(&filter) {}

  // A counter's top bit goes from 1 to 0 in an addition, or from 0 to 1 in a subtraction, only if
  // the counter wraps. That finds the counters at 14 or 15, or for a decrement at 0 or 15.
  HWY_INLINE bool apply(std::byte* block, const std::uint8_t* probes) const {
    V updated[Layout::kVectorsPerBlock];
    V wraps = hn::Zero(Tag<Lane>());
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Layout::kVectorsPerBlock; ++i) {
      const V ones = Layout::shift_to_cells(1, probes, i);
      const V stored = Layout::load_part(block, i);
      updated[i] = kIncrement ? stored + ones : stored - ones;
      wraps =
          wraps | (kIncrement ? hn::AndNot(updated[i] + ones, stored)
                              : hn::AndNot(stored + ones, stored) | hn::AndNot(stored, updated[i]));
    }
    const V high_bits = hn::Set(Tag<Lane>(), static_cast<Lane>(kCounterHighBits));
    if (HWY_UNLIKELY(simd::have_common_bits(wraps, high_bits))) {
      return apply_at_limits(*filter_, block, probes);
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Layout::kVectorsPerBlock; ++i) {
      store_vector(updated[i], block + i * sizeof(V));
    }
    return true;
  }

  // With hot keys, the branch in `apply` is unpredictable. So this updates the blocks of a chunk
  // without one, and then the table for the keys that need it. No add depends on the table.
  static HWY_NOINLINE void add_with_hot_keys(const FilterData& filter, const HashSpan& hashes) {
    constexpr std::size_t kPrefetchKeys = kCachePrefetchDistance * kGroupSize;
    std::byte* const blocks = filter.blocks;
    const std::size_t count = hashes.count;
    const std::size_t padded_count = ceil_div(count, kGroupSize) * kGroupSize;
    auto* const block_indices = BLOOMLINE_STACK_ARRAY(std::uint32_t, padded_count);
    auto* const probes = BLOOMLINE_STACK_ARRAY(std::uint8_t, padded_count* kLaneCount);
    locate_keys<Layout>(filter, hashes, block_indices, probes);
    const auto get_block = [&](std::size_t key) HWY_ATTR {
      return blocks + std::size_t{block_indices[key]} * kBlockBytes;
    };
    // Each entry is a key, and above it the lanes that cross.
    auto* const deferred = BLOOMLINE_STACK_ARRAY(std::uint32_t, count);
    std::size_t deferred_count = 0;
    for (std::size_t i = 0; i < count; ++i) {
      __builtin_prefetch(get_block(std::min(i + kPrefetchKeys, count - 1)));
      const LimitLanes lanes = update_block(get_block(i), &probes[i * kLaneCount]);
      deferred[deferred_count] = static_cast<std::uint32_t>(i) | lanes.crossing << 16;
      deferred_count += (lanes.saturated | lanes.crossing) != 0;
    }
    for (const std::uint32_t entry : std::span(deferred, deferred_count)) {
      const std::size_t i = entry & 0xffff;
      update_table(*filter.owner, block_indices[i], &probes[i * kLaneCount], entry >> 16);
    }
  }

 private:
  using Lane = Layout::Lane;
  using V = Vec<Lane>;
  static constexpr std::size_t kLaneCount = Layout::kProbeBytes;
  static constexpr std::size_t kCellsPerLane = 2 * sizeof(Lane);

  static HWY_INLINE std::size_t get_cell_index(const std::uint8_t* probes, std::size_t lane) {
    return lane * kCellsPerLane +
           (Layout::kHasSkips ? probes[lane] & ~kSkipLane : probes[lane]) / 4;
  }

  static HWY_INLINE bool is_probed(const std::uint8_t* probes, std::size_t lane) {
    return !Layout::kHasSkips || (probes[lane] & kSkipLane) == 0;
  }

  // A bit for each lane.
  struct LimitLanes {
    std::uint32_t saturated = 0;  // The counter was at 15, and has not changed.
    std::uint32_t crossing = 0;   // The counter enters or leaves the overflow table.
  };

  // Updates the counters of a key that are below 15.
  static HWY_INLINE LimitLanes update_block(std::byte* block, const std::uint8_t* probes) {
    const Tag<Lane> d;
    LimitLanes lanes;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Layout::kVectorsPerBlock; ++i) {
      const V cells = Layout::shift_to_cells(Layout::kCellMask, probes, i);
      const V ones = cells & hn::Set(d, static_cast<Lane>(kCounterLowBits));
      const V stored = Layout::load_part(block, i);
      const V missing = hn::AndNot(stored, cells);
      const auto is_saturated = hn::Eq(missing, hn::Zero(d));
      const V steps = hn::IfThenZeroElse(is_saturated, ones);
      store_vector(kIncrement ? stored + steps : stored - steps, block + i * sizeof(V));
      // A skipped lane matches both comparisons.
      const auto is_probed = Layout::kHasSkips ? hn::Ne(cells, hn::Zero(d)) : hn::Eq(ones, ones);
      const auto get_bits = [&](auto mask) HWY_ATTR {
        return static_cast<std::uint32_t>(get_mask_bits(d, hn::And(mask, is_probed)))
               << i * kLanes<Lane>;
      };
      lanes.saturated |= get_bits(is_saturated);
      if (kIncrement) lanes.crossing |= get_bits(hn::Eq(missing, ones));
    }
    return lanes;
  }

  // Updates the counters of a key that are in the overflow table, or enter it.
  static HWY_INLINE void update_table(const FilterStorage& filter, std::uint32_t block_index,
                                      const std::uint8_t* probes, std::uint32_t crossing_lanes) {
    if (OverflowBlock* const entry =
            filter.overflow != nullptr ? filter.overflow->find(block_index) : nullptr) {
      // One comparison excludes both 0, for no entry, and kStuckCount.
      constexpr std::uint32_t kMinCount = kIncrement ? kSaturatedCount : kSaturatedCount + 1;
#pragma GCC unroll 16
      for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
        std::uint32_t& count = entry->counts[get_cell_index(probes, lane)];
        const bool probed = is_probed(probes, lane);
        if (!kIncrement) {
          crossing_lanes |= std::uint32_t{probed && count == kSaturatedCount} << lane;
        }
        const std::uint32_t step = probed & (count - kMinCount < kStuckCount - kMinCount);
        count = kIncrement ? count + step : count - step;
      }
    }
    for (; crossing_lanes != 0; crossing_lanes &= crossing_lanes - 1) {
      const std::size_t cell_index =
          get_cell_index(probes, static_cast<std::size_t>(std::countr_zero(crossing_lanes)));
      set_exact_count(filter, block_index * kCountersPerBlock + cell_index,
                      kIncrement ? kSaturatedCount : kSaturatedCount - 1);
    }
  }

  static HWY_NOINLINE bool apply_at_limits(const FilterData& filter, std::byte* block,
                                           const std::uint8_t* probes) {
    if (!kIncrement && !CheckLanes<Layout>::apply(block, probes)) return false;
    const auto block_index = static_cast<std::size_t>(block - filter.blocks) / kBlockBytes;
    update_table(*filter.owner, static_cast<std::uint32_t>(block_index), probes,
                 update_block(block, probes).crossing);
    return true;
  }

  const FilterData* filter_;
};

template <class Layout>
std::size_t add_counting_batch(const FilterData& filter, const HashSpan& hashes) {
  using Increment = UpdateCounters<Layout, true>;
  // It limits the buffers of add_with_hot_keys to 12 KiB of stack.
  constexpr std::size_t kHotChunkSize = (std::size_t{12} << 10) / (Layout::kProbeBytes + 8);
  for (std::size_t first = 0; first < hashes.count;) {
    const bool has_hot_keys = filter.owner->overflow != nullptr;
    const HashSpan chunk{
        offset_bytes(hashes.data, 8 * first),
        std::min(has_hot_keys ? kHotChunkSize : 8 * kChunkSize, hashes.count - first),
        hashes.working_set_bytes};
    if (has_hot_keys) {
      Increment::add_with_hot_keys(filter, chunk);
    } else {
      update_batch<Increment>(filter, chunk);
    }
    first += chunk.count;
  }
  return hashes.count;
}

constexpr auto kCountingKernels = make_kernels_by_k([]<int kK> {
  using Layout = LaneLayout<kK, 4>;
  Kernels kernels = make_native_kernels<CheckLanes<Layout>, UpdateCounters<Layout, true>>();
  kernels.add = add_counting_batch<Layout>;
  kernels.remove = update_batch<UpdateCounters<Layout, false>>;
  kernels.remove_one = apply_to_key<UpdateCounters<Layout, false>>;
  kernels.add_counters = add_counters;
  kernels.count_nonzero_cells = count_cells<Counters<Union>>;
  kernels.count_saturated_cells = count_cells<Counters<Intersection>>;
  kernels.compute_fpr = compute_fpr<Layout, Counters<Union>>;
  return kernels;
});

}  // namespace
}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomline::detail {

const KeyKernels& find_counting_kernels(BlockFormat /*format*/, int k) {
  return BLOOMLINE_DISPATCH(kCountingKernels)[get_k_index(k)];
}

}  // namespace bloomline::detail
#endif
