// The kernels of Filter in Layout::register_blocked. A key's probes are the mask of its four bits.
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/blocked/register_blocked.cpp"
#include <hwy/foreach_target.h>

#include <atomic>

#include "bloomline/detail/word_probe.hpp"
#include "kernels/blocked/blocked.hpp"
#include "kernels/blocked/mixer-inl.h"
#include "kernels/pipeline/batch_kernels-inl.h"
#include "kernels/scan/statistics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {
namespace {

struct WordLayout : MixedLayout {
  using Lane = std::uint16_t;
  static constexpr int kCellBits = 1;
  static constexpr std::size_t kProbeBytes = 8;
  static constexpr bool kReadsWholeBlock = false;

  static HWY_INLINE KeyProbe<kProbeBytes> compute_probe(std::uint64_t hash,
                                                        std::uint64_t mixed_seed) {
    const WordProbe word = compute_word_probe(hash, mixed_seed);
    KeyProbe<kProbeBytes> probe{word.block_hash, 8 * word.word_index, {}};
    store_unaligned(word.mask, probe.probes);
    return probe;
  }

  // compute_word_probe, for a vector.
  template <bool kShiftsFromTop, class V>
  static HWY_INLINE void locate_vector(BlockArray blocks, V mixed, KeyGroup<WordLayout>& group,
                                       std::size_t first_key) {
    const V product = multiply_low32(mixed, kProbeMultipliers[0]);
    // The word index in the high half, and four nibbles in the low half.
    const V fields = product & broadcast_like(mixed, 0x70f0f0f0f);
    const V block_hashes = swap_halves(mixed ^ product);
    group.store_offsets(group.compute_block_offsets(block_hashes, blocks.block_count) | fields,
                        first_key);
    store_vector(expand_nibbles_to_masks(fields), group.probes + first_key * kProbeBytes);
  }

  // See compute_fpr.
  static HWY_INLINE double count_patterns(const std::array<std::int64_t, 32>& n) {
    std::int64_t count = 0;
    for (std::size_t i = 0; i < n.size(); i += 4) count += n[i] * n[i + 1] * n[i + 2] * n[i + 3];
    return static_cast<double>(count);
  }
};

// The ways to access a word. Each takes the key's mask, and returns the word as it was.

struct Load {
  static HWY_INLINE std::uint64_t access(std::byte* word, std::uint64_t /*mask*/) {
    return load_unaligned<std::uint64_t>(word);
  }
};

struct FetchOr {
  static HWY_INLINE std::uint64_t access(std::byte* word, std::uint64_t mask) {
    const auto stored = load_unaligned<std::uint64_t>(word);
    store_unaligned(stored | mask, word);
    return stored;
  }
};

struct AtomicLoad {
  static HWY_INLINE std::uint64_t access(std::byte* word, std::uint64_t /*mask*/) {
    return std::atomic_ref(*reinterpret_cast<std::uint64_t*>(word)).load(std::memory_order_relaxed);
  }
};

struct AtomicFetchOr {
  static HWY_INLINE std::uint64_t access(std::byte* word, std::uint64_t mask) {
    return std::atomic_ref(*reinterpret_cast<std::uint64_t*>(word))
        .fetch_or(mask, std::memory_order_relaxed);
  }
};

// Returns whether all bits of the key were set before the access.
template <class Access>
struct TestWord : OperationBase<WordLayout> {
  using OperationBase::OperationBase;
  static constexpr bool kIsReadOnly = OneOf<Access, Load, AtomicLoad>;
  static constexpr bool kUnrollsGroup = true;

  static HWY_INLINE bool apply(std::byte* word, const std::uint8_t* probes) {
    const auto mask = load_unaligned<std::uint64_t>(probes);
    return (~Access::access(word, mask) & mask) == 0;
  }

  HWY_INLINE std::uint32_t apply_to_group(auto& cursor) const {
    if constexpr (kIsVectorTarget && std::same_as<Access, Load>) {
      const Tag<std::uint64_t> d;
      std::uint64_t bits = 0;
#pragma GCC unroll 8
      for (std::size_t first = 0; first < kGroupSize; first += kLanes<std::uint64_t>) {
        const VecU64 words = simd::load_words(cursor, first);
        const VecU64 misses = hn::AndNot(words, load_vector(d, cursor.get_probes(first)));
        bits |= get_mask_bits(d, hn::Eq(misses, hn::Zero(d))) << first;
      }
      return static_cast<std::uint32_t>(bits);
    } else {
      return apply_unrolled(*this, cursor);
    }
  }
};

// It discards the old word, so that x86 needs no compare-and-swap loop for AtomicFetchOr.
template <class Access>
struct AddWord : OperationBase<WordLayout> {
  using OperationBase::OperationBase;
  static constexpr bool kUnrollsGroup = true;

  static HWY_INLINE bool apply(std::byte* word, const std::uint8_t* probes) {
    Access::access(word, load_unaligned<std::uint64_t>(probes));
    return true;
  }
};

constexpr Kernels kRegisterBlockedKernels = [] {
  Kernels kernels = make_native_kernels<TestWord<Load>, AddWord<FetchOr>>();
  kernels.check_and_add = probe_hashes<TestWord<FetchOr>>;
  kernels.check_and_add_one = apply_to_key<TestWord<FetchOr>>;
  kernels.check_concurrent = probe_hashes<TestWord<AtomicLoad>>;
  kernels.check_one_concurrent = apply_to_key<TestWord<AtomicLoad>>;
  kernels.add_concurrent = update_batch<AddWord<AtomicFetchOr>>;
  kernels.check_and_add_concurrent = probe_hashes<TestWord<AtomicFetchOr>>;
  kernels.check_and_add_one_concurrent = apply_to_key<TestWord<AtomicFetchOr>>;
  return add_bit_scan_kernels<WordLayout>(kernels);
}();

}  // namespace
}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomline::detail {

const Kernels& find_register_blocked_kernels() {
  return BLOOMLINE_DISPATCH(kRegisterBlockedKernels);
}

}  // namespace bloomline::detail
#endif
