// The kernels that combine two whole filters.
#if defined(BLOOMLINE_KERNELS_SCAN_MERGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_SCAN_MERGE_INL_H
#undef BLOOMLINE_KERNELS_SCAN_MERGE_INL_H
#else
#define BLOOMLINE_KERNELS_SCAN_MERGE_INL_H
#endif

#include <cassert>

#include "kernels/kernel_table.hpp"
#include "kernels/simd/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

struct Union {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return a | b;
  }
};

struct Intersection {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return a & b;
  }
};

// A Kernels::MergeKernel.
template <std::size_t kBytesPerBlock, class Combine>
void merge_blocks(const FilterData& destination, const FilterData& source) {
  const std::size_t fold_count = ceil_div(source.block_count, destination.block_count);
  const std::size_t repeat_count = ceil_div(destination.block_count, source.block_count);
  assert(fold_count * destination.block_count == repeat_count * source.block_count);
  const hn::CappedTag<std::uint64_t, kBytesPerBlock / 8> d;
  using V = hn::Vec<decltype(d)>;
  constexpr std::size_t kVectorCount = kBytesPerBlock / sizeof(V);

  const std::byte* input = source.blocks;
  std::byte* output = destination.blocks;
  const std::byte* const end = output + destination.get_size_bytes();
  if (fold_count == repeat_count) {
#pragma GCC unroll 4
    for (; output != end; input += sizeof(V), output += sizeof(V)) {
      store_vector(Combine::apply(load_vector(d, output), load_vector(d, input)), output);
    }
    return;
  }
  while (output != end) {
    V folded[kVectorCount];
    for (V& part : folded) part = hn::Zero(d);
    for (std::size_t i = 0; i < fold_count; ++i, input += kBytesPerBlock) {
      for (std::size_t j = 0; j < kVectorCount; ++j) {
        folded[j] = folded[j] | load_vector(d, input + j * sizeof(V));
      }
    }
    for (std::size_t i = 0; i < repeat_count; ++i) {
      for (const V& part : folded) {
        store_vector(Combine::apply(load_vector(d, output), part), output);
        output += sizeof(V);
      }
    }
  }
}

// The lowest and the highest bit of each 4-bit counter.
inline constexpr std::uint64_t kCounterLowBits = 0x11 * kEachByte;
inline constexpr std::uint64_t kCounterHighBits = 0x88 * kEachByte;

inline std::size_t add_counters(const FilterData& destination, const FilterData& source,
                                std::size_t first) {
  const Tag<std::uint64_t> d;
  constexpr std::size_t kVectorCount = kBlockBytes / sizeof(VecU64);
  const VecU64 high_bits = hn::Set(d, kCounterHighBits);
  std::byte* const output = destination.blocks;
  const std::byte* const input = source.blocks;
  const std::size_t block_count = destination.block_count;
  for (std::size_t block = first; block < block_count; ++block) {
    VecU64 sums[kVectorCount];
    // A sum reaches 15 if a + b + 1 carries out of its counter.
    VecU64 carries = hn::Zero(d);
    for (std::size_t i = 0; i < kVectorCount; ++i) {
      const VecU64 a = load_vector(d, output + block * kBlockBytes + i * sizeof(VecU64));
      const VecU64 b = load_vector(d, input + block * kBlockBytes + i * sizeof(VecU64));
      sums[i] = a + b;
      carries = carries | (a & b) | hn::AndNot(sums[i] + hn::Set(d, kCounterLowBits), a | b);
    }
    if (simd::have_common_bits(carries, high_bits)) return block;
    for (std::size_t i = 0; i < kVectorCount; ++i) {
      store_vector(sums[i], output + block * kBlockBytes + i * sizeof(VecU64));
    }
  }
  return block_count;
}

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
