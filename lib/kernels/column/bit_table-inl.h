// Looks up indices in a table of bits: the results of a dictionary, or a bitmap of integer keys.
#if defined(BLOOMLINE_KERNELS_COLUMN_BIT_TABLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_COLUMN_BIT_TABLE_INL_H
#undef BLOOMLINE_KERNELS_COLUMN_BIT_TABLE_INL_H
#else
#define BLOOMLINE_KERNELS_COLUMN_BIT_TABLE_INL_H
#endif

#include "kernels/column/bitmaps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

// A vector of a table's 32-bit words, in which a permute looks up a vector of indices.
inline constexpr std::size_t kSegmentWords = kLanes<std::int32_t>;
inline constexpr std::size_t kSegmentBits = 32 * kSegmentWords;

// Returns the bits of `segment` at the 64 offsets that load_offsets(first) gives.
template <class D>
HWY_INLINE std::uint64_t look_up_in_segment(D d, hn::Vec<D> segment, auto load_offsets) {
  std::uint64_t results = 0;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < 64; i += kSegmentWords) {
    const auto offsets = load_offsets(i);
    const auto lanes = hn::IndicesFromVec(d, hn::ShiftRight<5>(offsets));
    results |= test_lane_bits<32>(hn::TableLookupLanes(segment, lanes), offsets) << i;
  }
  return results;
}

// Looks up 64 indices at a time while they lie in one segment, as those of a small table or of
// sorted keys do. Returns how many of `count` it has done.
template <class D = Tag<std::int32_t>>
HWY_INLINE std::size_t look_up_in_segments(const std::uint64_t* table, std::size_t table_size,
                                           SelectedRows rows, std::size_t count,
                                           std::uint64_t* HWY_RESTRICT bits) {
  const D d;
  const std::size_t word_count = 2 * ceil_div(table_size, 64);
  if (word_count <= kSegmentWords) {
    std::uint32_t padded[kSegmentWords] = {};
    std::memcpy(padded, table, 4 * word_count);
    const auto segment = load_vector(d, padded);
    for (std::size_t first = 0; first < count; first += 64) {
      bits[first / 64] = look_up_in_segment(d, segment, [&](std::size_t i) HWY_ATTR {
        return load_vector(d, rows.indices + first + i);
      });
    }
    return count;
  }
  const auto offset_mask = hn::Set(d, std::int32_t{kSegmentBits - 1});
  for (std::size_t first = 0; first < count; first += 64) {
    const std::size_t first_word = std::min(rows[first] / 32, word_count - kSegmentWords);
    if (rows[first + 63] - 32 * first_word >= kSegmentBits) return first;
    const auto origin = hn::Set(d, static_cast<std::int32_t>(32 * first_word));
    auto all_offsets = hn::Zero(d);
    bits[first / 64] = look_up_in_segment(
        d, load_vector(d, offset_bytes(table, 4 * first_word)), [&](std::size_t i) HWY_ATTR {
          const auto offsets = load_vector(d, rows.indices + first + i) - origin;
          all_offsets = all_offsets | offsets;
          return offsets & offset_mask;
        });
    if (!hn::AllTrue(d, hn::Eq(hn::AndNot(offset_mask, all_offsets), hn::Zero(d)))) return first;
  }
  return count;
}

inline void look_up_bits(const std::uint64_t* table, [[maybe_unused]] std::size_t table_size,
                         const ValueRange& range, std::uint64_t* HWY_RESTRICT bits) {
  assert(range.indices != nullptr && range.count <= kChunkSize);
  std::size_t first = 0;
  if constexpr (kIsVectorTarget) {
    first = look_up_in_segments(table, table_size, {range.indices}, range.count / 64 * 64, bits);
  }
  gather_selected_bits({reinterpret_cast<const std::uint8_t*>(table)}, {range.indices + first},
                       range.count - first, bits + first / 64);
}

// AVX2 has no unsigned 64-bit minimum, so the halves of the differences are compared separately.
template <class D = Tag<std::uint32_t>>
void clamp_offsets(const HashSpan& hashes, std::uint64_t origin, std::uint32_t limit,
                   std::uint32_t* HWY_RESTRICT offsets) {
  const void* const data = hashes.data;
  const std::size_t count = hashes.count;
  std::size_t i = 0;
  if constexpr (kIsVectorTarget) {
    const D d;
    const Tag<std::uint64_t> wide;
    const auto origins = hn::Set(wide, origin);
    const auto limits = hn::Set(d, limit);
#pragma GCC unroll 4
    for (; i + kLanes<std::uint32_t> <= count; i += kLanes<std::uint32_t>) {
      const std::byte* const source = offset_bytes(data, 8 * i);
      const auto lower = hn::BitCast(d, load_vector(wide, source) - origins);
      const auto upper = hn::BitCast(d, load_vector(wide, source + sizeof(VecU64)) - origins);
      // Unqualified, because the one-lane target does not declare these two.
      const auto is_small = hn::Eq(ConcatOdd(d, upper, lower), hn::Zero(d));
      store_vector(hn::IfThenElse(is_small, hn::Min(ConcatEven(d, upper, lower), limits), limits),
                   offsets + i);
    }
  }
  for (; i < count; ++i) {
    offsets[i] = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(load_unaligned<std::uint64_t>(data, i) - origin, limit));
  }
}

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
