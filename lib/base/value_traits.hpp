// What generic code knows about each value type.
#pragma once

#include <utility>

#include "bloomline/detail/column_data.hpp"

namespace bloomline::detail {

enum class ValueCategory : std::uint8_t {
  integer,  // Of up to 64 bits, so it can be a dictionary index or a run end.
  decimal,  // Wider integers are decimals of scale 0.
  boolean,
  floating_point,
  time,
  string,
  null,
};

struct ValueTraits {
  ValueCategory category;
  // The bytes of one number or time. It is 0 for other types, and where ValueArray::width has it.
  std::uint8_t size = 0;
  bool is_signed = false;  // Whether it is a two's complement integer.
  // Whether a value has offsets or a pointer, which ColumnKernels::find_invalid_value checks.
  bool has_bounds = false;
  // Whether a value has a pointer or buffer index, which must not be followed in a null row.
  bool is_indirect = false;
};

// Inlined, a use of one field compiles to a bit test.
[[gnu::always_inline]] constexpr ValueTraits get_traits(ValueType type) {
  using enum ValueCategory;
  switch (type) {
    case ValueType::int8: return {integer, 1, true};
    case ValueType::uint8: return {integer, 1};
    case ValueType::int16: return {integer, 2, true};
    case ValueType::uint16: return {integer, 2};
    case ValueType::int32: return {integer, 4, true};
    case ValueType::uint32: return {integer, 4};
    case ValueType::int64: return {integer, 8, true};
    case ValueType::uint64: return {integer, 8};
    case ValueType::uint128: return {decimal, 16};
    case ValueType::decimal: return {decimal, 0, true};
    case ValueType::boolean: return {boolean, 1};
    case ValueType::float16: return {floating_point, 2};
    case ValueType::float32: return {floating_point, 4};
    case ValueType::float64: return {floating_point, 8};
    case ValueType::time32: return {time, 4, true};
    case ValueType::time64: return {time, 8, true};
    case ValueType::fixed_width: return {string};
    case ValueType::offsets32:
    case ValueType::offsets64: return {.category = string, .has_bounds = true};
    case ValueType::string_object:
    case ValueType::string_view: return {.category = string, .is_indirect = true};
    case ValueType::slice:
    case ValueType::arrow_view:
    case ValueType::pointer_view:
      return {.category = string, .has_bounds = true, .is_indirect = true};
    case ValueType::null: return {null};
  }
  std::unreachable();
}

// Returns the distance in bytes between the elements of `array.data`. It is 0 for booleans, which
// are bits, and for string objects, whose layout only the host knows.
[[gnu::always_inline]] inline std::size_t get_stride(const ValueArray& array) {
  using enum ValueType;
  switch (array.type) {
    case boolean:
    case string_object: return 0;
    case decimal:
    case fixed_width: return array.width;
    case offsets32: return sizeof(std::int32_t);
    case offsets64: return sizeof(std::int64_t);
    default:
      return get_traits(array.type).is_indirect ? sizeof(ByteSlice) : get_traits(array.type).size;
  }
}

}  // namespace bloomline::detail
