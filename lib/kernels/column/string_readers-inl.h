// The readers of strings. Each checks its own bounds.
#if defined(BLOOMLINE_KERNELS_COLUMN_STRING_READERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_COLUMN_STRING_READERS_INL_H
#undef BLOOMLINE_KERNELS_COLUMN_STRING_READERS_INL_H
#else
#define BLOOMLINE_KERNELS_COLUMN_STRING_READERS_INL_H
#endif

#include "kernels/column/string_hash-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

struct SliceReader {
  const void* slices;

  [[nodiscard]] HWY_INLINE ByteSlice get_slice(std::size_t row) const {
    return {load_unaligned<const void*>(slices, 2 * row),
            load_unaligned<std::size_t>(slices, 2 * row + 1)};
  }

  [[nodiscard]] HWY_INLINE std::uint64_t is_invalid(std::size_t row) const {
    return std::uint64_t{load_unaligned<std::uintptr_t>(slices, 2 * row) == 0} &
           std::uint64_t{get_slice(row).size != 0};
  }
};

struct StringViewReader {
  const void* views;

  [[nodiscard]] HWY_INLINE ByteSlice get_slice(std::size_t row) const {
    const auto view = load_unaligned<std::string_view>(views, row);
    return {view.data(), view.size()};
  }
};

// Offset is unsigned, so a negative offset is out of range. With a kStride of 2, each row has its
// own pair of offsets.
template <class Offset, std::size_t kStride = 1>
struct OffsetsReader {
  static constexpr std::size_t kMaxWindowSize = 16;
  const void* offsets;
  const void* bytes;
  Offset byte_count;

  OffsetsReader(const ValueArray& array, const void* first_offset)
      : offsets(first_offset),
        bytes(array.string_bytes.data),
        byte_count(
            static_cast<Offset>(std::min<std::uint64_t>(array.string_bytes.size, ~Offset{0}))) {}

  [[nodiscard]] HWY_INLINE ByteSlice get_slice(std::size_t row) const {
    const auto begin = load_unaligned<Offset>(offsets, kStride * row);
    return {offset_bytes(bytes, begin), load_unaligned<Offset>(offsets, kStride * row + 1) - begin};
  }

  [[nodiscard]] HWY_INLINE Offset is_invalid(std::size_t row) const {
    const auto end = load_unaligned<Offset>(offsets, kStride * row + 1);
    return Offset{load_unaligned<Offset>(offsets, kStride * row) > end} | Offset{end > byte_count};
  }

  [[nodiscard]] HWY_INLINE Offset get_size(std::size_t row) const {
    return load_unaligned<Offset>(offsets, kStride * row + 1) -
           load_unaligned<Offset>(offsets, kStride * row);
  }

  // The window extends into the strings that follow, so the last few strings have none.
  HWY_INLINE void load_window(std::size_t row, std::size_t size, TailOperands& operands) const {
    const auto begin = load_unaligned<Offset>(offsets, kStride * row);
    if (HWY_LIKELY(static_cast<std::int64_t>(begin) <=
                   static_cast<std::int64_t>(byte_count) - 16)) {
      shuffle_operands<0>(offset_bytes(bytes, begin), size, operands);
    } else {
      operands = load_tail_operands(offset_bytes(bytes, begin), size);
    }
  }
};

struct FixedWidthReader {
  const void* bytes;
  std::size_t width;

  [[nodiscard]] HWY_INLINE ByteSlice get_slice(std::size_t row) const {
    return {offset_bytes(bytes, row * width), width};
  }

  void hash(std::size_t count, std::uint64_t* HWY_RESTRICT hashes) const {
    if (width != kSegmentBytes) {
      hash_in_order(*this, count, hashes);
      return;
    }
    // A string of 16 bytes is its own operands.
    static constexpr std::uint64_t kSizes = kSegmentBytes * kEachByte;
    finish_hashes(offset_bytes(bytes, 0), reinterpret_cast<const std::uint8_t*>(&kSizes), 0, count,
                  hashes);
  }
};

// A view is a 32-bit size, then either the string or its 4-byte prefix and its location.
struct ViewReaderBase {
  static constexpr std::size_t kMaxWindowSize = 12;  // The longest inline string.
  const void* views;

