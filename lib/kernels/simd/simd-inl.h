// Selects the vector operations of the target that is being compiled. Highway's per-target include
// guard works only in a file that every target includes, so this one guards the whole directory.
#if defined(BLOOMLINE_KERNELS_SIMD_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_SIMD_SIMD_INL_H
#undef BLOOMLINE_KERNELS_SIMD_SIMD_INL_H
#else
#define BLOOMLINE_KERNELS_SIMD_SIMD_INL_H
#endif

#include "kernels/simd/portable-inl.h"

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL
#include "kernels/simd/x86-inl.h"
#elif HWY_TARGET == BLOOMLINE_NEON
#include "kernels/simd/neon-inl.h"
#endif

#endif
