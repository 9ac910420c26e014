// Not public: a Column as the batch driver sees it.
#pragma once

#include <bit>
#include <cstring>

#include "bloomline/key.hpp"

namespace bloomline::detail {

// The memory layout of one value. lib/kernels/column has a reader for each.
enum class ValueType : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,  // The last type that can be a dictionary index or a run end.
  uint128,
  boolean,
  float16,
  float32,
  float64,
  decimal,  // Signed, of `width` bytes. With a scale of 0 it is an integer.
  time32,   // Only the types from here on have a unit or bounds to validate.
  time64,
  string_object,  // The types from here on are strings, except for `null`.
  string_view,
  slice,
  offsets32,
  offsets64,
  fixed_width,
  arrow_view,
  pointer_view,
  null,
};

template <class T>
consteval ValueType get_value_type() {
  if constexpr (IntegerKey<T>) {
    return static_cast<ValueType>(2 * std::countr_zero(sizeof(T)) + std::is_unsigned_v<T>);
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
