// Layout::cache_line while threads share the filter.
//
// Every access to a block is a relaxed atomic one of a 64-bit word. Bits only change from 0 to 1,
// so a check that sees half of an add is still right, and takes no lock. A writer locks its block:
// that is one atomic read-modify-write where ORs would be eight, and it makes a key new to one
// caller.
#if defined(BLOOMLINE_KERNELS_BLOCKED_SHARED_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_BLOCKED_SHARED_BLOCK_INL_H
#undef BLOOMLINE_KERNELS_BLOCKED_SHARED_BLOCK_INL_H
#else
#define BLOOMLINE_KERNELS_BLOCKED_SHARED_BLOCK_INL_H
#endif

#include "kernels/blocked/block_locks.hpp"
#include "kernels/blocked/lane_layout-inl.h"
#include "kernels/pipeline/batch_kernels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

// Prefetches for ownership, so that a store needs no second coherence request.
HWY_INLINE void prefetch_for_write(const void* address) {
#ifdef __x86_64__
  // Compilers emit this only for CPUs that advertise it, although others treat it as a no-op.
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

HWY_INLINE std::atomic_ref<std::uint64_t> get_shared_word(std::byte* block, std::size_t index) {
  return std::atomic_ref(reinterpret_cast<std::uint64_t*>(block)[index]);
}

// The bits of one key in each word of its block.
template <class Layout>
class WordMasks {
 public:
  HWY_INLINE explicit WordMasks(const std::uint8_t* probes) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Layout::kVectorsPerBlock; ++i) {
      const auto bits = Layout::shift_to_cells(1, probes, i);
      store_vector(bits, reinterpret_cast<std::byte*>(masks_) + i * sizeof bits);
    }
  }

  // Returns whether all bits were set in `block`. With kSetsBits it also sets them, and the caller
  // holds the block's lock.
  template <bool kSetsBits>
  HWY_INLINE bool test_block(std::byte* block) const {
    std::uint64_t misses = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kWordCount; ++i) {
      const std::atomic_ref<std::uint64_t> word = get_shared_word(block, i);
      const std::uint64_t stored = word.load(std::memory_order_relaxed);
      misses |= masks_[i] & ~stored;
      if constexpr (kSetsBits) word.store(stored | masks_[i], std::memory_order_relaxed);
    }
    return misses == 0;
  }

 private:
  static constexpr std::size_t kWordCount = kBlockBytes / 8;
  std::uint64_t masks_[kWordCount];
};

template <class Layout>
struct CheckSharedBits : OperationBase<Layout> {
  using OperationBase<Layout>::OperationBase;
  static constexpr bool kIsReadOnly = true;
  static constexpr bool kUnrollsGroup = false;

  static HWY_INLINE bool apply(std::byte* block, const std::uint8_t* probes) {
    if constexpr (sizeof(typename Layout::Lane) == 8) {
      return Layout::test_bits(probes, [&](std::size_t lane) HWY_ATTR {
        return get_shared_word(block, lane).load(std::memory_order_relaxed);
      });
    } else {
      return WordMasks<Layout>(probes).template test_block<false>(block);
    }
  }

  HWY_INLINE std::uint32_t apply_to_group(auto& cursor) const {
    return apply_to_each(*this, cursor, kGroupSize);
  }
};

// For a block that is already in the cache.
template <class Layout>
HWY_INLINE bool check_and_add_under_lock(std::byte* block, const std::uint8_t* probes) {
  const WordMasks<Layout> masks(probes);
  BlockLock& block_lock = BlockLock::find_for_block(block);
  block_lock.lock();
  const bool was_present = masks.template test_block<true>(block);
  block_lock.unlock();
  return was_present;
}

// The check takes the cache miss outside the lock, and a key that is present needs no lock.
template <class Layout>
struct CheckAndAddSharedBits : OperationBase<Layout> {
  using OperationBase<Layout>::OperationBase;

  static HWY_INLINE bool apply(std::byte* block, const std::uint8_t* probes) {
    if (CheckSharedBits<Layout>::apply(block, probes)) return true;
    BlockLock::prepare_for_fork();
    return check_and_add_under_lock<Layout>(block, probes);
  }
};

// A Kernels::CheckKernel, whose `bitmap` is ignored without kWritesResults. It does not use
// run_pipeline, because it prefetches each block again, for ownership, together with its lock.
template <class Layout, bool kWritesResults>
std::size_t check_and_add_shared_batch(const FilterData& filter, const HashSpan& hashes,
                                       void* bitmap) {
  static_assert(kLockPrefetchDistance <= kLockedBlockPrefetchDistance &&
                kLockedBlockPrefetchDistance < kRingSize);
  BlockLock::prepare_for_fork();
  std::byte* const blocks = filter.blocks;
  const std::size_t group_count = hashes.count / kGroupSize;
  std::size_t hit_count = 0;  // NOLINT(misc-const-correctness): kWritesResults changes it.
  const auto write_results = [&](std::size_t group, std::uint32_t bits,
                                 std::size_t key_count) HWY_ATTR {
    if constexpr (kWritesResults) {
      hit_count += write_group_bits(bits, key_count,
                                    static_cast<std::uint8_t*>(bitmap) + group * kGroupSize / 8);
    }
  };

  GroupRing<Layout> ring;
  std::size_t located_count = 0;
  for (std::size_t group = 0; group < group_count; ++group) {
    const std::size_t block_group = std::min(group + kLockedBlockPrefetchDistance, group_count - 1);
    const std::size_t lock_group = std::min(group + kLockPrefetchDistance, group_count - 1);
    // The first iteration fills the ring, and each later one locates at most one group.
    for (; located_count <= block_group; ++located_count) {
      locate_groups<Layout, false>(filter,
                                   offset_bytes(hashes.data, located_count * kGroupHashBytes), 1,
                                   group == 0, &ring[located_count]);
    }
    std::uint32_t bits = 0;
#pragma GCC unroll 2
    for (std::size_t key = 0; key < kGroupSize; ++key) {
      __builtin_prefetch(ring[block_group].get_address(blocks, key));
      const std::byte* const upcoming_block = ring[lock_group].get_address(blocks, key);
      prefetch_for_write(upcoming_block);
      prefetch_for_write(&BlockLock::find_for_block(upcoming_block));
      const bool was_present = check_and_add_under_lock<Layout>(
          ring[group].get_address(blocks, key), ring[group].probes + key * Layout::kProbeBytes);
      bits |= std::uint32_t{was_present} << key;
    }
    write_results(group, bits, kGroupSize);
  }
  const HashSpan tail{offset_bytes(hashes.data, group_count * kGroupHashBytes),
                      hashes.count % kGroupSize};
  write_results(group_count, apply_to_partial_group<CheckAndAddSharedBits<Layout>>(filter, tail),
                tail.count);
  return hit_count;
}

template <class Layout>
std::size_t add_shared_batch(const FilterData& filter, const HashSpan& hashes) {
  check_and_add_shared_batch<Layout, false>(filter, hashes, nullptr);
  return hashes.count;
}

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
