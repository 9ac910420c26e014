// Not public: support for inline code that uses the vectors that the host compiles for.
#pragma once

#include <cstdint>
#include <cstring>

#include "bloomline/detail/cpp_standard.hpp"

// NOLINTBEGIN(readability-use-concise-preprocessor-directives): #elifdef is not C++20.

// Translation units of one program may have different -m flags, and the linker keeps one copy of an
// inline function. So BLOOMLINE_HOST_INLINE marks each function that contains vector code, or calls
// one that does. An optimized build inlines it. Any remaining copy has the instruction set in its
// symbol, so a caller never gets another unit's instructions. No class has a vector as a member,
// which keeps layouts equal.
#if defined(__AVX512F__)
#define BLOOMLINE_HOST_TAG "avx512"
#elif defined(__AVX2__)
#define BLOOMLINE_HOST_TAG "avx2"
#elif defined(__AVX__)
#define BLOOMLINE_HOST_TAG "avx"
#elif defined(__SSE4_1__)
#define BLOOMLINE_HOST_TAG "sse4"
#elif defined(__SSE3__)
#define BLOOMLINE_HOST_TAG "sse3"
#elif defined(__ARM_FEATURE_SVE)
#define BLOOMLINE_HOST_TAG "sve"
#else
#define BLOOMLINE_HOST_TAG "baseline"
#endif

// Without optimization, forced inlining would add each call's temporaries to the caller's frame.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define BLOOMLINE_HOST_INLINE __attribute__((always_inline, abi_tag(BLOOMLINE_HOST_TAG))) inline
#elif defined(__GNUC__)
#define BLOOMLINE_HOST_INLINE __attribute__((abi_tag(BLOOMLINE_HOST_TAG))) inline
#else
#define BLOOMLINE_HOST_INLINE inline
#endif

// With a weaker hint than BLOOMLINE_EXPECT, a call on the other path keeps vectors out of
// registers.
#ifdef __GNUC__
#define BLOOMLINE_UNROLL _Pragma("GCC unroll 8")
#define BLOOMLINE_EXPECT(condition) (__builtin_expect_with_probability((condition), 1, 0.999) != 0)
#else
#define BLOOMLINE_UNROLL
#define BLOOMLINE_EXPECT(condition) (condition)
#endif

// HostVector holds 64-bit words. AVX-512 hosts use 256 bits too: a wider probe would save two
// instructions, and lower the clock of some CPUs.
#if defined(__GNUC__) && defined(__AVX2__)
#define BLOOMLINE_HOST_AVX2
#endif

namespace bloomline::detail {

#ifdef BLOOMLINE_HOST_AVX2
using HostVector = std::uint64_t __attribute__((vector_size(32)));
#elif defined(__GNUC__)
using HostVector = std::uint64_t __attribute__((vector_size(16)));
#else
using HostVector = std::uint64_t;
#endif

BLOOMLINE_HOST_INLINE HostVector load_host_vector(const void* address) noexcept {
  HostVector vector;
  std::memcpy(&vector, address, sizeof vector);
  return vector;
}

BLOOMLINE_HOST_INLINE void store_host_vector(HostVector vector, void* address) noexcept {
  std::memcpy(address, &vector, sizeof vector);
}

BLOOMLINE_HOST_INLINE bool are_all_bits_set(HostVector vector) noexcept {
#ifdef BLOOMLINE_HOST_AVX2
  // The builtin spares every host the parsing of <immintrin.h>.
  using SignedVector = long long __attribute__((vector_size(32)));
  return __builtin_ia32_ptestc256(reinterpret_cast<SignedVector>(vector), ~SignedVector{}) != 0;
#elif defined(__GNUC__)
  return (vector[0] & vector[1]) == ~std::uint64_t{0};
#else
  return vector == ~std::uint64_t{0};
#endif
}

// The empty statement stops GCC from deleting a loop or a function that only prefetches.
BLOOMLINE_HOST_INLINE void prefetch_line([[maybe_unused]] const void* address) noexcept {
#ifdef __GNUC__
  __builtin_prefetch(address);
  __asm__ volatile("");
#endif
}

}  // namespace bloomline::detail

// NOLINTEND(readability-use-concise-preprocessor-directives)
