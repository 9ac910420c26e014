// The mixer of bloomline/detail/mixer.hpp, round by round, as the native layouts inherit it.
#if defined(BLOOMLINE_KERNELS_BLOCKED_MIXER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_BLOCKED_MIXER_INL_H
#undef BLOOMLINE_KERNELS_BLOCKED_MIXER_INL_H
#else
#define BLOOMLINE_KERNELS_BLOCKED_MIXER_INL_H
#endif

#include "kernels/pipeline/group-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

struct MixedLayout {
  static constexpr std::size_t kBytesPerBlock = kBlockBytes;
  static constexpr std::size_t kRoundCount = kMixRoundCount;

  template <class V>
  static HWY_INLINE V mix_round(V x, std::uint64_t mixed_seed, std::size_t round) {
    if (round == 0) x = x ^ broadcast_like(x, mixed_seed);
    return BLOOMLINE_MIX_ROUND(x, round);
  }
};

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
