// The vector types, and the portable version of each operation in namespace simd. The file of an
// architecture overrides one by declaring it in `simd` itself, which qualified lookup prefers.

#include <hwy/highway.h>

#include <algorithm>

#include "base/bits.hpp"
#include "bloomline/detail/mixer.hpp"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
using VecU64 = Vec<std::uint64_t>;
template <class T>
inline constexpr std::size_t kLanes = sizeof(Vec<T>) / sizeof(T);

inline constexpr bool kIsVectorTarget = kLanes<std::uint64_t> > 1;

// Keys per pipeline iteration: whole vectors on every target, and two bytes of results.
inline constexpr std::size_t kGroupSize = 16;

// A shift with this bit set clears its lane, and looks up zero in a table of bytes.
inline constexpr std::uint8_t kSkipLane = 0x80;

// Blocks and keys have any alignment and any declared type, which a one-lane Load does not allow.
template <class D>
HWY_INLINE hn::Vec<D> load_vector(D d, const void* source) {
  if constexpr (kIsVectorTarget) {
    const hn::Repartition<std::uint8_t, D> bytes;
    return hn::BitCast(d, hn::LoadU(bytes, static_cast<const std::uint8_t*>(source)));
  } else {
    return hn::Set(d, load_unaligned<hn::TFromD<D>>(source));
  }
}

template <class V>
HWY_INLINE void store_vector(V v, void* destination) {
  if constexpr (kIsVectorTarget) {
    const hn::Repartition<std::uint8_t, hn::DFromV<V>> bytes;
    hn::StoreU(hn::BitCast(bytes, v), bytes, static_cast<std::uint8_t*>(destination));
  } else {
    store_unaligned(hn::GetLane(v), destination);
  }
}

template <class D>
HWY_INLINE std::uint64_t get_mask_bits(D d, hn::Mask<D> mask) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(d, mask, bytes);
  return load_unaligned<std::uint64_t>(bytes);
}

// The mixer is written once over these, for one key here and for a vector in vector-inl.h.
using detail::multiply_low32;
using detail::swap_halves;
HWY_INLINE std::uint64_t broadcast_like(std::uint64_t /*like*/, std::uint64_t value) {
  return value;
}
HWY_INLINE std::uint64_t and_not(std::uint64_t a, std::uint64_t b) { return ~a & b; }
HWY_INLINE std::uint64_t duplicate_low32(std::uint64_t x) { return (x << 32) | (x & 0xffffffff); }

// In each 32-bit half, sets kSkipLane in the byte that bits 5 and 6 select.
HWY_INLINE std::uint64_t make_lane_skip_mask(std::uint64_t x) {
  return (std::uint64_t{kSkipLane} << ((x >> 2) & 0x18)) |
         (std::uint64_t{kSkipLane} << (32 + ((x >> 34) & 0x18)));
}

namespace simd {
namespace portable {

// Whether the pipeline spreads its mixing and prefetches between the keys of a group.
inline constexpr bool kInterleavesWork = false;

// An optimization barrier that keeps `v` in one register, at this point of the instruction order.
HWY_INLINE void pin_vector(VecU64& /*v*/) {}

template <class V>
HWY_INLINE bool is_all_zero(V v) {
  const hn::DFromV<V> d;
  return hn::AllFalse(d, hn::Ne(v, hn::Zero(d)));
}

template <class V>
HWY_INLINE bool have_common_bits(V a, V b) {
  return !is_all_zero(hn::And(a, b));
}

// Shifts lane i of `v` left by shifts[first + i], or clears it if that has kSkipLane.
template <class T, bool kHasSkips>
HWY_INLINE Vec<T> shift_lanes(Vec<T> v, const std::uint8_t* shifts, std::size_t first) {
  // A lookup takes fewer instructions than a test for kSkipLane.
  static constexpr auto kMultipliers = [] {
    std::array<T, 256> multipliers{};
    for (std::size_t shift = 0; shift < 8 * sizeof(T); ++shift) multipliers[shift] = T{1} << shift;
    return multipliers;
  }();
  T lanes[kLanes<T>];
  store_vector(v, lanes);
  for (std::size_t i = 0; i < kLanes<T>; ++i) {
    const std::uint8_t shift = shifts[first + i];
    lanes[i] = kHasSkips ? lanes[i] * kMultipliers[shift] : lanes[i] << shift;
  }
  return load_vector(Tag<T>(), lanes);
}

// Returns the 64-bit words that the keys from `first` on address.
HWY_INLINE VecU64 load_words(auto& cursor, std::size_t first) {
  std::uint64_t words[kLanes<std::uint64_t>];
  for (std::size_t i = 0; i < kLanes<std::uint64_t>; ++i) {
    words[i] = load_unaligned<std::uint64_t>(cursor.advance_to_block(first + i));
  }
  return load_vector(Tag<std::uint64_t>(), words);
}

// Stores a[0], b[0], a[1], b[1] and so on.
template <class V>
HWY_INLINE void store_interleaved(V a, V b, std::uint8_t* destination) {
  hn::StoreInterleaved2(a, b, hn::DFromV<V>(), reinterpret_cast<std::uint64_t*>(destination));
}

// Calls find_misses(block, probes) on the keys of a group in order. Bit i of the result is set if
// the vector of key i is all zero.
HWY_INLINE std::uint32_t reduce_misses(auto& cursor, auto find_misses) {
  std::uint32_t bits = 0;
#pragma GCC unroll 2
  for (std::size_t i = 0; i < kGroupSize; ++i) {
    const bool is_hit = is_all_zero(find_misses(cursor.advance_to_block(i), cursor.get_probes(i)));
    bits = bits >> 1 | std::uint32_t{is_hit} << (kGroupSize - 1);
  }
  return bits;
}

// Whether check_lanes<Layout> exists: a group check that beats reduce_misses. If
// kShiftsFromTop<Layout>, it takes shifts that count from the top of their lanes.
template <class Layout>
inline constexpr bool kHasLaneCheck = false;
template <class Layout>
inline constexpr bool kShiftsFromTop = false;
template <class Layout>
std::uint32_t check_lanes(auto& cursor) = delete;

// Whether compress_lanes exists. It moves the lanes whose bit of `keep` is set to the front.
inline constexpr bool kHasCompress = false;
template <class T>
Vec<T> compress_lanes(Vec<T> v, std::uint32_t keep) = delete;

// Whether multiply_u64 exists, and beats scalar multiplies.
inline constexpr bool kHasMultiplyU64 = false;
template <class V>
V multiply_u64(V x, std::uint64_t multiplier) = delete;

// Whether these three functions exist, and beat scalar multiplies. The first returns the
// XOR of the two halves of each 128-bit product.
template <class D>
inline constexpr bool kHasFoldMultiply = false;
template <class V>
V fold_multiply(V a, V b) = delete;
template <class D>
std::array<hn::Vec<D>, 2> load_pairs(D d, const void* pairs) = delete;
template <class D>
hn::Vec<D> load_bytes_as_words(D d, const std::uint8_t* bytes) = delete;

// Writes the 16 bytes source[indices[i]], or zero where an index has kSkipLane.
HWY_INLINE void shuffle_bytes(const void* source, const std::uint8_t* indices, void* destination) {
  for (std::size_t i = 0; i < 16; ++i) {
    const auto value = load_unaligned<std::uint8_t>(source, indices[i] % 16);
    store_unaligned<std::uint8_t>((indices[i] & kSkipLane) != 0 ? 0 : value, destination, i);
  }
}

}  // namespace portable

using namespace portable;  // NOLINT(google-build-using-namespace)

}  // namespace simd

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
