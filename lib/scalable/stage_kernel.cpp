#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scalable/stage_kernel.cpp"
#include <hwy/foreach_target.h>

#include "kernels/blocked/blocked.hpp"
#include "kernels/blocked/lane_layout-inl.h"
#include "kernels/pipeline/tuning.hpp"
#include "scalable/stage_kernel.hpp"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {
namespace {

// A group of keys with its probes, and its offsets in each stage.
template <class Layout>
struct StageGroup {
  KeyGroup<Layout> first_stage_keys;
  alignas(64) std::uint32_t later_offsets[kStagesPerPass - 1][2 * kGroupSize];  // As in KeyGroup.

  [[nodiscard]] HWY_INLINE std::byte* get_address(std::byte* blocks, std::size_t stage,
                                                  std::size_t key) const {
    const std::size_t word_offset =
        stage == 0 ? first_stage_keys.get_word_offset(key) : later_offsets[stage - 1][2 * key + 1];
    return blocks + 8 * word_offset;
  }

  template <class V = VecU64>
  HWY_INLINE void locate(const StagePass& pass, const std::byte* hashes) {
    if constexpr (kIsVectorTarget) {
      const BlockArray first_stage(*pass[0]);
#pragma GCC unroll 1
      for (std::size_t key = 0; key < kGroupSize; key += kLanes<std::uint64_t>) {
        V mixed = load_vector(Tag<std::uint64_t>(), hashes + 8 * key);
#pragma GCC unroll 4
        for (std::size_t round = 0; round < Layout::kRoundCount; ++round) {
          mixed = Layout::mix_round(mixed, first_stage.mixed_seed, round);
        }
        Layout::template locate_vector<false>(first_stage, mixed, first_stage_keys, key);
        const V block_hashes = swap_halves(mixed ^ multiply_low32(mixed, kProbeMultipliers[0]));
#pragma GCC unroll 8
        for (std::size_t i = 1; i < kStagesPerPass; ++i) {
          store_vector(KeyGroup<Layout>::compute_block_offsets(block_hashes, pass[i]->block_count),
                       &later_offsets[i - 1][2 * key]);
        }
      }
    } else {
      // The first stage is located last, so that its offsets stay in first_stage_keys.
      for (std::size_t i = kStagesPerPass; i-- > 0;) {
        GroupLocator<Layout, false>{BlockArray(*pass[i]), hashes, first_stage_keys}.locate_all();
        if (i != 0) {
          std::memcpy(later_offsets[i - 1], first_stage_keys.offsets, sizeof later_offsets[0]);
        }
      }
    }
  }
};

using StageAddresses = std::array<std::byte*, kStagesPerPass>;

// Returns a bit for each key of `group`. Meanwhile it prefetches the blocks of `prefetch_group`.
template <class Layout>
HWY_INLINE std::uint32_t check_stage_group(const StageAddresses& blocks,
                                           const StageGroup<Layout>& group,
                                           const StageGroup<Layout>* prefetch_group) {
  std::uint32_t bits = 0;
#pragma GCC unroll 1
  for (std::size_t key = 0; key < kGroupSize; ++key) {
    if (prefetch_group != nullptr) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kStagesPerPass; ++i) {
        __builtin_prefetch(prefetch_group->get_address(blocks[i], i, key));
      }
    }
    const std::uint8_t* const probes = group.first_stage_keys.probes + key * Layout::kProbeBytes;
    bool is_hit = false;
    // The compiler computes the masks once for all stages.
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kStagesPerPass; ++i) {
      is_hit |= CheckLanes<Layout>::apply(group.get_address(blocks[i], i, key), probes);
    }
    bits |= std::uint32_t{is_hit} << key;
  }
  return bits;
}

template <class Layout>
std::size_t check_hashes_in_stages(const StagePass& pass, const HashSpan& hashes,
                                   std::uint64_t* hits) {
  StageAddresses blocks;
  std::ranges::transform(pass, blocks.begin(), &FilterData::blocks);
  const bool prefetch = pass[0]->get_size_bytes() > kMinInterleavedCheckPrefetchBytes;
  const std::size_t group_count = ceil_div(hashes.count, kGroupSize);

  // An iteration locates one group, prefetches the one before, and checks the one before that.
  std::array<StageGroup<Layout>, 4> ring;
  std::size_t hit_count = 0;
  for (std::size_t index = 0; index < group_count + 2; ++index) {
    if (index < group_count) {
      const std::size_t remaining_count = hashes.count - index * kGroupSize;
      const std::byte* input = offset_bytes(hashes.data, 8 * index * kGroupSize);
      std::array<std::byte, 8 * kGroupSize> padded;
      if (remaining_count < kGroupSize) {
        padded = {};
        input = static_cast<std::byte*>(std::memcpy(padded.data(), input, 8 * remaining_count));
      }
      ring[index % ring.size()].locate(pass, input);
    }
    if (index < 2) continue;
    const std::size_t first_key = (index - 2) * kGroupSize;
    const auto* const prefetch_group =
        prefetch && index <= group_count ? &ring[(index - 1) % ring.size()] : nullptr;
    const std::uint64_t bits =
        check_stage_group(blocks, ring[(index - 2) % ring.size()], prefetch_group) &
        make_low_mask(std::min(kGroupSize, hashes.count - first_key));
    hits[first_key / 64] |= bits << first_key % 64;
    hit_count += hwy::PopCount(bits);
  }
  return hit_count;
}

constexpr auto kStageKernels =
    make_kernels_by_k([]<int kK> { return check_hashes_in_stages<LaneLayout<kK, 1>>; });

}  // namespace
}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomline::detail {

std::size_t check_stage_pass(const StagePass& stages, const HashSpan& hashes, std::uint64_t* hits) {
  return BLOOMLINE_DISPATCH(kStageKernels)[get_k_index(stages[0]->k)](stages, hashes, hits);
}

}  // namespace bloomline::detail
#endif
