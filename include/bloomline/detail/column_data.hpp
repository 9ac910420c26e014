// Not public: a Column as the batch driver sees it.
#pragma once

#include <cstring>

#include "bloomline/key.hpp"

namespace bloomline::detail {

// The memory layout of one value. lib/base/value_traits.hpp describes each, and lib/kernels/column
// has its reader.
enum class ValueType : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  uint128,
  boolean,
  float16,
  float32,
  float64,
  decimal,  // Signed, of `width` bytes. With a scale of 0 it is an integer.
  time32,
  time64,
  string_object,
  string_view,
  slice,
  offsets32,
  offsets64,
  fixed_width,
  arrow_view,
  pointer_view,
  null,
};

// `size` is 1, 2, 4 or 8 bytes.
constexpr ValueType get_integer_type(std::size_t size, bool is_signed) {
  if (size == 1) return is_signed ? ValueType::int8 : ValueType::uint8;
  if (size == 2) return is_signed ? ValueType::int16 : ValueType::uint16;
  if (size == 4) return is_signed ? ValueType::int32 : ValueType::uint32;
  return is_signed ? ValueType::int64 : ValueType::uint64;
}

template <class T>
consteval ValueType get_value_type() {
  if constexpr (IntegerKey<T>) {
    return get_integer_type(sizeof(T), std::is_signed_v<T>);
  } else if constexpr (WideIntegerKey<T>) {
    return std::same_as<T, Int128> ? ValueType::decimal : ValueType::uint128;
  } else if constexpr (FloatKey<T>) {
    return sizeof(T) == 4 ? ValueType::float32 : ValueType::float64;
  } else {
    return std::same_as<T, std::string> ? ValueType::string_object : ValueType::string_view;
  }
}

// Element i is valid if bit `bit_offset + i` is set. Null `bits` means that all are.
struct Validity {
  const std::uint8_t* bits = nullptr;
  std::size_t bit_offset = 0;
};

// Writes the bytes of `count` string objects: those that `indices` names, or those from `first` on.
using SliceLoader = void (*)(const void* objects, const void* indices, std::size_t first,
                             std::size_t count, ByteSlice* slices);

// Compiled by the host, because the layout of its std::string may differ from the library's.
template <class String>
void load_string_slices(const void* objects, const void* indices, std::size_t first,
                        std::size_t count, ByteSlice* slices) {
  const auto* const strings = static_cast<const String*>(objects);
  if (indices == nullptr) {
    for (std::size_t i = 0; i < count; ++i) {
      slices[i] = {strings[first + i].data(), strings[first + i].size()};
    }
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    std::uint32_t index = 0;
    std::memcpy(&index, static_cast<const std::byte*>(indices) + i * sizeof index, sizeof index);
    slices[i] = {strings[index].data(), strings[index].size()};
  }
}

// The data buffers of Arrow string views: a list of Bytes, or else parallel pointers and sizes.
struct BufferList {
  const void* buffers;
  const std::int64_t* sizes;  // Null if `buffers` points to Bytes.
  std::size_t count;
};

// A flat array of values.
struct ValueArray {
  const void* data = nullptr;
  std::size_t value_count = 0;
  Validity validity{};
  ValueType type = ValueType::int64;
  TimeUnit unit = TimeUnit::nanoseconds;  // For time32 and time64.
  std::int32_t scale = 0;                 // For decimal.
  union {
    std::size_t width = 16;   // For decimal and fixed_width.
    std::size_t bit_offset;   // For boolean.
    SliceLoader load_slices;  // For string_object.
    ByteSlice string_bytes;   // For offsets32 and offsets64.
    BufferList data_buffers;  // For arrow_view.
  };
};

// How a row finds its value.
enum class RowEncoding : std::uint8_t { plain, dictionary, run_end };

struct ColumnData {
  ValueArray values{};
  std::size_t row_count = 0;
  const std::uint32_t* selection = nullptr;
  std::size_t selected_count = 0;  // The selected rows, or all of them.
  RowEncoding encoding = RowEncoding::plain;
  bool nulls_pass = false;

  // The rest is for encoded columns. In a plain one, the validity of the values is that of the
  // rows.
  ValueType index_type = ValueType::int32;
  const void* indices = nullptr;  // A dictionary index for each row, or a run end for each value.
  std::size_t first_row = 0;      // The position of row 0 among the runs.
  Validity row_validity{};
};

}  // namespace bloomline::detail
