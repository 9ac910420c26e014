#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "set/summary_kernels.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd/simd-inl.h"
#include "set/summary_kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {
namespace {

// AVX2 has no 64-bit minimum, and its compare and blend are slow in one chain. So each of
// kGroupSize positions has its own bounds.
HashBounds find_hash_bounds(const HashSpan& hashes) {
  constexpr std::size_t kStride = kLanes<std::int64_t>;
  const Tag<std::int64_t> d;
  HashBounds bounds;
  std::size_t first = 0;
  if (hashes.count >= kGroupSize) {
    Vec<std::int64_t> minima[kGroupSize / kStride];
    Vec<std::int64_t> maxima[kGroupSize / kStride];
    std::ranges::fill(minima, hn::Set(d, bounds.min_hash));
    std::ranges::fill(maxima, hn::Set(d, bounds.max_hash));
    for (; first + kGroupSize <= hashes.count; first += kGroupSize) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < kGroupSize / kStride; ++i) {
        const auto values = load_vector(d, offset_bytes(hashes.data, 8 * (first + i * kStride)));
        minima[i] = hn::Min(minima[i], values);
        maxima[i] = hn::Max(maxima[i], values);
      }
    }
    for (std::size_t i = 0; i < kGroupSize; ++i) {
      bounds.extend(
          {load_unaligned<std::int64_t>(minima, i), load_unaligned<std::int64_t>(maxima, i)});
    }
  }
  for (; first < hashes.count; ++first) {
    const auto hash = load_unaligned<std::int64_t>(hashes.data, first);
    bounds.extend({hash, hash});
  }
  return bounds;
}

// Returns a word whose high bits are the index of a register, and whose trailing zeros are a rank
// from 1 to kMaxRank. That needs all bits mixed, so it takes one round more than a filter does.
template <class V>
HWY_INLINE V mix_for_register(V x, std::uint64_t mixed_seed) {
  x = x ^ broadcast_like(x, mixed_seed);
#pragma GCC unroll 4
  for (std::size_t round = 0; round <= kMixRoundCount; ++round) x = BLOOMLINE_MIX_ROUND(x, round);
  return (x + x) | broadcast_like(x, std::uint64_t{1} << kMaxRank);
}

template <class V = VecU64>
HWY_INLINE void mix_tile(const std::byte* hashes, std::size_t count, std::uint64_t mixed_seed,
                         std::uint64_t* mixed) {
  std::size_t i = 0;
  if constexpr (kIsVectorTarget) {
    for (; i + kLanes<std::uint64_t> <= count; i += kLanes<std::uint64_t>) {
      const V values = load_vector(Tag<std::uint64_t>(), hashes + 8 * i);
      store_vector(mix_for_register(values, mixed_seed), mixed + i);
    }
  }
  for (; i < count; ++i) {
    mixed[i] = mix_for_register(load_unaligned<std::uint64_t>(hashes, i), mixed_seed);
  }
}

// A vector pass mixes a tile, and a scalar pass updates its registers. Whether a hash raises its
// register is unpredictable, so that pass has no branch.
void raise_registers(const HashSpan& hashes, std::uint64_t mixed_seed,
                     HyperLogLog::Registers& ranks) {
  constexpr std::size_t kMixedCount = 64;  // The sketch itself may be on the stack.
  for (std::size_t first = 0; first < hashes.count; first += kMixedCount) {
    const std::byte* const tile = offset_bytes(hashes.data, 8 * first);
    const std::size_t count = std::min(kMixedCount, hashes.count - first);
    alignas(64) std::array<std::uint64_t, kMixedCount> mixed;
    mix_tile(tile, count, mixed_seed, mixed.data());
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t word = mixed[i];
      std::uint8_t& rank = ranks[word >> (64 - HyperLogLog::kIndexBits)];
      rank = static_cast<std::uint8_t>(std::max<int>(rank, __builtin_ctzll(word)));
    }
  }
}

// Each lane takes its eight registers in turn.
RegisterSums sum_registers(const HyperLogLog::Registers& ranks) {
  const Tag<std::uint64_t> d;
  const VecU64 max_weight = hn::Set(d, std::uint64_t{1} << kMaxRank);
  VecU64 weights = hn::Zero(d);
  for (std::size_t first = 0; first < ranks.size(); first += sizeof(VecU64)) {
    VecU64 packed = load_vector(d, &ranks[first]);
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      weights = weights + (max_weight >> (packed & hn::Set(d, 63)));
      packed = hn::ShiftRight<8>(packed);
    }
  }
  // The compiler vectorizes this loop.
  std::uint16_t zero_count = 0;
  for (const std::uint8_t rank : ranks) {
    zero_count = static_cast<std::uint16_t>(zero_count + (rank == 0));
  }
  return {hn::GetLane(hn::SumOfLanes(d, weights)), zero_count};
}

constexpr SummaryKernels kSummaryKernels = {find_hash_bounds, raise_registers, sum_registers};

}  // namespace
}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomline::detail {

const SummaryKernels& find_summary_kernels() { return BLOOMLINE_DISPATCH(kSummaryKernels); }

}  // namespace bloomline::detail
#endif
