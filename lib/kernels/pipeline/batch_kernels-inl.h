// Turns an operation into the kernels of kernel_table.hpp: for one key, and for a batch.
#if defined(BLOOMLINE_KERNELS_PIPELINE_BATCH_KERNELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_PIPELINE_BATCH_KERNELS_INL_H
#undef BLOOMLINE_KERNELS_PIPELINE_BATCH_KERNELS_INL_H
#else
#define BLOOMLINE_KERNELS_PIPELINE_BATCH_KERNELS_INL_H
#endif

#include "kernels/pipeline/pipeline-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

template <KeyOperation Operation>
bool apply_to_key(const FilterData& filter, std::uint64_t hash) noexcept {
  return apply_to_hash(Operation(filter), BlockArray(filter), hash);
}

// Counts the keys for which the operation returns true.
template <class Operation>
struct UpdateVisitor {
  Operation operation;
  std::uint8_t* unused_output;
  std::size_t success_count = 0;

  HWY_INLINE void visit_group(auto cursor, std::size_t key_count) {
    if (Operation::kUnrollsGroup && key_count == kGroupSize) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < kGroupSize; ++i) visit_key(cursor, i);
    } else {
#pragma GCC unroll 2
      for (std::size_t i = kGroupSize - key_count; i < kGroupSize; ++i) visit_key(cursor, i);
    }
  }

  HWY_INLINE void visit_key(auto& cursor, std::size_t key) {
    success_count += operation.apply(cursor.advance_to_block(key), cursor.get_probes(key));
  }
};

// Applies the operation to fewer than kGroupSize keys in order, and returns a bit for each. They do
// not fill the pipeline, so they are located in vectors and then probed, or taken one at a time.
template <KeyOperation Operation>
HWY_INLINE std::uint32_t apply_to_partial_group(const FilterData& filter, HashSpan hashes) {
  const std::size_t count = hashes.count;
  assert(count < kGroupSize);
  using Layout = Operation::Layout;
  const Operation operation(filter);
  const BlockArray blocks(filter);
  constexpr std::size_t kMinLocatedCount =
      Operation::kIsReadOnly ? kMinLocatedCheckCount : kMinLocatedUpdateCount;
  if (count >= std::max(kMinLocatedCount, kLanes<std::uint64_t>)) {
    KeyGroup<Layout> group;
    GroupLocator<Layout, false>{blocks, static_cast<const std::byte*>(hashes.data), group}
        .locate_first(count);
    // Loads that miss would fill the scheduler with their dependents after a few keys.
    if (blocks.block_count > kMinPrefetchBytes / Layout::kBytesPerBlock) {
      group.prefetch_first(blocks.data, count);
    }
    GroupCursor<Layout> cursor{blocks.data, group};
    return apply_to_each(operation, cursor, count);
  }
  std::uint32_t bits = 0;
#pragma GCC unroll 1
  for (std::size_t i = 0; i < count; ++i) {
    bits |= std::uint32_t{apply_to_hash(operation, blocks, hashes[i])} << i;
  }
  return bits;
}

template <KeyOperation Operation>
std::size_t update_batch(const FilterData& filter, const HashSpan& hashes) {
  return hashes.count >= kGroupSize
             ? run_pipeline<Operation, UpdateVisitor<Operation>>(filter, hashes, nullptr)
             : hwy::PopCount(
                   apply_to_partial_group<Operation>(filter, {hashes.data, hashes.count}));
}

// Writes the results of up to kGroupSize keys, and returns how many are set.
HWY_INLINE std::size_t write_group_bits(std::uint32_t bits, std::size_t key_count,
                                        std::uint8_t* bitmap) {
  if (key_count > 8) {
    store_unaligned(static_cast<std::uint16_t>(bits), bitmap);
  } else if (key_count > 0) {
    bitmap[0] = static_cast<std::uint8_t>(bits);
  }
  return hwy::PopCount(bits);
}

// Writes the result of each key to a bitmap.
template <class Operation>
struct BitmapVisitor {
  Operation operation;
  std::uint8_t* bitmap;
  std::size_t success_count = 0;

  HWY_INLINE void visit_group(auto cursor, std::size_t key_count) {
    const std::uint32_t bits = operation.apply_to_group(cursor) >> (kGroupSize - key_count);
    success_count += write_group_bits(bits, key_count, bitmap);
    bitmap += kGroupSize / 8;
  }
};

// A Kernels::CheckKernel. The sources in blocked/ and split_block/ choose the operation.
template <KeyOperation Operation>
std::size_t probe_hashes(const FilterData& filter, const HashSpan& hashes, void* bitmap) {
  if (hashes.count >= kGroupSize) {
    return run_pipeline<Operation, BitmapVisitor<Operation>>(filter, hashes, bitmap);
  }
  return write_group_bits(apply_to_partial_group<Operation>(filter, {hashes.data, hashes.count}),
                          hashes.count, static_cast<std::uint8_t*>(bitmap));
}

template <KeyOperation Add>
void add_key(const FilterData& filter, std::uint64_t hash) noexcept {
  apply_to_hash(Add(filter), BlockArray(filter), hash);
}

template <KeyOperation Add>
void add_short_batch(const FilterData& filter, const void* hashes, std::size_t count) noexcept {
  apply_to_partial_group<Add>(filter, {hashes, count});
}

template <BlockLayout Layout>
void locate_keys(const FilterData& filter, const HashSpan& hashes, std::uint32_t* block_indices,
                 std::uint8_t* probes) {
  assert(hashes.count <= kChunkSize);
  const BlockArray blocks(filter);
  for (std::size_t first = 0; first < hashes.count; first += kGroupSize) {
    const std::byte* input = offset_bytes(hashes.data, 8 * first);
    std::byte padded[kGroupHashBytes];
    if (hashes.count - first < kGroupSize) {
      std::memset(padded, 0, sizeof padded);
      input = static_cast<std::byte*>(std::memcpy(padded, input, 8 * (hashes.count - first)));
    }
    KeyGroup<Layout> group;
    GroupLocator<Layout, false>{blocks, input, group}.locate_all();
    for (std::size_t i = 0; i < kGroupSize; ++i) {
      block_indices[first + i] = static_cast<std::uint32_t>(
          (load_unaligned<std::uint64_t>(group.offsets, i) >> 32) / group.kWordsPerBlock);
    }
    if (probes != nullptr) {
      std::memcpy(probes + first * Layout::kProbeBytes, group.probes, sizeof group.probes);
    }
  }
}

extern const ColumnKernels kColumnKernels;

// Returns the kernels that every block format has, but for those that scan whole filters.
template <KeyOperation Check, KeyOperation Add>
constexpr Kernels make_probe_kernels() {
  Kernels kernels;
  kernels.check_one = apply_to_key<Check>;
  kernels.add_one = add_key<Add>;
  kernels.add_short = add_short_batch<Add>;
  kernels.check = probe_hashes<Check>;
  kernels.add = update_batch<Add>;
  kernels.columns = &kColumnKernels;
  return kernels;
}

// Returns make_probe_kernels, and the kernels that only the native formats have.
template <KeyOperation Check, KeyOperation Add>
constexpr Kernels make_native_kernels() {
  Kernels kernels = make_probe_kernels<Check, Add>();
  kernels.locate = locate_keys<typename Check::Layout>;
  return kernels;
}

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
