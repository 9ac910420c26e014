// The operations of portable-inl.h for AVX2 and AVX-512. All x86 intrinsics are in this file.

#include <array>

#include "kernels/simd/vector-inl.h"

#undef BLOOMLINE_AVX512
#define BLOOMLINE_AVX512 (HWY_TARGET != HWY_AVX2)

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE::simd {

#if !BLOOMLINE_AVX512

// It gains 10 to 15%, because a group's chains of multiplies fill the scheduler of these CPUs.
inline constexpr bool kInterleavesWork = true;

// Compilers would put the rounds of one vector next to one another again.
HWY_INLINE void pin_vector(VecU64& v) { asm volatile("" : "+x"(v.raw)); }

#endif

template <class V>
HWY_INLINE bool have_common_bits(V a, V b) {
  if constexpr (sizeof a == 32) {
    return _mm256_testz_si256(a.raw, b.raw) == 0;
  } else {
    return portable::have_common_bits(a, b);
  }
}

template <class V>
HWY_INLINE bool is_all_zero(V v) {
  return !simd::have_common_bits(v, v);
}

template <class T, bool kHasSkips>
HWY_INLINE Vec<T> shift_lanes(Vec<T> v, const std::uint8_t* shifts, std::size_t first) {
  shifts += first;
#if BLOOMLINE_AVX512
  if constexpr (sizeof(T) == 8) {
    return {_mm512_sllv_epi64(v.raw, _mm512_cvtepu8_epi64(_mm_loadu_si64(shifts)))};
  } else {
    const auto bytes = load_vector(hn::Full128<std::uint8_t>(), shifts);
    return {_mm512_sllv_epi32(v.raw, _mm512_cvtepu8_epi32(bytes.raw))};
  }
#else
  if constexpr (sizeof(T) == 8) {
    const __m128i bytes = _mm_cvtsi32_si128(load_unaligned<int>(shifts));
    return {_mm256_sllv_epi64(v.raw, _mm256_cvtepu8_epi64(bytes))};
  } else {
    return {_mm256_sllv_epi32(v.raw, _mm256_cvtepu8_epi32(_mm_loadu_si64(shifts)))};
  }
#endif
}

// Broadcasts and blends, because gathers are microcoded on AMD and on mitigated Intel CPUs.
HWY_INLINE __m256i load_four_words(auto& cursor, std::size_t first) {
  const auto load = [&](std::size_t i) HWY_ATTR __attribute__((always_inline)) {
    // GCC would split some of these into a load and a shuffle.
    __m256i word;
    asm("vbroadcastsd %1, %0"
        : "=x"(word)
        : "m"(*reinterpret_cast<const std::byte(*)[8]>(cursor.advance_to_block(first + i))));
    return word;
  };
  const __m256i word0 = load(0);
  const __m256i low = _mm256_blend_epi32(word0, load(1), 0x0c);
  const __m256i word2 = load(2);
  return _mm256_blend_epi32(low, _mm256_blend_epi32(word2, load(3), 0xc0), 0xf0);
}

HWY_INLINE VecU64 load_words(auto& cursor, std::size_t first) {
  const __m256i low = load_four_words(cursor, first);
#if BLOOMLINE_AVX512
  return {_mm512_inserti64x4(_mm512_castsi256_si512(low), load_four_words(cursor, first + 4), 1)};
#else
  return {low};
#endif
}

#if BLOOMLINE_AVX512
HWY_INLINE void store_interleaved(VecU64 a, VecU64 b, std::uint8_t* destination) {
  const __m512i lower = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
  const __m512i upper = _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15);
  _mm512_storeu_si512(destination, _mm512_permutex2var_epi64(a.raw, lower, b.raw));
  _mm512_storeu_si512(destination + 64, _mm512_permutex2var_epi64(a.raw, upper, b.raw));
}
#endif

inline constexpr bool kHasMultiplyU64 = true;

HWY_INLINE VecU64 multiply_u64(VecU64 x, std::uint64_t multiplier) {
#if BLOOMLINE_AVX512
  return {_mm512_mullo_epi64(x.raw, broadcast_like(x, multiplier).raw)};
#else
  const auto low = static_cast<std::uint32_t>(multiplier);
  const auto high = static_cast<std::uint32_t>(multiplier >> 32);
  return multiply_low32(x, low) +
         hn::ShiftLeft<32>(multiply_low32(x, high) + multiply_low32(swap_halves(x), low));
#endif
}

template <class D>
inline constexpr bool kHasFoldMultiply = true;

