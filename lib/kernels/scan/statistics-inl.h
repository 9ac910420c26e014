// The kernels that count the cells of a whole filter.
#if defined(BLOOMLINE_KERNELS_SCAN_STATISTICS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_SCAN_STATISTICS_INL_H
#undef BLOOMLINE_KERNELS_SCAN_STATISTICS_INL_H
#else
#define BLOOMLINE_KERNELS_SCAN_STATISTICS_INL_H
#endif

#include "kernels/scan/merge-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

// These set one bit for each cell of a word, or vector of words, that is to be counted.
struct SetBits {
  static HWY_INLINE auto mark_cells(auto word) { return word; }
};

// With Union, the counters that are not zero. With Intersection, those at 15.
template <class Combine>
struct Counters {
  static HWY_INLINE std::uint64_t mark_cells(std::uint64_t word) {
    return hn::GetLane(mark_cells(hn::Set(hn::CappedTag<std::uint64_t, 1>(), word)));
  }

  template <class V>
  static HWY_INLINE V mark_cells(V word) {
    const V pairs = Combine::apply(word, hn::ShiftRight<2>(word));
    return Combine::apply(pairs, hn::ShiftRight<1>(pairs)) &
           hn::Set(hn::DFromV<V>(), kCounterLowBits);
  }
};

template <class Cells>
std::uint64_t count_cells(const std::byte* blocks, std::size_t size) {
  std::uint64_t total = 0;
  std::size_t offset = 0;
  if constexpr (kIsVectorTarget) {
    const Tag<std::uint64_t> d;
    VecU64 sums = hn::Zero(d);
#pragma GCC unroll 4
    for (; offset < size - size % sizeof(VecU64); offset += sizeof(VecU64)) {
      sums += hn::PopulationCount(Cells::mark_cells(load_vector(d, blocks + offset)));
    }
    total = hn::GetLane(hn::SumOfLanes(d, sums));
  }
  for (; offset < size; offset += 8) {
    total += hwy::PopCount(Cells::mark_cells(load_unaligned<std::uint64_t>(blocks + offset)));
  }
  return total;
}

// Returns the probability that a random key finds all its cells occupied, as a mean over the
// blocks. Layout::count_patterns takes the number of occupied cells in each lane of a block, and
// returns how many of the possible keys in that block find only those.
template <class Layout, class Cells>
double compute_fpr(const FilterData& filter) {
  using Lane = Layout::Lane;
  constexpr std::size_t kLaneCount = Layout::kBytesPerBlock / sizeof(Lane);
  std::array<std::int64_t, kLaneCount> counts;
  double matching_pattern_count = 0;
  for (std::size_t block = 0; block < filter.block_count; ++block) {
#pragma GCC unroll 32
    for (std::size_t i = 0; i < kLaneCount; ++i) {
      const auto lane = load_unaligned<Lane>(filter.blocks, block * kLaneCount + i);
      counts[i] = static_cast<std::int64_t>(hwy::PopCount(Cells::mark_cells(std::uint64_t{lane})));
    }
    matching_pattern_count += Layout::count_patterns(counts);
  }
  counts.fill(8 * sizeof(Lane) / Layout::kCellBits);
  return matching_pattern_count / Layout::count_patterns(counts) / filter.block_count;
}

// Adds the scan kernels of a format whose cells are bits.
template <class Layout>
constexpr Kernels add_bit_scan_kernels(Kernels kernels) {
  kernels.merge_union = merge_blocks<Layout::kBytesPerBlock, Union>;
  kernels.merge_intersection = merge_blocks<Layout::kBytesPerBlock, Intersection>;
  kernels.count_nonzero_cells = count_cells<SetBits>;
  kernels.compute_fpr = compute_fpr<Layout, SetBits>;
  return kernels;
}

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
