// The vector loops over stored numbers. Only Parquet code refers to them, so that a program without
// Parquet filters does not link them.
#include <cassert>

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "parquet/word_kernels.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd/simd-inl.h"
#include "parquet/hash.hpp"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {
namespace {

constexpr std::size_t kWordsPerVector = kLanes<std::uint64_t>;
constexpr int kXxh64StepCount = 5;

// XXH64 of the low 4 or 8 bytes of each lane, in steps of at most one multiply.
template <std::size_t kSize, class V>
HWY_INLINE V apply_xxh64_step(V state, int step) {
  constexpr bool kIsWide = kSize == 8;
  const auto broadcast = [](std::uint64_t value)
                             HWY_ATTR { return hn::Set(hn::DFromV<V>(), value); };
  switch (step) {
    case 0:
      return kIsWide ? hn::RotateRight<33>(simd::multiply_u64(state, XXH_PRIME64_2))
                     : state & broadcast(0xffffffff);
    case 1:
      state = broadcast(XXH_PRIME64_5 + kSize) ^ simd::multiply_u64(state, XXH_PRIME64_1);
      return hn::RotateRight<(kIsWide ? 37 : 41)>(state);
    case 2:
      state = simd::multiply_u64(state, kIsWide ? XXH_PRIME64_1 : XXH_PRIME64_2) +
              broadcast(kIsWide ? XXH_PRIME64_4 : XXH_PRIME64_3);
      return state ^ hn::ShiftRight<33>(state);
    case 3:
      state = simd::multiply_u64(state, XXH_PRIME64_2);
      return state ^ hn::ShiftRight<29>(state);
    default:
      state = simd::multiply_u64(state, XXH_PRIME64_3);
      return state ^ hn::ShiftRight<32>(state);
  }
}

// A chain of emulated multiplies is too long for the CPU to overlap with the next vector's, so
// several vectors take each step together.
template <std::size_t kSize, std::size_t kVectorCount>
HWY_INLINE void hash_vectors(const void* words, std::uint64_t* hashes) {
  VecU64 states[kVectorCount];
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kVectorCount; ++i) {
    states[i] = load_vector(Tag<std::uint64_t>(), offset_bytes(words, i * sizeof(VecU64)));
  }
#pragma GCC unroll 8
  for (int step = 0; step < kXxh64StepCount; ++step) {
#pragma GCC unroll 8
    for (VecU64& state : states) state = apply_xxh64_step<kSize>(state, step);
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kVectorCount; ++i) {
    store_vector(states[i], hashes + i * kWordsPerVector);
  }
}

template <std::size_t kSize>
HWY_FLATTEN void hash_words_of_size(const void* words, std::size_t count, std::uint64_t* hashes) {
  std::size_t i = 0;
  if constexpr (simd::kHasMultiplyU64 && kSize >= 4) {
    // AVX-512 has the multiply as one instruction.
    constexpr std::size_t kVectorCount = kWordsPerVector == 8 ? 1 : 4;
    constexpr std::size_t kStride = kVectorCount * kWordsPerVector;
    for (; i + kStride <= count; i += kStride) {
      hash_vectors<kSize, kVectorCount>(offset_bytes(words, 8 * i), hashes + i);
    }
  }
  for (; i < count; ++i) {
    auto word = load_unaligned<std::uint64_t>(words, i);
    asm("" : "+r"(word));  // Keeps compilers from emulating vector multiplies, which is slower.
    hashes[i] = parquet::hash_word(word, kSize);
  }
}

void hash_words(const void* words, std::size_t count, std::size_t size, std::uint64_t* hashes) {
  assert(size == 2 || size == 4 || size == 8);
  switch (size) {
    case 2: hash_words_of_size<2>(words, count, hashes); break;
    case 4: hash_words_of_size<4>(words, count, hashes); break;
    default: hash_words_of_size<8>(words, count, hashes); break;
  }
}

// Compilers vectorize the inner loop.
void mark_outliers(const void* words, std::size_t count, const parquet::WordRange& range,
                   std::uint64_t* HWY_RESTRICT bits) {
  for (std::size_t first = 0; first < count; first += 64) {
    const std::uint64_t word_count = std::min<std::size_t>(64, count - first);
    std::uint64_t outliers = 0;
    for (std::uint64_t i = 0; i < word_count; ++i) {
      const bool is_outlier = !range.contains(load_unaligned<std::uint64_t>(words, first + i));
      outliers |= std::uint64_t{is_outlier} << i;
    }
    bits[first / 64] |= outliers;
  }
}

constexpr parquet::WordKernels kWordKernels = {hash_words, mark_outliers};

}  // namespace
}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomline::detail::parquet {

const WordKernels& find_word_kernels() { return BLOOMLINE_DISPATCH(kWordKernels); }

}  // namespace bloomline::detail::parquet
#endif
