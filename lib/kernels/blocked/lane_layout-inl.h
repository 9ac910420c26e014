// Layout::cache_line, as docs/format.md specifies, and its check.
//
// A block is 8 lanes of 64 bits (k = 4, 8) or 16 lanes of 32 bits (k = 12, 16). A key has one probe
// byte for each lane: the shift of its cell there, or kSkipLane. A cell is a bit or a 4-bit
// counter.
#if defined(BLOOMLINE_KERNELS_BLOCKED_LANE_LAYOUT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_BLOCKED_LANE_LAYOUT_INL_H
#undef BLOOMLINE_KERNELS_BLOCKED_LANE_LAYOUT_INL_H
#else
#define BLOOMLINE_KERNELS_BLOCKED_LANE_LAYOUT_INL_H
#endif

#include "kernels/blocked/mixer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

template <int kProbeCount, int kBitsPerCell>
struct LaneLayout : MixedLayout {
  using Lane = std::conditional_t<(kProbeCount <= 8), std::uint64_t, std::uint32_t>;
  static constexpr int kK = kProbeCount;
  static constexpr int kCellBits = kBitsPerCell;
  static constexpr Lane kCellMask = (1 << kCellBits) - 1;
  static constexpr std::size_t kProbeBytes = kBlockBytes / sizeof(Lane);
  static constexpr std::size_t kVectorsPerBlock = kBlockBytes / sizeof(Vec<Lane>);
  static constexpr bool kHasSkips = kK % 8 != 0;
  static constexpr bool kHasBitTest = kCellBits == 1 && kK != 12;
  static constexpr bool kReadsWholeBlock = true;

  static HWY_INLINE KeyProbe<kProbeBytes> compute_probe(std::uint64_t hash,
                                                        std::uint64_t mixed_seed) {
    std::uint64_t shifts[kProbeWords];
    KeyProbe<kProbeBytes> probe{};
    probe.block_hash = compute_shifts<false>(mix_hash(hash, mixed_seed), shifts) >> 32;
    std::memcpy(probe.probes, shifts, kProbeBytes);
    return probe;
  }

  template <bool kShiftsFromTop, class V>
  static HWY_INLINE void locate_vector(BlockArray blocks, V mixed, KeyGroup<LaneLayout>& group,
                                       std::size_t first_key) {
    V shifts[kProbeWords];
    const V block_hashes = swap_halves(compute_shifts<kShiftsFromTop>(mixed, shifts));
    group.store_offsets(group.compute_block_offsets(block_hashes, blocks.block_count), first_key);
    if constexpr (kProbeWords == 1) {
      store_vector(shifts[0], group.probes + first_key * kProbeBytes);
    } else {
      simd::store_interleaved(shifts[0], shifts[1], group.probes + first_key * kProbeBytes);
    }
  }

  // Returns `value` at the key's cell in each lane of vector `index` of a block.
  static HWY_INLINE Vec<Lane> shift_to_cells(Lane value, const std::uint8_t* probes,
                                             std::size_t index) {
    return simd::shift_lanes<Lane, kHasSkips>(hn::Set(Tag<Lane>(), value), probes,
                                              index * kLanes<Lane>);
  }

  static HWY_INLINE Vec<Lane> load_part(const std::byte* block, std::size_t index) {
    return load_vector(Tag<Lane>(), block + index * sizeof(Vec<Lane>));
  }