// Schoolbook multiplication of 32-bit halves.
HWY_INLINE VecU64 fold_multiply(VecU64 a, VecU64 b) {
  const auto multiply = [](VecU64 x, VecU64 y)
                            HWY_ATTR { return hn::MulEven(cast_to_u32(x), cast_to_u32(y)); };
  const VecU64 a_high = swap_halves(a);
  const VecU64 b_high = swap_halves(b);
  const VecU64 lowest = multiply(a, b);
  const VecU64 partial = multiply(a_high, b) + hn::ShiftRight<32>(lowest);
  const VecU64 middle = multiply(a, b_high) + (partial & broadcast_like(a, 0xffffffff));
  const VecU64 high =
      multiply(a_high, b_high) + hn::ShiftRight<32>(partial) + hn::ShiftRight<32>(middle);
  return high ^ cast_to_u64(hn::OddEven(cast_to_u32(swap_halves(middle)), cast_to_u32(lowest)));
}

// Loads a vector of pairs of words, as the first words and the second words.
HWY_INLINE std::array<VecU64, 2> load_pairs(Tag<std::uint64_t> d, const void* pairs) {
#if BLOOMLINE_AVX512
  const VecU64 lower = load_vector(d, pairs);
  const VecU64 upper = load_vector(d, offset_bytes(pairs, sizeof lower));
  return {hn::ConcatEven(d, upper, lower), hn::ConcatOdd(d, upper, lower)};
#else
  const auto* const halves = static_cast<const __m128i_u*>(pairs);
  const VecU64 even{_mm256_loadu2_m128i(halves + 2, halves)};
  const VecU64 odd{_mm256_loadu2_m128i(halves + 3, halves + 1)};
  return {hn::InterleaveLower(d, even, odd), hn::InterleaveUpper(d, even, odd)};
#endif
}

HWY_INLINE VecU64 load_bytes_as_words(Tag<std::uint64_t> /*d*/, const std::uint8_t* bytes) {
#if BLOOMLINE_AVX512
  return {_mm512_cvtepu8_epi64(_mm_loadu_si64(bytes))};
#else
  return {_mm256_cvtepu8_epi64(_mm_cvtsi32_si128(load_unaligned<int>(bytes)))};
#endif
}

inline constexpr bool kHasCompress = true;

// Highway's Compress rebuilds a table on the stack for each call under GCC.
template <class T>
HWY_INLINE Vec<T> compress_lanes(Vec<T> v, std::uint32_t keep) {
#if BLOOMLINE_AVX512
  if constexpr (sizeof(T) == 8) {
    return {_mm512_maskz_compress_epi64(static_cast<__mmask8>(keep), v.raw)};
  }
  return {_mm512_maskz_compress_epi32(static_cast<__mmask16>(keep), v.raw)};
#else
  // For each value of `keep`, the indices of the 32-bit lanes to take.
  static constexpr auto kPermutations = [] {
    std::array<std::array<std::uint8_t, 8>, (1U << kLanes<T>)> permutations{};
    for (std::size_t bits = 0; bits < permutations.size(); ++bits) {
      std::size_t count = 0;
      for (std::uint8_t lane = 0; lane < 8; ++lane) {
        if (((bits >> (lane / (sizeof(T) / 4))) & 1) != 0) permutations[bits][count++] = lane;
      }
    }
    return permutations;
  }();
  const __m256i permutation = _mm256_cvtepu8_epi32(_mm_loadu_si64(&kPermutations[keep]));
  return {_mm256_permutevar8x32_epi32(v.raw, permutation)};
#endif
}

// A tree of these packs turns one vector per key into one byte per key in each 128-bit lane. `a`
// and `b` hold kKeyCount keys together. Saturation preserves both a sign and a nonzero value.
template <std::size_t kKeyCount, class V>
HWY_INLINE V pack_pair(V a, V b) {
  if constexpr (sizeof a == 64) {
    return {kKeyCount <= 4 ? _mm512_packs_epi32(a.raw, b.raw) : _mm512_packs_epi16(a.raw, b.raw)};
  } else {
    return {kKeyCount <= 4 ? _mm256_packs_epi32(a.raw, b.raw) : _mm256_packs_epi16(a.raw, b.raw)};
  }
}

template <std::size_t kKeyCount>
HWY_INLINE auto pack_results(auto& cursor, std::size_t first, auto compute_result) {
  if constexpr (kKeyCount == 1) {
    const auto result = compute_result(cursor.advance_to_block(first), cursor.get_probes(first));
    return hn::BitCast(hn::Repartition<std::uint8_t, hn::DFromV<decltype(result)>>(), result);
  } else {
    const auto lower = pack_results<kKeyCount / 2>(cursor, first, compute_result);
    return pack_pair<kKeyCount>(
        lower, pack_results<kKeyCount / 2>(cursor, first + kKeyCount / 2, compute_result));
  }
}

// `bits` has a 16-bit mask for each 128-bit lane of a V. Returns their AND.
template <class V>
HWY_INLINE std::uint32_t and_reduce_128bit_masks(std::uint64_t bits) {
  const auto halves = static_cast<std::uint32_t>(sizeof(V) == 64 ? bits & (bits >> 32) : bits);
  return halves & (halves >> 16);
}

