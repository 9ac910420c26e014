// The combinations of types are those of LogicalTypes.md in the Parquet specification.
#include "parquet/stored_form.hpp"

#include "base/bits.hpp"
#include "base/errors.hpp"
#include "bloomline/detail/parquet_calls.hpp"
#include "hash/decimal.hpp"

namespace bloomline::detail::parquet {
namespace {

using Physical = ParquetPhysicalType;
using Logical = ParquetLogicalType;

constexpr std::size_t kInt96Bytes = 12;

bool has_unit(const ParquetColumnType& type) {
  return (type.logical_type == Logical::time || type.logical_type == Logical::timestamp) &&
         type.physical_type != Physical::int96;
}

// Resets the fields that the type does not use, which readers fill differently.
ParquetColumnType normalize_type(ParquetColumnType type) {
  if (type.physical_type != Physical::fixed_len_byte_array) type.type_length = 0;
  if (type.logical_type != Logical::decimal) type.scale = 0;
  if (!has_unit(type)) type.unit = {};
  return type;
}

// Returns the rule that `type` violates, or null.
const char* find_violated_rule(const ParquetColumnType& type) {
  const auto require = [](bool condition, const char* rule) { return condition ? nullptr : rule; };
  const Physical physical = type.physical_type;
  const bool is_integer = physical == Physical::int32 || physical == Physical::int64;
  const bool is_fixed = physical == Physical::fixed_len_byte_array;
  const bool has_parquet_unit =
      type.unit >= TimeUnit::milliseconds && type.unit <= TimeUnit::nanoseconds;
  if (is_fixed && type.type_length <= 0) return "type_length must be positive";
  if (has_unit(type) && type.unit == ParquetColumnType{}.unit) {
    return "unit is not set: expected milliseconds, microseconds or nanoseconds";
  }
  switch (type.logical_type) {
    case Logical::none:
    case Logical::other:
    case Logical::unspecified: return nullptr;
    case Logical::unsigned_integer: return require(is_integer, "expected INT32 or INT64");
    case Logical::decimal:
      if (type.scale < 0) return "scale must not be negative";
      return require(is_integer || is_fixed || physical == Physical::byte_array,
                     "expected INT32, INT64, BYTE_ARRAY or FIXED_LEN_BYTE_ARRAY");
    case Logical::date: return require(physical == Physical::int32, "expected INT32");
    case Logical::time:
      return require(has_parquet_unit && is_integer &&
                         (physical == Physical::int32) == (type.unit == TimeUnit::milliseconds),
                     "expected INT32 in milliseconds, or INT64 in microseconds or nanoseconds");
    case Logical::timestamp:
      return require(
          physical == Physical::int96 || (physical == Physical::int64 && has_parquet_unit),
          "expected INT64 in milliseconds, microseconds or nanoseconds, or INT96");
    case Logical::float16:
      return require(is_fixed && type.type_length == 2, "expected FIXED_LEN_BYTE_ARRAY(2)");
  }
  std::unreachable();
}

StoredForm get_integer_form(const ParquetColumnType& type, StoredForm::Encoding encoding,
                            std::size_t size) {
  const Logical logical = type.logical_type;
  const std::uint64_t unsigned_max = make_low_mask(8 * std::min<std::size_t>(size, 8));
  const std::uint64_t signed_max = unsigned_max / 2;
  // A physical value may be read as signed or as unsigned.
  const bool allows_unsigned =
      logical == Logical::unsigned_integer || logical == Logical::unspecified;
  return {.encoding = encoding,
          .size = size,
          .scale = logical == Logical::decimal ? type.scale : 0,
          .nanoseconds_per_unit = logical == Logical::date
                                      ? get_nanoseconds_per_unit(TimeUnit::days)
                                  : has_unit(type) ? get_nanoseconds_per_unit(type.unit)
                                                   : 1,
          .min = logical == Logical::unsigned_integer ? 0 : static_cast<std::int64_t>(~signed_max),
          .max = allows_unsigned ? unsigned_max : signed_max};
}

KeyCategory get_category(const ParquetColumnType& type, const StoredForm& form) {
  if (form.encoding == StoredForm::Encoding::bytes) return KeyCategory::bytes;
  return has_unit(type) || type.logical_type == Logical::date ? KeyCategory::time
                                                              : KeyCategory::number;
}

std::string_view get_category_name(KeyCategory category) {
  constexpr std::array<std::string_view, 3> kNames = {"numbers", "dates or times",
                                                      "strings or bytes"};
  return kNames[std::to_underlying(category)];
}

}  // namespace

void validate_type(const char* call, const ParquetColumnType& type) {
  if (type.physical_type > Physical::fixed_len_byte_array ||
      type.logical_type > Logical::unspecified ||
      (has_unit(type) && type.unit > TimeUnit::nanoseconds)) {
    throw_error(Code::invalid_argument,
                "{}: the column type has physical_type {}, logical_type {} and unit {}: expected "
                "an enumerator in each",
                call, std::to_underlying(type.physical_type), std::to_underlying(type.logical_type),
                std::to_underlying(type.unit));
  }
  if (const char* const rule = find_violated_rule(type)) {
    throw_error(Code::invalid_argument, "{}: invalid Parquet column type {}: {}", call,
                format_type(type), rule);
  }
}

StoredForm get_stored_form(const ParquetColumnType& type) {
  using enum StoredForm::Encoding;
  const Logical logical = type.logical_type;
  if (logical == Logical::other) return {};
  switch (type.physical_type) {
    case Physical::boolean: return {};
    case Physical::int32: return get_integer_form(type, integer, 4);
    case Physical::int64: return get_integer_form(type, integer, 8);
    case Physical::int96: return {bytes, kInt96Bytes};
    case Physical::float32: return {floating_point, 4};
    case Physical::float64: return {floating_point, 8};
    // A writer may pad a decimal to any length.
    case Physical::byte_array: return {logical == Logical::decimal ? unknown : bytes};
    case Physical::fixed_len_byte_array: break;
  }
  const auto size = static_cast<std::size_t>(type.type_length);
  if (logical == Logical::decimal) {
    return get_integer_form(type, size <= Decimal::kMaxBytes ? big_endian_integer : unknown, size);
  }
  return {logical == Logical::float16 ? floating_point : bytes, size};
}

StoredForm get_stored_form(const char* call, const ParquetColumnType& type, KeyCategory category) {
  // Writers of INT96 differ in calendar and time zone.
  if (type.logical_type == Logical::other ||
      (type.physical_type == Physical::int96 && category == KeyCategory::time)) {
    return {};
  }
  const StoredForm form = get_stored_form(type);
  if (category != get_category(type, form)) {
    throw_error(Code::invalid_argument, "{}: the keys are {}, but a Parquet column of {} takes {}",
                call, get_category_name(category), format_type(type),
                get_category_name(get_category(type, form)));
  }
  return form;
}

std::string_view get_unit_name(TimeUnit unit) {
  constexpr std::array<std::string_view, 5> kNames = {"days", "seconds", "milliseconds",
                                                      "microseconds", "nanoseconds"};
  return kNames[std::to_underlying(unit)];
}

std::string format_type(const ParquetColumnType& type) {
  constexpr std::array kPhysicalNames = {"BOOLEAN", "INT32",  "INT64",      "INT96",
                                         "FLOAT",   "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"};
  constexpr std::array kLogicalNames = {"",
                                        " unsigned",
                                        " DECIMAL",
                                        " DATE",
                                        " TIME",
                                        " TIMESTAMP",
                                        " FLOAT16",
                                        " with another annotation",
                                        " physical values"};
  std::string name = kPhysicalNames[std::to_underlying(type.physical_type)];
  if (type.physical_type == Physical::fixed_len_byte_array) {
    name += std::format("({})", type.type_length);
  }
  name += kLogicalNames[std::to_underlying(type.logical_type)];
  if (type.logical_type == Logical::decimal) name += std::format("(scale {})", type.scale);
  if (has_unit(type)) name += std::format("({})", get_unit_name(type.unit));
  return name;
}

bool is_same_type(const ParquetColumnType& left, const ParquetColumnType& right) noexcept {
  return left == right || normalize_type(left) == normalize_type(right);
}

void require_same_type(const char* call, const ParquetColumnType& left,
                       const ParquetColumnType& right) {
  if (!is_same_type(left, right)) {
    throw_error(Code::incompatible,
                "{}: the filter is for a Parquet column of {}, but the argument is for {}", call,
                format_type(left), format_type(right));
  }
}

}  // namespace bloomline::detail::parquet
