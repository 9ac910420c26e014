// What a block layout and an operation provide to the pipeline.
#if defined(BLOOMLINE_KERNELS_PIPELINE_CONCEPTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_PIPELINE_CONCEPTS_INL_H
#undef BLOOMLINE_KERNELS_PIPELINE_CONCEPTS_INL_H
#else
#define BLOOMLINE_KERNELS_PIPELINE_CONCEPTS_INL_H
#endif

#include <concepts>

#include "kernels/kernel_table.hpp"
#include "kernels/simd/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

// The fields of a filter that a kernel reads for each key. A copy stays in registers across stores
// to the blocks.
struct BlockArray {
  explicit BlockArray(const FilterData& filter)
      : data(filter.blocks), mixed_seed(filter.mixed_seed), block_count(filter.block_count) {}

  std::byte* data;
  std::uint64_t mixed_seed;
  std::uint32_t block_count;
};

// Where one key lies in every filter of one layout and seed, whatever its size.
template <std::size_t kProbeBytes>
struct KeyProbe {
  std::uint64_t block_hash;   // 32 bits.
  std::uint64_t byte_offset;  // Of the part of the block that holds the cells.
  alignas(8) std::uint8_t probes[kProbeBytes];
};

// A layout maps a hash to an address and to kProbeBytes "probes", which select the cells there.
// For a vector of hashes it does the same in kRoundCount calls of mix_round, and then
//   locate_vector<kShiftsFromTop>(BlockArray, VecU64 mixed, KeyGroup&, std::size_t first_key).
template <class Layout>
concept BlockLayout = requires(std::uint64_t hash, std::uint64_t mixed_seed) {
  { Layout::kBytesPerBlock } -> std::convertible_to<std::size_t>;
  { Layout::kReadsWholeBlock } -> std::convertible_to<bool>;
  { Layout::kRoundCount } -> std::convertible_to<std::size_t>;
  { Layout::compute_probe(hash, mixed_seed) } -> std::same_as<KeyProbe<Layout::kProbeBytes>>;
};

// An operation reads or updates the cells of one key, and returns its result. One that needs more
// than the block takes the FilterData in its constructor.
template <class Operation>
concept KeyOperation =
    BlockLayout<typename Operation::Layout> &&
    requires(const Operation operation, std::byte* address, const std::uint8_t* probes) {
      { operation.apply(address, probes) } -> std::same_as<bool>;
    };

// The optional members of an operation, with their defaults. An operation whose results go to a
// bitmap also has `apply_to_group(cursor)`, which returns a bit for each key. It must be
// idempotent, because the last group of a batch overlaps the one before.
template <BlockLayout OperationLayout>
struct OperationBase {
  using Layout = OperationLayout;
  static constexpr bool kIsReadOnly = false;
  // Whether apply_to_group takes shifts that count from the top of their lanes.
  static constexpr bool kShiftsFromTop = false;
  // Whether a key takes so few instructions that unrolling a whole group gains time.
  static constexpr bool kUnrollsGroup = kIsVectorTarget;

  explicit OperationBase(const FilterData& /*filter*/) {}
};

// Completes an operation that has find_misses(block, probes), which is all zero for a hit.
template <class Derived, class Layout>
struct MissOperation : OperationBase<Layout> {
  using OperationBase<Layout>::OperationBase;

  HWY_INLINE auto operator()(std::byte* block, const std::uint8_t* probes) const {
    return Derived::find_misses(block, probes);
  }

  static HWY_INLINE bool apply(std::byte* block, const std::uint8_t* probes) {
    return simd::is_all_zero(Derived::find_misses(block, probes));
  }

  HWY_INLINE std::uint32_t apply_to_group(auto& cursor) const {
    return simd::reduce_misses(cursor, *this);
  }
};

template <BlockLayout Layout>
HWY_INLINE std::byte* find_address(BlockArray blocks, const KeyProbe<Layout::kProbeBytes>& probe) {
  return blocks.data + probe.byte_offset +
         get_block_index(probe.block_hash, blocks.block_count) * Layout::kBytesPerBlock;
}

template <KeyOperation Operation>
HWY_INLINE bool apply_to_hash(const Operation& operation, BlockArray blocks, std::uint64_t hash) {
  using Layout = Operation::Layout;
  const auto probe = Layout::compute_probe(hash, blocks.mixed_seed);
  return operation.apply(find_address<Layout>(blocks, probe), probe.probes);
}

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
