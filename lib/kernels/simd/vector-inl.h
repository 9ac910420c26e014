// Operations in plain Highway that need more than one lane. Each architecture's file includes them.

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

HWY_INLINE Vec<std::uint32_t> cast_to_u32(VecU64 x) { return hn::BitCast(Tag<std::uint32_t>(), x); }

template <class V>
HWY_INLINE VecU64 cast_to_u64(V x) {
  return hn::BitCast(Tag<std::uint64_t>(), x);
}

HWY_INLINE VecU64 broadcast_like(VecU64 /*like*/, std::uint64_t value) {
  return hn::Set(Tag<std::uint64_t>(), value);
}
HWY_INLINE VecU64 and_not(VecU64 a, VecU64 b) { return hn::AndNot(a, b); }
HWY_INLINE VecU64 swap_halves(VecU64 x) { return cast_to_u64(hn::Shuffle2301(cast_to_u32(x))); }
HWY_INLINE VecU64 duplicate_low32(VecU64 x) { return cast_to_u64(hn::DupEven(cast_to_u32(x))); }
HWY_INLINE VecU64 multiply_low32(VecU64 x, std::uint32_t multiplier) {
  return hn::MulEven(cast_to_u32(x), hn::Set(Tag<std::uint32_t>(), multiplier));
}

HWY_INLINE VecU64 make_lane_skip_mask(VecU64 x) {
  const Tag<std::uint32_t> d;
  return cast_to_u64(hn::Set(d, kSkipLane)
                     << (hn::ShiftRight<2>(cast_to_u32(x)) & hn::Set(d, 0x18)));
}

// Bytes 0, 2, 1 and 3 of each word are below 16. Each selects one bit of a 16-bit lane.
HWY_INLINE VecU64 expand_nibbles_to_masks(VecU64 nibbles) {
  alignas(16) static constexpr std::uint8_t kSources[16] = {0, 0, 2,  2,  1, 1, 3,  3,
                                                            8, 8, 10, 10, 9, 9, 11, 11};
  alignas(16) static constexpr std::uint8_t kBits[16] = {1, 2, 4, 8, 16, 32, 64, 128};
  const Tag<std::uint8_t> d;
  const auto pairs = hn::TableLookupBytes(hn::BitCast(d, nibbles), hn::LoadDup128(d, kSources));
  // The high byte of a lane holds the bits from 8 on.
  const auto indices = pairs ^ hn::BitCast(d, hn::Set(Tag<std::uint16_t>(), 0x0800));
  return cast_to_u64(hn::TableLookupBytes(hn::LoadDup128(d, kBits), indices));
}

// For targets that look up any byte of a block in one instruction. They gather only the probed
// bytes of several keys into a vector, and test them together.

using VecU8 = Vec<std::uint8_t>;

struct alignas(64) ByteTable {
  std::uint8_t bytes[64];
};

// For each byte of the probes, the offset of its lane in a lookup table of kTableBytes.
template <class Layout, std::size_t kTableBytes>
inline constexpr ByteTable kLaneOffsets = [] {
  ByteTable offsets{};
  for (std::size_t i = 0; i < 64; ++i) {
    offsets.bytes[i] = static_cast<std::uint8_t>(i * sizeof(typename Layout::Lane) % kTableBytes);
  }
  return offsets;
}();

// For each shift, the bits of the cell within its byte.
template <class Layout>
inline constexpr ByteTable kCellMasksByShift = [] {
  ByteTable masks{};
  for (std::size_t i = 0; i < 64; ++i) {
    masks.bytes[i] = static_cast<std::uint8_t>(Layout::kCellMask << i % 8);
  }
  return masks;
}();

namespace simd {

HWY_INLINE void shuffle_bytes(const void* source, const std::uint8_t* indices, void* destination) {
  const hn::Full128<std::uint8_t> d;
  store_vector(hn::TableLookupBytesOr0(load_vector(d, source), hn::Load(d, indices)), destination);
}

}  // namespace simd

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