  // Returns whether the bits of a key are set in the lanes that load_lane(index) returns. Without
  // vectors, shifting each lane takes half the instructions of making its mask.
  static HWY_INLINE bool test_bits(const std::uint8_t* probes, auto load_lane) {
    static_assert(kHasBitTest);
    Lane hits = 1;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < std::size_t{kK}; ++i) {
      // For k = 4, a skipped lane leaves its probe to lane i + 4.
      const std::size_t index = kHasSkips ? i + 4 * std::size_t{probes[i] >= kSkipLane} : i;
      hits &= load_lane(index) >> probes[i] % (8 * sizeof(Lane));
    }
    return hits != 0;
  }

  // Returns those of `cells` that are zero in `stored`.
  template <class V>
  static HWY_INLINE V select_empty_cells(V stored, V cells) {
    if constexpr (kCellBits == 1) {
      return hn::AndNot(stored, cells);
    } else {
      return hn::IfThenElseZero(hn::Eq(stored & cells, hn::Zero(hn::DFromV<V>())), cells);
    }
  }

  // See compute_fpr. The product is in two halves, because sixteen factors would overflow.
  static HWY_INLINE double count_patterns(const std::array<std::int64_t, kProbeBytes>& n) {
    std::int64_t halves[2] = {1, 1};
    for (std::size_t i = 0; i < kProbeBytes; i += 4) {
      std::int64_t& half = halves[2 * i / kProbeBytes];
      if constexpr (kK == 4) {
        half = (n[i / 2] + n[i / 2 + 4]) * (n[i / 2 + 1] + n[i / 2 + 5]);
      } else if constexpr (kK == 12) {
        half *= n[i] * n[i + 1] * (n[i + 2] + n[i + 3]) + n[i + 2] * n[i + 3] * (n[i] + n[i + 1]);
      } else {
        half *= n[i] * n[i + 1] * n[i + 2] * n[i + 3];
      }
    }
    return static_cast<double>(halves[0]) * static_cast<double>(halves[1]);
  }

 private:
  static constexpr std::size_t kProbeWords = kProbeBytes / 8;

  // Turns eight random bytes into shifts. V is one 64-bit word or a vector of them.
  template <bool kShiftsFromTop, class V>
  static HWY_INLINE V convert_to_shifts(V random) {
    constexpr std::uint64_t kMaxShift = 8 * sizeof(Lane) - kCellBits;
    if constexpr (kK == 4) {
      // The top bit of byte i selects lane i or lane i + 4.
      constexpr std::uint64_t kFlippedBits =
          (kSkipLane * kEachByte << 32) | (kShiftsFromTop ? kMaxShift * kEachByte : 0);
      const V kept_bits = broadcast_like(random, (kSkipLane | kMaxShift) * kEachByte);
      return (duplicate_low32(random) & kept_bits) ^ broadcast_like(random, kFlippedBits);
    } else {
      const V kept_bits = broadcast_like(random, kMaxShift * kEachByte);
      const V shifts = kShiftsFromTop ? and_not(random, kept_bits) : random & kept_bits;
      if constexpr (kK == 12) return shifts | make_lane_skip_mask(random);
      return shifts;
    }
  }

  // Writes the shifts of a mixed hash, and returns a word whose high half is the block hash.
  template <bool kShiftsFromTop, class V>
  static HWY_INLINE V compute_shifts(V mixed, V (&shifts)[kProbeWords]) {
    const V product = multiply_low32(mixed, kProbeMultipliers[0]);
    shifts[0] = convert_to_shifts<kShiftsFromTop>(product);
    if constexpr (kProbeWords == 2) {
      shifts[1] = convert_to_shifts<kShiftsFromTop>(
          multiply_low32(BLOOMLINE_MIX_ROUND(mixed, kRoundCount), kProbeMultipliers[1]));
    }
    return mixed ^ product;
  }
};

// Checks one key with find_misses, and a group with apply_to_group, which is in simd/ for each CPU.
template <class Layout>
struct CheckLanes : MissOperation<CheckLanes<Layout>, Layout> {
  using MissOperation<CheckLanes, Layout>::MissOperation;
  using Lane = Layout::Lane;
  static constexpr bool kIsReadOnly = true;
  static constexpr bool kUsesLaneCheck = simd::kHasLaneCheck<Layout>;
  static constexpr bool kShiftsFromTop = kUsesLaneCheck && simd::kShiftsFromTop<Layout>;

  static HWY_INLINE Vec<Lane> find_misses(std::byte* block, const std::uint8_t* probes) {
    if constexpr (!kIsVectorTarget && Layout::kHasBitTest) {
      const auto load_lane = [&](std::size_t i) { return load_unaligned<Lane>(block, i); };
      return hn::Set(Tag<Lane>(), !Layout::test_bits(probes, load_lane));
    }
    Vec<Lane> misses = hn::Zero(Tag<Lane>());
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Layout::kVectorsPerBlock; ++i) {
      const Vec<Lane> stored = Layout::load_part(block, i);
      misses = misses | Layout::select_empty_cells(
                            stored, Layout::shift_to_cells(Layout::kCellMask, probes, i));
    }
    return misses;
  }

  HWY_INLINE std::uint32_t apply_to_group(auto& cursor) const {
    if constexpr (kUsesLaneCheck) {
      return simd::check_lanes<Layout>(cursor);
    } else {
      return simd::reduce_misses(cursor, *this);
    }
  }
};

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