  [[nodiscard]] HWY_INLINE std::uint32_t get_field(std::size_t row, std::size_t index) const {
    return load_unaligned<std::uint32_t>(views, 4 * row + index);
  }

  [[nodiscard]] HWY_INLINE std::uint32_t get_size(std::size_t row) const {
    return get_field(row, 0);
  }

  [[nodiscard]] HWY_INLINE ByteSlice get_slice(this const auto& reader, std::size_t row) {
    const std::size_t size = reader.get_size(row);
    return {size <= kMaxWindowSize ? offset_bytes(reader.views, 16 * row + 4)
                                   : reader.find_long_string(row),
            size};
  }

  HWY_INLINE void load_window(std::size_t row, std::size_t size, TailOperands& operands) const {
    shuffle_operands<4>(offset_bytes(views, 16 * row), size, operands);
  }
};

struct PointerViewReader : ViewReaderBase {
  [[nodiscard]] HWY_INLINE const void* find_long_string(std::size_t row) const {
    return load_unaligned<const void*>(views, 2 * row + 1);
  }

  [[nodiscard]] HWY_INLINE std::uint64_t is_invalid(std::size_t row) const {
    const auto size =
        static_cast<std::int64_t>(load_unaligned<std::uint64_t>(views, 2 * row) & UINT32_MAX);
    return std::uint64_t{size > std::int64_t{kMaxWindowSize}} &
           std::uint64_t{load_unaligned<std::uintptr_t>(views, 2 * row + 1) == 0};
  }
};

struct ArrowViewReader : ViewReaderBase {
  BufferList buffers;

  [[nodiscard]] HWY_INLINE ByteSlice get_buffer(std::size_t index) const {
    assert(index < buffers.count);
    if (buffers.sizes == nullptr) {
      const Bytes buffer = static_cast<const Bytes*>(buffers.buffers)[index];
      return {buffer.data(), buffer.size()};
    }
    const auto size = std::max<std::int64_t>(load_unaligned<std::int64_t>(buffers.sizes, index), 0);
    return {load_unaligned<const void*>(buffers.buffers, index), static_cast<std::size_t>(size)};
  }

  [[nodiscard]] HWY_INLINE const void* find_long_string(std::size_t row) const {
    return offset_bytes(get_buffer(get_field(row, 2)).data, get_field(row, 3));
  }

  // These have no branch on a row, because after a sort or a join the views mix sizes and buffers.
  [[nodiscard]] HWY_INLINE bool fits_buffer(std::size_t index, std::size_t end) const {
    if (buffers.count == 0) return false;
    const ByteSlice buffer = get_buffer(std::min(index, buffers.count - 1));
    return (index < buffers.count) & (buffer.data != nullptr) & (end <= buffer.size);
  }

  // The size and the offset are signed.
  [[nodiscard]] HWY_INLINE std::uint32_t is_invalid(std::size_t row) const {
    const bool fits =
        fits_buffer(get_field(row, 2), std::size_t{get_size(row)} + get_field(row, 3));
    const bool is_long = get_size(row) > kMaxWindowSize;
    const bool is_negative = (get_field(row, 0) | get_field(row, 3)) > INT32_MAX;
    return is_long & (is_negative | !fits);
  }

  // Adjacent views nearly always share a buffer. This vectorizes, and is_invalid does not.
  [[nodiscard]] HWY_INLINE bool are_valid(std::size_t count) const {
    std::uint32_t any_index_bits = 0;
    std::uint32_t any_clear_index_bits = 0;
    std::uint32_t any_position_bits = 0;
    std::uint32_t max_end = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t size = get_field(i, 0);
      const std::uint32_t long_mask = 0 - std::uint32_t{size > std::uint32_t{kMaxWindowSize}};
      any_index_bits |= get_field(i, 2) & long_mask;
      any_clear_index_bits |= ~get_field(i, 2) & long_mask;
      any_position_bits |= (size | get_field(i, 3)) & long_mask;
      max_end = std::max(max_end, (size + get_field(i, 3)) & long_mask);
    }
    return any_position_bits == 0 ||
           (any_position_bits <= INT32_MAX && (any_index_bits & any_clear_index_bits) == 0 &&
            fits_buffer(any_index_bits, max_end));
  }
};

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
