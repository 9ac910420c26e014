// What a reader of one value type provides, and the two ways in which it is given rows.
#if defined(BLOOMLINE_KERNELS_COLUMN_READER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_COLUMN_READER_INL_H
#undef BLOOMLINE_KERNELS_COLUMN_READER_INL_H
#else
#define BLOOMLINE_KERNELS_COLUMN_READER_INL_H
#endif

#include <algorithm>
#include <cassert>

#include "kernels/kernel_table.hpp"
#include "kernels/simd/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

// Each loop of a reader is compiled for both of these.
struct ConsecutiveRows {
  std::size_t first;
  HWY_INLINE std::size_t operator[](std::size_t i) const { return first + i; }
  [[nodiscard]] HWY_INLINE ConsecutiveRows skip(std::size_t count) const { return {first + count}; }
};

struct SelectedRows {
  const std::uint32_t* indices;
  HWY_INLINE std::size_t operator[](std::size_t i) const {
    return load_unaligned<std::uint32_t>(indices, i);
  }
  [[nodiscard]] HWY_INLINE SelectedRows skip(std::size_t count) const { return {indices + count}; }
};

HWY_INLINE auto visit_rows(const ValueRange& range, auto visit) {
  return range.indices == nullptr ? visit(ConsecutiveRows{range.first})
                                  : visit(SelectedRows{range.indices});
}

// A reader holds the few fields of a ValueArray that its loops keep in registers. It has
//   hash(rows, count, hashes)  for rows that have passed validation, or else
//   get_slice(row)             which returns the bytes of a string, for hash_strings.
// One whose ValueTraits has bounds also has
//   is_invalid(row)            which is nonzero for a row out of bounds, and may have
//   are_valid(rows, count)     a faster check of many rows, which may reject valid ones.
// is_invalid returns an integer of the width of its operands, so that a loop over it vectorizes.
template <class Reader>
concept HasOwnHash = requires(const Reader reader, SelectedRows rows, std::uint64_t* hashes) {
  reader.hash(rows, std::size_t{}, hashes);
};

// Readers that need a scratch array, or that may redo their work, take this many rows at a time.
inline constexpr std::size_t kTileSize = 256;

HWY_INLINE void for_each_tile(auto rows, std::size_t count, std::uint64_t* hashes, auto visit) {
  for (std::size_t first = 0; first < count; first += kTileSize) {
    visit(rows.skip(first), std::min(kTileSize, count - first), hashes + first);
  }
}

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
