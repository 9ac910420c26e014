// A group of keys on its way from hashes to blocks.
#if defined(BLOOMLINE_KERNELS_PIPELINE_GROUP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_PIPELINE_GROUP_INL_H
#undef BLOOMLINE_KERNELS_PIPELINE_GROUP_INL_H
#else
#define BLOOMLINE_KERNELS_PIPELINE_GROUP_INL_H
#endif

#include <algorithm>
#include <cassert>

#include "kernels/pipeline/concepts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

// kGroupSize keys whose addresses and probes are known.
template <class Layout>
struct KeyGroup {
  static constexpr std::uint32_t kWordsPerBlock = Layout::kBytesPerBlock / 8;

  // Entry 2i + 1 is the offset of key i in 8-byte words. A vector multiply leaves it there, and an
  // addressing mode scales it.
  alignas(64) std::uint32_t offsets[2 * kGroupSize];
  alignas(64) std::uint8_t probes[kGroupSize * Layout::kProbeBytes];

  [[nodiscard]] HWY_INLINE std::size_t get_word_offset(std::size_t key) const {
    return offsets[2 * key + 1];
  }

  [[nodiscard]] HWY_INLINE std::byte* get_address(std::byte* blocks, std::size_t key) const {
    return blocks + 8 * get_word_offset(key);
  }

  HWY_INLINE void prefetch(std::byte* blocks) const {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kGroupSize; ++i) __builtin_prefetch(get_address(blocks, i));
  }

  HWY_INLINE void prefetch_first(std::byte* blocks, std::size_t count) const {
#pragma GCC unroll 1
    for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(get_address(blocks, i));
  }

  // Returns the word offset of each block in the high halves, from block hashes in the low halves.
  template <class V>
  static HWY_INLINE V compute_block_offsets(V block_hashes, std::uint32_t block_count) {
    const V word_bits = broadcast_like(block_hashes, std::uint64_t{kWordsPerBlock - 1} << 32);
    return and_not(word_bits, multiply_low32(block_hashes, block_count * kWordsPerBlock));
  }

  template <class V>
  HWY_INLINE void store_offsets(V word_offsets, std::size_t first_key) {
    store_vector(word_offsets, offsets + 2 * first_key);
  }
};

// Fills a group from its hashes: all at once, or in kStepCount steps in order.
template <BlockLayout Layout, bool kShiftsFromTop>
struct GroupLocator {
  static constexpr std::size_t kKeysPerVector = kLanes<std::uint64_t>;
  static constexpr std::size_t kVectorCount = kGroupSize / kKeysPerVector;
  static constexpr std::size_t kStepCount = (Layout::kRoundCount + 1) * kVectorCount;

  BlockArray blocks;
  const std::byte* hashes;
  KeyGroup<Layout>& group;
  VecU64 vectors[kIsVectorTarget ? kVectorCount : 1]{};

  // Steps go round by round, so that no step waits for the multiply of the one before.
  HWY_INLINE void run_step(std::size_t step) {
    run_round(vectors[step % kVectorCount], step / kVectorCount,
              step % kVectorCount * kKeysPerVector);
  }

  HWY_INLINE void locate_all() {
    if constexpr (kIsVectorTarget) {
#pragma GCC unroll 8
      for (std::size_t first = 0; first < kGroupSize; first += kKeysPerVector) locate_vector(first);
    } else {
      locate_first(kGroupSize);
    }
  }

  // Reads whole vectors of hashes. The last one overlaps if `count` is no multiple of their size.
  HWY_INLINE void locate_first(std::size_t count) {
    assert(count >= kKeysPerVector && count <= kGroupSize);
#pragma GCC unroll 1
    for (std::size_t first = 0; first < count; first += kKeysPerVector) {
      locate_vector(std::min(first, count - kKeysPerVector));
    }
  }

 private:
  HWY_INLINE void locate_vector(std::size_t first_key) {
    if constexpr (kIsVectorTarget) {
      VecU64 x;
#pragma GCC unroll 4
      for (std::size_t round = 0; round <= Layout::kRoundCount; ++round) {
        run_round(x, round, first_key);
      }
    } else {
      const auto probe = Layout::compute_probe(load_unaligned<std::uint64_t>(hashes, first_key),
                                               blocks.mixed_seed);
      std::memcpy(group.probes + first_key * Layout::kProbeBytes, probe.probes,
                  sizeof probe.probes);
      group.offsets[2 * first_key + 1] =
          static_cast<std::uint32_t>((find_address<Layout>(blocks, probe) - blocks.data) / 8);
    }
  }

  HWY_INLINE void run_round(VecU64& x, std::size_t round, std::size_t first_key) {
    if (round == 0) x = load_vector(Tag<std::uint64_t>(), hashes + 8 * first_key);
    if (round == Layout::kRoundCount) {
      Layout::template locate_vector<kShiftsFromTop>(blocks, x, group, first_key);
    } else if constexpr (Layout::kRoundCount > 0) {
      x = Layout::mix_round(x, blocks.mixed_seed, round);
      simd::pin_vector(x);
    }
  }
};

struct NoInterleavedWork {
  HWY_INLINE void operator()(std::size_t /*key*/) const {}
};

// A group as an operation visits it. The operation advances to each key once and in order, which
// runs the interleaved work between the keys.
template <class Layout, class InterleavedWork = NoInterleavedWork>
struct GroupCursor {
  std::byte* blocks;
  const KeyGroup<Layout>& group;
  InterleavedWork run_work{};

  HWY_INLINE std::byte* advance_to_block(std::size_t key) {
    run_work(key);
    std::byte* address = group.get_address(blocks, key);
    // GCC would compute the address of each vector separately, and pair no NEON accesses.
    if constexpr (Layout::kReadsWholeBlock && sizeof(VecU64) < Layout::kBytesPerBlock) {
      asm volatile("" : "+r"(address));
    }
    return address;
  }

  [[nodiscard]] HWY_INLINE const std::uint8_t* get_probes(std::size_t key) const {
    return group.probes + key * Layout::kProbeBytes;
  }
};

// Applies `operation` to `count` keys of a group in order, and returns a bit for each.
HWY_INLINE std::uint32_t apply_to_each(const auto& operation, auto& cursor, std::size_t count) {
  std::uint32_t bits = 0;
#pragma GCC unroll 1
  for (std::size_t i = 0; i < count; ++i) {
    bits |= std::uint32_t{operation.apply(cursor.advance_to_block(i), cursor.get_probes(i))} << i;
  }
  return bits;
}

// Likewise for a whole group, unrolled as the interleaved work requires.
HWY_INLINE std::uint32_t apply_unrolled(const auto& operation, auto& cursor) {
  std::uint32_t bits = 0;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kGroupSize; ++i) {
    bits |= std::uint32_t{operation.apply(cursor.advance_to_block(i), cursor.get_probes(i))} << i;
  }
  return bits;
}

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
