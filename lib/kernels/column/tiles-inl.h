// Turns any range of values into tiles of consecutive entries, so that each loop of a reader is
// compiled once, and vectorizes for selections and dictionaries too.
#if defined(BLOOMLINE_KERNELS_COLUMN_TILES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_COLUMN_TILES_INL_H
#undef BLOOMLINE_KERNELS_COLUMN_TILES_INL_H
#else
#define BLOOMLINE_KERNELS_COLUMN_TILES_INL_H
#endif

#include "base/stack_array.hpp"
#include "base/value_traits.hpp"
#include "kernels/column/bitmaps-inl.h"
#include "kernels/column/reader-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

template <std::size_t kSize>
using Entry = std::array<std::byte, kSize>;

// Converts the T at each of `count` indices to an Output. The values are kStride bytes apart.
template <class T, class Output = T, std::size_t kStride = sizeof(T)>
HWY_NOINLINE void gather_entries(const void* values, const std::uint32_t* indices,
                                 std::size_t count, void* HWY_RESTRICT output) {
  const auto copy_entry = [&](std::size_t index, std::size_t i) HWY_ATTR {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse,cert-str34-c): int8_t is a number here.
    store_unaligned(static_cast<Output>(load_unaligned<T>(offset_bytes(values, index * kStride))),
                    output, i);
  };
  // The loads and stores are the limit, so one load takes two indices.
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count / 2; ++i) {
    auto pair = load_unaligned<std::uint64_t>(indices, i);
    asm("" : "+r"(pair));  // An emulated vector gather would be slower.
    copy_entry(pair & UINT32_MAX, 2 * i);
    copy_entry(pair >> 32, 2 * i + 1);
  }
  if (count % 2 != 0) copy_entry(SelectedRows{indices}[count - 1], count - 1);
}

inline void gather_values(const ValueRange& range, std::byte* buffer) {
  const ValueArray& array = *range.array;
  const auto gather = [&]<std::size_t kSize, std::size_t kStride = kSize>() HWY_ATTR {
    gather_entries<Entry<kSize>, Entry<kSize>, kStride>(array.data, range.indices, range.count,
                                                        buffer);
  };
  const std::size_t stride = get_stride(array);
  if (array.type == ValueType::offsets32) {
    gather.operator()<8, 4>();
  } else if (array.type == ValueType::offsets64) {
    gather.operator()<16, 8>();
  } else if (stride == 16) {
    gather.operator()<16>();
  } else if (array.type == ValueType::fixed_width) {
    for (std::size_t i = 0; i < range.count; ++i) {
      const ByteSlice slice{offset_bytes(array.data, get_value_index(range, i) * stride), stride};
      store_unaligned(slice, buffer, i);
    }
  } else if (stride == 8) {
    gather.operator()<8>();
  } else if (stride == 4) {
    gather.operator()<4>();
  } else if (stride == 2) {
    gather.operator()<2>();
  } else {
    assert(stride == 32);
    gather.operator()<32>();
  }
}

// Zeros are an empty string in every indirect type.
inline void clear_null_entries(const ValueRange& range, void* entries) {
  for (std::size_t first = 0; range.valid != nullptr && first < range.count; first += 64) {
    std::uint64_t nulls =
        ~range.valid[first / 64] & make_low_mask(std::min<std::size_t>(64, range.count - first));
    for (; nulls != 0; nulls &= nulls - 1) {
      store_unaligned(ByteSlice{}, entries,
                      first + static_cast<std::size_t>(std::countr_zero(nulls)));
    }
  }
}

// Returns the tile of `range` in `buffer`. The null entries of an indirect type are cleared,
// because their pointers may hold anything. In other types, such as offsets, a null entry is
// validated and read like any other.
inline HWY_NOINLINE Tile copy_tile(const ValueRange& range, std::byte* buffer) {
  const ValueArray& array = *range.array;
  if (array.type == ValueType::boolean) {
    gather_bits({static_cast<const std::uint8_t*>(array.data), array.bit_offset}, range,
                reinterpret_cast<std::uint64_t*>(buffer));
  } else if (array.type == ValueType::string_object) {
    array.load_slices(array.data, range.indices, range.first, range.count,
                      reinterpret_cast<ByteSlice*>(buffer));
  } else if (range.indices != nullptr) {
    gather_values(range, buffer);
  } else {
    std::memcpy(buffer, offset_bytes(array.data, range.first * sizeof(ByteSlice)),
                range.count * sizeof(ByteSlice));
  }
  if (get_traits(array.type).is_indirect) clear_null_entries(range, buffer);
  return {.entries = buffer, .is_on_stack = true, .is_gathered = range.indices != nullptr};
}

// Calls visit(tile, first_entry, count) for the tiles of `range`, until it returns false. Its type
// is not null, and has consecutive rows if it is an integer.
HWY_INLINE void for_each_tile(const ValueRange& range, auto visit) {
  const ValueArray& array = *range.array;
  const std::size_t stride = get_stride(array);
  const bool is_in_place = range.indices == nullptr && array.type != ValueType::boolean &&
                           array.type != ValueType::string_object &&
                           (range.valid == nullptr || !get_traits(array.type).is_indirect);
  // The widest decimals take two entries of the buffer each.
  const bool is_wide = array.type == ValueType::decimal && stride > sizeof(ByteSlice);
  const std::size_t tile_size = is_wide ? kTileSize / 2 : kTileSize;
  auto* const buffer = BLOOMLINE_STACK_ARRAY(
      std::byte, is_in_place ? 0 : sizeof(ByteSlice) * std::min(kTileSize, range.count << is_wide));
  for (std::size_t first = 0; first < range.count; first += tile_size) {
    const std::size_t count = std::min(tile_size, range.count - first);
    const Tile tile = is_in_place ? Tile{offset_bytes(array.data, (range.first + first) * stride)}
                                  : copy_tile(get_subrange(range, first, count), buffer);
    if (!visit(tile, first, count)) return;
  }
}

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
