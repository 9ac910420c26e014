// The list of targets. Include this before any Highway header.
#pragma once

// A host's settings for its own use of Highway do not apply here.
#undef HWY_BASELINE_TARGETS
#undef HWY_BROKEN_EMU128
#undef HWY_COMPILE_ALL_ATTAINABLE
#undef HWY_COMPILE_ONLY_EMU128
#undef HWY_COMPILE_ONLY_SCALAR
#undef HWY_COMPILE_ONLY_STATIC
#undef HWY_DISABLED_TARGETS
#undef HWY_WANT_AVX3_DL

// Compile every target even under -march=native, for which Highway 1.0.3 needs AVX3_DL.
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_WANT_AVX3_DL
// The fallback is the one-lane target with every compiler.
#define HWY_BROKEN_EMU128 1

// Calls X(name, Highway's bit, Highway's selection macro, argument) for each target, best first.
// SSE is absent because it has no variable shifts. SVE CPUs run the NEON kernels, whose 64-byte
// table lookup SVE lacks.
#define BLOOMLINE_FOR_EACH_TARGET(X, argument)               \
  X("avx512vbmi", HWY_AVX3_DL, HWY_CHOOSE_AVX3_DL, argument) \
  X("avx512", HWY_AVX3, HWY_CHOOSE_AVX3, argument)           \
  X("avx2", HWY_AVX2, HWY_CHOOSE_AVX2, argument)             \
  X("neon", BLOOMLINE_NEON, BLOOMLINE_CHOOSE_NEON, argument) \
  X("scalar", HWY_SCALAR, HWY_CHOOSE_FALLBACK, argument)

#define BLOOMLINE_OR_TARGET_BIT(name, bit, choose, argument) | (bit)
#ifdef BLOOMLINE_WITHOUT_AVX512
#define BLOOMLINE_OMITTED_TARGETS (HWY_AVX3 | HWY_AVX3_DL)
#else
#define BLOOMLINE_OMITTED_TARGETS 0
#endif
#define HWY_DISABLED_TARGETS \
  (~(0 BLOOMLINE_FOR_EACH_TARGET(BLOOMLINE_OR_TARGET_BIT, )) | BLOOMLINE_OMITTED_TARGETS)

// From Highway 1.0.4 on, HWY_NEON requires AES, which the kernels do not use. The first definition
// serves the #if lines of detect_targets.h, in which an undefined macro is 0.
#define BLOOMLINE_NEON (HWY_NEON_WITHOUT_AES != 0 ? HWY_NEON_WITHOUT_AES : HWY_NEON)
#include <hwy/detect_targets.h>
#undef BLOOMLINE_NEON
#ifdef HWY_NEON_WITHOUT_AES
#define BLOOMLINE_NEON HWY_NEON_WITHOUT_AES
#define BLOOMLINE_CHOOSE_NEON HWY_CHOOSE_NEON_WITHOUT_AES
#else
#define BLOOMLINE_NEON HWY_NEON
#define BLOOMLINE_CHOOSE_NEON HWY_CHOOSE_NEON
#endif

#include <array>

namespace bloomline::detail {

// Returns the index of the active target in the list. Throws if BLOOMLINE_TARGET is unsupported.
std::size_t get_target_index();

}  // namespace bloomline::detail

// Evaluates to the active target's copy of `object`, a constant or function in HWY_NAMESPACE.
#define BLOOMLINE_TARGET_ENTRY(name, bit, choose, object) choose(object),
#define BLOOMLINE_DISPATCH(object)                                      \
  (*[] {                                                                \
    static constexpr decltype(HWY_CHOOSE_FALLBACK(object)) kTable[] = { \
        BLOOMLINE_FOR_EACH_TARGET(BLOOMLINE_TARGET_ENTRY, object)};     \
    return kTable[::bloomline::detail::get_target_index()];             \
  }())
