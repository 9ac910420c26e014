// The kernels of Parquet's split-block layout. Its hashes are XXH64 values, which need no mixing.
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/split_block/split_block.cpp"
#include <hwy/foreach_target.h>

#include "kernels/pipeline/batch_kernels-inl.h"
#include "kernels/scan/statistics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {
namespace {

// Fixed by the Parquet specification.
alignas(32) constexpr std::uint32_t kSalts[8] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                                 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};

// A block is eight 32-bit lanes. A key's probes are its hash, whose low half selects the bits.
struct SplitBlockLayout {
  using Lane = std::uint32_t;
  using BlockTag = hn::CappedTag<Lane, 8>;
  static constexpr int kCellBits = 1;
  static constexpr std::size_t kBytesPerBlock = 32;
  static constexpr std::size_t kProbeBytes = 8;
  static constexpr std::size_t kRoundCount = 0;
  static constexpr bool kReadsWholeBlock = false;

  static HWY_INLINE KeyProbe<kProbeBytes> compute_probe(std::uint64_t hash,
                                                        std::uint64_t /*mixed_seed*/) {
    KeyProbe<kProbeBytes> probe{hash >> 32, 0, {}};
    store_unaligned(hash, probe.probes);
    return probe;
  }

  template <bool kShiftsFromTop, class V>
  static HWY_INLINE void locate_vector(BlockArray blocks, V hashes,
                                       KeyGroup<SplitBlockLayout>& group, std::size_t first_key) {
    store_vector(hashes, group.probes + first_key * kProbeBytes);
    group.store_offsets(group.compute_block_offsets(swap_halves(hashes), blocks.block_count),
                        first_key);
  }

  // Returns the key's bit in each lane from `first_lane` on.
  static HWY_INLINE hn::Vec<BlockTag> compute_bits(const std::uint8_t* probes,
                                                   std::size_t first_lane) {
    const BlockTag d;
    const auto salted = hn::Set(d, load_unaligned<Lane>(probes)) * hn::Load(d, kSalts + first_lane);
    return hn::Set(d, 1) << hn::ShiftRight<27>(salted);
  }

  // See compute_fpr.
  static HWY_INLINE double count_patterns(const std::array<std::int64_t, 8>& n) {
    return static_cast<double>(n[0] * n[1] * n[2] * n[3] * (n[4] * n[5] * n[6] * n[7]));
  }
};

using BlockTag = SplitBlockLayout::BlockTag;
constexpr std::size_t kLanesPerVector = hn::MaxLanes(BlockTag());

struct CheckSplitBlock : MissOperation<CheckSplitBlock, SplitBlockLayout> {
  using MissOperation::MissOperation;
  static constexpr bool kIsReadOnly = true;

  static HWY_INLINE hn::Vec<BlockTag> find_misses(std::byte* block, const std::uint8_t* probes) {
    auto misses = hn::Zero(BlockTag());
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < 8; lane += kLanesPerVector) {
      misses = misses | hn::AndNot(load_vector(BlockTag(), block + 4 * lane),
                                   Layout::compute_bits(probes, lane));
    }
    return misses;
  }
};

struct AddSplitBlock : OperationBase<SplitBlockLayout> {
  using OperationBase::OperationBase;

  static HWY_INLINE bool apply(std::byte* block, const std::uint8_t* probes) {
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < 8; lane += kLanesPerVector) {
      std::byte* const address = block + 4 * lane;
      store_vector(load_vector(BlockTag(), address) | Layout::compute_bits(probes, lane), address);
    }
    return true;
  }
};

constexpr Kernels kSplitBlockKernels =
    add_bit_scan_kernels<SplitBlockLayout>(make_probe_kernels<CheckSplitBlock, AddSplitBlock>());

}  // namespace
}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomline::detail {

const KeyKernels& find_split_block_kernels(BlockFormat /*format*/, int /*k*/) {
  return BLOOMLINE_DISPATCH(kSplitBlockKernels);
}

}  // namespace bloomline::detail
#endif
