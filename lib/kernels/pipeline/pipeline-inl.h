// The software pipeline that every batch kernel runs. It locates and prefetches groups ahead of the
// one that it visits, so that mixing overlaps the memory latency. Groups are visited in order.
//
// A visitor has visit_group(cursor, key_count), which handles the last key_count keys of a group.
// That is all of them, except at the end of a batch.
#if defined(BLOOMLINE_KERNELS_PIPELINE_PIPELINE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_PIPELINE_PIPELINE_INL_H
#undef BLOOMLINE_KERNELS_PIPELINE_PIPELINE_INL_H
#else
#define BLOOMLINE_KERNELS_PIPELINE_PIPELINE_INL_H
#endif

#include "kernels/pipeline/group-inl.h"
#include "kernels/pipeline/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

inline constexpr std::size_t kGroupHashBytes = kGroupSize * sizeof(std::uint64_t);
inline constexpr std::size_t kRingSize = std::bit_ceil(kDramPrefetchDistance + 1);

// The groups that are located and not yet visited.
template <class Layout>
struct GroupRing {
  KeyGroup<Layout> groups[kRingSize];
  KeyGroup<Layout> last_group;  // The last kGroupSize keys, if the batch ends inside a group.

  HWY_INLINE KeyGroup<Layout>& operator[](std::size_t index) { return groups[index % kRingSize]; }
};

// Spreads the locating of one group, and the prefetches of the group before, over a visit's keys.
template <class Locator, class Layout, bool kPrefetch>
struct InterleavedWork {
  Locator locator;
  const KeyGroup<Layout>& prefetch_group;

  HWY_INLINE void operator()(std::size_t key) {
    if (key < Locator::kStepCount) locator.run_step(key);
    if (kPrefetch) __builtin_prefetch(prefetch_group.get_address(locator.blocks.data, key));
  }
};

// The start and the end of a batch are not inlined, so that their code is shared.
template <class Layout, bool kShiftsFromTop>
HWY_NOINLINE void locate_groups(const FilterData& filter, const std::byte* hashes,
                                std::size_t group_count, bool prefetch, KeyGroup<Layout>* groups) {
  const BlockArray blocks(filter);
#pragma GCC unroll 1
  for (std::size_t i = 0; i < group_count; ++i) {
    GroupLocator<Layout, kShiftsFromTop>{blocks, hashes + i * kGroupHashBytes, groups[i]}
        .locate_all();
    if (prefetch) groups[i].prefetch(blocks.data);
  }
}

template <class Layout, class Visitor>
HWY_NOINLINE std::size_t drain_ring(std::byte* blocks, GroupRing<Layout>& ring,
                                    std::size_t first_group, std::size_t key_count,
                                    const Visitor& initial_visitor) {
  Visitor visitor = initial_visitor;
#pragma GCC unroll 1
  for (std::size_t i = first_group; i * kGroupSize < key_count; ++i) {
    const std::size_t count = std::min(kGroupSize, key_count - i * kGroupSize);
    visitor.visit_group(
        GroupCursor<Layout>{blocks, count == kGroupSize ? ring[i] : ring.last_group}, count);
  }
  return visitor.success_count;
}

// Locates the groups from `distance` on, each while it visits the group that far behind.
template <class Operation, bool kPrefetch, class Visitor>
HWY_INLINE void run_steady_state(BlockArray blocks, const std::byte* hashes,
                                 std::size_t group_count, std::size_t distance,
                                 GroupRing<typename Operation::Layout>& ring, Visitor& visitor) {
  using Layout = Operation::Layout;
  using Locator = GroupLocator<Layout, Operation::kShiftsFromTop>;
  for (std::size_t i = distance; i < group_count; ++i) {
    Locator locator{blocks, hashes + i * kGroupHashBytes, ring[i]};
    const KeyGroup<Layout>& prefetch_group = ring[i - 1];
    const KeyGroup<Layout>& current_group = ring[i - distance];
    if constexpr (simd::kInterleavesWork && Operation::kUnrollsGroup) {
      if (kPrefetch && distance > kCachePrefetchDistance) {
        // From DRAM, Zen 3 gains by prefetching the hashes too, and each block a second time.
        const std::byte* const prefetch_input =
            hashes + std::min(i + kInputPrefetchDistance, group_count - 1) * kGroupHashBytes;
        __builtin_prefetch(prefetch_input);
        __builtin_prefetch(prefetch_input + kGroupHashBytes / 2);
        ring[i + 1 - distance].prefetch(blocks.data);
      }
      using Work = InterleavedWork<Locator, Layout, kPrefetch>;
      visitor.visit_group(
          GroupCursor<Layout, Work>{blocks.data, current_group, {locator, prefetch_group}},
          kGroupSize);
    } else {
      locator.locate_all();
      if (kPrefetch) prefetch_group.prefetch(blocks.data);
      visitor.visit_group(GroupCursor<Layout>{blocks.data, current_group}, kGroupSize);
    }
  }
}

// Visits all keys in order, and returns the visitor's success count. It is not inlined, so that a
// short batch does not set up the ring.
template <KeyOperation Operation, class Visitor>
HWY_NOINLINE std::size_t run_pipeline(const FilterData& filter, const HashSpan& hashes,
                                      void* output) {
  assert(hashes.count >= kGroupSize);
  using Layout = Operation::Layout;
  constexpr bool kShiftsFromTop = Operation::kShiftsFromTop;
  const auto* const input = static_cast<const std::byte*>(hashes.data);
  const std::size_t key_count = hashes.count;
  const std::size_t group_count = key_count / kGroupSize;

  const std::size_t working_set_bytes =
      std::min(hashes.working_set_bytes, std::size_t{filter.block_count} * Layout::kBytesPerBlock);
  const bool use_low_threshold = simd::kInterleavesWork && key_count >= kMinLongBatchSize;
  constexpr std::size_t kLowThreshold = Operation::kIsReadOnly ? kMinInterleavedCheckPrefetchBytes
                                                               : kMinInterleavedUpdatePrefetchBytes;
  const bool prefetch = working_set_bytes > (use_low_threshold ? kLowThreshold : kMinPrefetchBytes);
  const std::size_t distance =
      std::min(group_count, working_set_bytes > kLastLevelCacheBytes ? kDramPrefetchDistance
                                                                     : kCachePrefetchDistance);
  GroupRing<Layout> ring;
  locate_groups<Layout, kShiftsFromTop>(filter, input, distance, prefetch, ring.groups);
  if (key_count % kGroupSize != 0) {
    locate_groups<Layout, kShiftsFromTop>(filter, input + 8 * (key_count - kGroupSize), 1, prefetch,
                                          &ring.last_group);
  }

  const BlockArray blocks(filter);
  Visitor visitor{Operation(filter), static_cast<std::uint8_t*>(output)};
  if (distance < group_count) {
    if (prefetch) {
      run_steady_state<Operation, true>(blocks, input, group_count, distance, ring, visitor);
      ring[group_count - 1].prefetch(blocks.data);
    } else {
      run_steady_state<Operation, false>(blocks, input, group_count, kCachePrefetchDistance, ring,
                                         visitor);
    }
  }
  return drain_ring(blocks.data, ring, group_count - distance, key_count, Visitor(visitor));
}

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
