// The kernels of Filter in Layout::cache_line.
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/blocked/cache_line.cpp"
#include <hwy/foreach_target.h>

#include "kernels/blocked/blocked.hpp"
#include "kernels/blocked/lane_layout-inl.h"
#include "kernels/blocked/shared_block-inl.h"
#include "kernels/pipeline/batch_kernels-inl.h"
#include "kernels/scan/statistics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {
namespace {

template <class Layout>
struct CheckAndAddBits : MissOperation<CheckAndAddBits<Layout>, Layout> {
  using MissOperation<CheckAndAddBits, Layout>::MissOperation;
  using Lane = Layout::Lane;

  static HWY_INLINE Vec<Lane> find_misses(std::byte* block, const std::uint8_t* probes) {
    Vec<Lane> misses = hn::Zero(Tag<Lane>());
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Layout::kVectorsPerBlock; ++i) {
      const Vec<Lane> bits = Layout::shift_to_cells(1, probes, i);
      const Vec<Lane> stored = Layout::load_part(block, i);
      misses = misses | hn::AndNot(stored, bits);
      store_vector(stored | bits, block + i * sizeof bits);
    }
    return misses;
  }
};

template <class Layout>
struct AddBits : OperationBase<Layout> {
  using OperationBase<Layout>::OperationBase;

  static HWY_INLINE bool apply(std::byte* block, const std::uint8_t* probes) {
    CheckAndAddBits<Layout>::find_misses(block, probes);
    return true;
  }
};

constexpr auto kCacheLineKernels = make_kernels_by_k([]<int kK> {
  using Layout = LaneLayout<kK, 1>;
  Kernels kernels = make_native_kernels<CheckLanes<Layout>, AddBits<Layout>>();
  kernels.check_and_add = probe_hashes<CheckAndAddBits<Layout>>;
  kernels.check_and_add_one = apply_to_key<CheckAndAddBits<Layout>>;
  kernels.check_concurrent = probe_hashes<CheckSharedBits<Layout>>;
  kernels.check_one_concurrent = apply_to_key<CheckSharedBits<Layout>>;
  kernels.add_concurrent = add_shared_batch<Layout>;
  kernels.check_and_add_concurrent = check_and_add_shared_batch<Layout, true>;
  kernels.check_and_add_one_concurrent = apply_to_key<CheckAndAddSharedBits<Layout>>;
  return add_bit_scan_kernels<Layout>(kernels);
});

}  // namespace
}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomline::detail {

const Kernels& find_cache_line_kernels(int k) {
  return BLOOMLINE_DISPATCH(kCacheLineKernels)[get_k_index(k)];
}

const KeyKernels& find_filter_kernels(BlockFormat format, int k) {
  return format == BlockFormat::register_blocked ? find_register_blocked_kernels()
                                                 : find_cache_line_kernels(k);
}

}  // namespace bloomline::detail
#endif