HWY_INLINE std::uint32_t reduce_misses(auto& cursor, auto find_misses) {
  auto packed = pack_results<kGroupSize>(cursor, 0, find_misses);
  const hn::DFromV<decltype(packed)> d;
  return and_reduce_128bit_masks<decltype(packed)>(get_mask_bits(d, hn::Eq(packed, hn::Zero(d))));
}

#if HWY_TARGET == HWY_AVX3_DL

template <class Layout>
inline constexpr bool kHasLaneCheck = true;

// Returns nonzero in the bytes whose cell is empty, for one vector of probes from key `first` on.
template <class Layout>
HWY_INLINE VecU8 gather_empty_cells(auto& cursor, std::size_t first) {
  const Tag<std::uint8_t> d;
  const VecU8 shifts = hn::Load(d, cursor.get_probes(first));
  const VecU8 byte_indices =
      hn::BitCast(d, hn::ShiftRight<3>(hn::BitCast(Tag<std::uint16_t>(), shifts)));
  // Bit 6 of an index selects the second block of a pair.
  VecU8 bytes =
      hn::OrAnd(hn::Load(d, kLaneOffsets<Layout, 128>.bytes), byte_indices, hn::Set(d, 7));
  // Each permute replaces the indices of two keys with their bytes.
  constexpr std::uint64_t kPairMask = make_low_mask(2 * Layout::kProbeBytes);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 64 / Layout::kProbeBytes; i += 2) {
    const __m512i lower = _mm512_loadu_si512(cursor.advance_to_block(first + i));
    const __m512i upper = _mm512_loadu_si512(cursor.advance_to_block(first + i + 1));
    bytes.raw = _mm512_mask2_permutex2var_epi8(lower, bytes.raw,
                                               kPairMask << i * Layout::kProbeBytes, upper);
  }
  return Layout::select_empty_cells(
      bytes, hn::TableLookupBytes(hn::Load(d, kCellMasksByShift<Layout>.bytes), shifts));
}

// Returns bit i set if key first + i has no empty cell, for eight keys.
template <class Layout>
HWY_INLINE __mmask8 check_eight_keys(auto& cursor, std::size_t first) {
  VecU64 misses = cast_to_u64(gather_empty_cells<Layout>(cursor, first));
  if constexpr (Layout::kProbeBytes == 16) {
    const Tag<std::uint64_t> d;
    const VecU64 upper = cast_to_u64(gather_empty_cells<Layout>(cursor, first + 4));
    misses = hn::Or(hn::ConcatEven(d, upper, misses), hn::ConcatOdd(d, upper, misses));
  }
  return _mm512_testn_epi64_mask(misses.raw, misses.raw);
}

template <class Layout>
HWY_INLINE std::uint32_t check_lanes(auto& cursor) {
  const __mmask8 lower = check_eight_keys<Layout>(cursor, 0);
  return _mm512_kunpackb(check_eight_keys<Layout>(cursor, 8), lower);
}

#else

// A skipped lane is clear, so k = 4 needs the OR of two half blocks that only AVX2 has.
template <class Layout>
inline constexpr bool kShiftsFromTop =
    Layout::kCellBits == 1 && (Layout::kK == 8 || (Layout::kK == 4 && !BLOOMLINE_AVX512));
template <class Layout>
inline constexpr bool kHasLaneCheck = simd::kShiftsFromTop<Layout>;

template <class Layout>
struct ShiftProbesToSignBit {
  HWY_INLINE VecU64 operator()(const std::byte* block, const std::uint8_t* shifts) const {
    const Tag<std::uint64_t> d;
    const VecU64 lower = simd::shift_lanes<std::uint64_t, true>(load_vector(d, block), shifts, 0);
    if constexpr (BLOOMLINE_AVX512) return lower;
    const VecU64 upper =
        simd::shift_lanes<std::uint64_t, true>(load_vector(d, block + 32), shifts, 4);
    return Layout::kHasSkips ? lower | upper : lower & upper;
  }
};

template <class Layout>
HWY_INLINE std::uint32_t check_lanes(auto& cursor) {
  constexpr std::size_t kHalf = kGroupSize / 2;
  const VecU64 lower = cast_to_u64(pack_results<kHalf>(cursor, 0, ShiftProbesToSignBit<Layout>()));
  const VecU64 upper =
      cast_to_u64(pack_results<kHalf>(cursor, kHalf, ShiftProbesToSignBit<Layout>()));
  // Each key has two bytes in a 128-bit lane, and both signs must be set.
  const VecU64 packed =
      pack_pair<kGroupSize>(lower & hn::ShiftLeft<8>(lower), upper & hn::ShiftLeft<8>(upper));
#if BLOOMLINE_AVX512
  return and_reduce_128bit_masks<VecU64>(_mm512_movepi8_mask(packed.raw));
#else
  return and_reduce_128bit_masks<VecU64>(
      static_cast<std::uint32_t>(_mm256_movemask_epi8(packed.raw)));
#endif
}

#endif

}  // namespace bloomline::detail::HWY_NAMESPACE::simd
HWY_AFTER_NAMESPACE();
