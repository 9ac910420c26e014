// The operations of portable-inl.h for NEON. All Arm intrinsics are in this file.

#include "kernels/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE::simd {

// NEON reads only the lowest byte of each lane's shift, so the others may hold anything.
template <class T, bool kHasSkips>
HWY_INLINE Vec<T> shift_lanes(Vec<T> v, const std::uint8_t* shifts, std::size_t first) {
  const uint8x16_t bytes = vcombine_u8(vld1_u8(shifts + first / 8 * 8), vdup_n_u8(0));
  const auto index = static_cast<std::uint32_t>(first % 8);
  if constexpr (sizeof(T) == 8) {
    const uint64x2_t indices = {index, index + 1};
    const uint8x16_t lanes = vqtbl1q_u8(bytes, vreinterpretq_u8_u64(indices));
    return Vec<T>(vshlq_u64(v.raw, vreinterpretq_s64_u8(lanes)));
  } else {
    const uint32x4_t indices = {index, index + 1, index + 2, index + 3};
    const uint8x16_t lanes = vqtbl1q_u8(bytes, vreinterpretq_u8_u32(indices));
    return Vec<T>(vshlq_u32(v.raw, vreinterpretq_s32_u8(lanes)));
  }
}

HWY_INLINE VecU64 load_words(auto& cursor, std::size_t first) {
  const uint8x8_t low = vld1_u8(reinterpret_cast<std::uint8_t*>(cursor.advance_to_block(first)));
  const uint8x8_t high =
      vld1_u8(reinterpret_cast<std::uint8_t*>(cursor.advance_to_block(first + 1)));
  return cast_to_u64(VecU8(vcombine_u8(low, high)));
}

template <class Layout>
inline constexpr bool kHasLaneCheck = true;

// Returns nonzero in the bytes whose cell is empty, for one vector of probes from key `first` on.
template <class Layout>
HWY_INLINE VecU8 gather_empty_cells(auto& cursor, std::size_t first) {
  const uint8x16_t shifts = vld1q_u8(cursor.get_probes(first));
  const auto& lane_offsets = kLaneOffsets<Layout, 64>;  // Clang's intrinsics are macros.
  const uint8x16_t indices = vsraq_n_u8(vld1q_u8(lane_offsets.bytes), shifts, 3);
  const auto look_up = [&](std::size_t key) HWY_ATTR {
    const std::byte* const block = cursor.advance_to_block(first + key);
    return vqtbl4q_u8(vld1q_u8_x4(reinterpret_cast<const std::uint8_t*>(block)), indices);
  };
  uint8x16_t bytes = look_up(0);
  if constexpr (Layout::kProbeBytes == 8) {
    bytes = vcombine_u8(vget_low_u8(bytes), vget_high_u8(look_up(1)));
  }
  const uint8x16_t cells = vqtbl1q_u8(vld1q_u8(kCellMasksByShift<Layout>.bytes),
                                      vandq_u8(shifts, vdupq_n_u8(kSkipLane | 7)));
  return Layout::select_empty_cells(VecU8(bytes), VecU8(cells));
}

// Returns one vector for kKeyCount keys. Each level takes the maximum of adjacent bytes.
template <class Layout, std::size_t kKeyCount>
HWY_INLINE VecU8 reduce_miss_masks(auto& cursor, std::size_t first) {
  if constexpr (kKeyCount * Layout::kProbeBytes == 16) {
    return gather_empty_cells<Layout>(cursor, first);
  } else {
    const VecU8 lower = reduce_miss_masks<Layout, kKeyCount / 2>(cursor, first);
    const VecU8 upper = reduce_miss_masks<Layout, kKeyCount / 2>(cursor, first + kKeyCount / 2);
    return VecU8(vpmaxq_u8(lower.raw, upper.raw));
  }
}

template <class Layout>
HWY_INLINE std::uint32_t check_lanes(auto& cursor) {
  const Tag<std::uint8_t> d;
  const VecU8 misses = reduce_miss_masks<Layout, kGroupSize>(cursor, 0);
  return static_cast<std::uint32_t>(get_mask_bits(d, hn::Eq(misses, hn::Zero(d))));
}

}  // namespace bloomline::detail::HWY_NAMESPACE::simd
HWY_AFTER_NAMESPACE();
