// What a reader of one value type provides.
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

// A reader takes one tile: this many consecutive values at most. tiles-inl.h gathers other rows.
inline constexpr std::size_t kTileSize = 256;

// The entries of a tile are those of its array, except that a string object is a ByteSlice, and
// booleans start at bit 0. If they are gathered, a string with offsets is a pair of them, and one
// of a fixed width other than 16 is a ByteSlice.
struct Tile {
  const void* entries;
  bool is_on_stack = false;
  bool is_gathered = false;
};

// A reader holds the address of its tile, and the few other fields of a ValueArray that its loops
// keep in registers. It has
//   hash(count, hashes)  for rows that have passed validation, or else
//   get_slice(row)       which returns the bytes of a string, for hash_strings.
// One whose ValueTraits has bounds also has
//   is_invalid(row)      which is nonzero for a row out of bounds, and may have
//   are_valid(count)     a faster check of many rows, which may reject valid ones.
// is_invalid returns an integer of the width of its operands, so that a loop over it vectorizes.
template <class Reader>
concept HasOwnHash =
    requires(const Reader reader, std::uint64_t* hashes) { reader.hash(std::size_t{}, hashes); };

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
