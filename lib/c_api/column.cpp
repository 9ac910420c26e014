#include "column.hpp"

#include <array>
#include <limits>

#include "options.hpp"
#include "status.hpp"

namespace bloomline::c_api {
namespace {

static_assert(BLOOMLINE_NULL_HASH == kNullHash);
static_assert(sizeof(bloomline_slice) == sizeof(ByteSlice) &&
              offsetof(bloomline_slice, size) == offsetof(ByteSlice, size));

using StringView = std::array<std::byte, 16>;

// No array is this long. The limit keeps the lengths that are derived here from wrapping.
constexpr std::size_t kMaxLength = std::numeric_limits<std::size_t>::max() / 64;

[[noreturn]] void throw_excessive_length(const char* name, std::size_t length,
                                         std::size_t max_length) {
  throw_error(Code::invalid_argument, "{} is {}, but must be at most {}", name, length, max_length);
}

std::size_t require_length(std::size_t length, const char* name) {
  if (length > kMaxLength) throw_excessive_length(name, length, kMaxLength);
  return length;
}

template <class T>
std::span<const T> get_values(const bloomline_column& keys) {
  return require_span(static_cast<const T*>(keys.values), keys.rows, "column.values");
}

Bytes get_fixed_width_bytes(const bloomline_column& keys) {
  std::size_t byte_count = 0;
  if (__builtin_mul_overflow(keys.rows, keys.width, &byte_count)) {
    throw_excessive_length("column.width", keys.width, kMaxLength / keys.rows);
  }
  return require_bytes(keys.values, byte_count, "column.values");
}

template <class Offset>
Column to_string_column(const bloomline_column& keys) {
  const std::size_t offset_count = keys.rows == 0 ? 0 : keys.rows + 1;
  return Column::strings(std::span(get_values<Offset>(keys).data(), offset_count),
                         require_bytes(keys.bytes, keys.byte_count, "column.bytes"));
}

Column to_boolean_column(const bloomline_column& keys) {
  const std::size_t bit_count = require_length(keys.first_row, "column.first_row") + keys.rows;
  return Column::from_booleans({get_values<std::byte>(keys).data(), (bit_count + 7) / 8}, keys.rows,
                               keys.first_row);
}

Column to_arrow_view_column(const bloomline_column& keys) {
  return Column::from_arrow_views(
      get_values<StringView>(keys),
      require_span(keys.buffers, keys.buffer_count, "column.buffers").data(),
      require_span(keys.buffer_sizes, keys.buffer_count, "column.buffer_sizes"));
}

// Returns the rows of a column that has been converted, before any selection.
std::size_t get_row_count(const bloomline_column& keys) {
  const bloomline_column& rows = keys.type == BLOOMLINE_DICTIONARY ? *keys.indices : keys;
  return rows.type == BLOOMLINE_ARROW ? static_cast<std::size_t>(rows.arrow_array->length)
                                      : rows.rows;
}

// NOLINTBEGIN(misc-no-recursion): a child is never encoded, so the depth is at most 2.
Column to_child_column(const bloomline_column* child, const char* name) {
  const std::int32_t type = require_non_null(child, name).type;
  if (type == BLOOMLINE_DICTIONARY || type == BLOOMLINE_RUN_END) {
    throw_error(Code::invalid_argument, "{} has type {}, but must not be encoded itself", name,
                type);
  }
  return to_column(child);
}

Column to_unmasked_column(const bloomline_column& keys) {
  require_length(keys.rows, "column.rows");
  switch (keys.type) {
    case BLOOMLINE_INT64: return get_values<std::int64_t>(keys);
    case BLOOMLINE_UINT64: return get_values<std::uint64_t>(keys);
    case BLOOMLINE_INT32: return get_values<std::int32_t>(keys);
    case BLOOMLINE_UINT32: return get_values<std::uint32_t>(keys);
    case BLOOMLINE_INT16: return get_values<std::int16_t>(keys);
    case BLOOMLINE_UINT16: return get_values<std::uint16_t>(keys);
    case BLOOMLINE_INT8: return get_values<std::int8_t>(keys);
    case BLOOMLINE_UINT8: return get_values<std::uint8_t>(keys);
    case BLOOMLINE_FLOAT: return get_values<float>(keys);
    case BLOOMLINE_DOUBLE: return get_values<double>(keys);
    case BLOOMLINE_SLICES: return Column::from_slices(get_values<ByteSlice>(keys));
    case BLOOMLINE_OFFSETS32: return to_string_column<std::int32_t>(keys);
    case BLOOMLINE_OFFSETS64: return to_string_column<std::int64_t>(keys);
    case BLOOMLINE_FIXED_WIDTH: return Column::fixed_width(get_fixed_width_bytes(keys), keys.width);
    case BLOOMLINE_INT128: return get_values<detail::Int128>(keys);
    case BLOOMLINE_UINT128: return get_values<detail::UInt128>(keys);
    case BLOOMLINE_BOOLEANS: return to_boolean_column(keys);
    case BLOOMLINE_HALF_FLOAT: return Column::from_half_floats(get_values<std::uint16_t>(keys));
    case BLOOMLINE_DECIMAL:
      return Column::from_decimals(get_fixed_width_bytes(keys), keys.width, keys.scale);
    case BLOOMLINE_TIME32:
      return Column::from_times(get_values<std::int32_t>(keys),
                                to_time_unit(keys.unit, "column.unit"));
    case BLOOMLINE_TIME64:
      return Column::from_times(get_values<std::int64_t>(keys),
                                to_time_unit(keys.unit, "column.unit"));
    case BLOOMLINE_ARROW_VIEWS: return to_arrow_view_column(keys);
    case BLOOMLINE_POINTER_VIEWS: return Column::from_pointer_views(get_values<StringView>(keys));
    case BLOOMLINE_ARROW:
      return Column::from_arrow(require_non_null(keys.arrow_schema, "column.arrow_schema"),
                                require_non_null(keys.arrow_array, "column.arrow_array"));
    case BLOOMLINE_DICTIONARY:
      return Column::from_dictionary(to_child_column(keys.indices, "column.indices"),
                                     to_child_column(keys.encoded_values, "column.encoded_values"));
    case BLOOMLINE_RUN_END:
      return Column::from_run_ends(to_child_column(keys.indices, "column.indices"),
                                   to_child_column(keys.encoded_values, "column.encoded_values"),
                                   keys.rows, keys.first_row);
    default: throw_out_of_range("column.type", keys.type, BLOOMLINE_INT64, BLOOMLINE_RUN_END);
  }
}

}  // namespace

Column to_column(const bloomline_column* keys) {
  Column column = to_unmasked_column(require_non_null(keys, "column"));
  if (keys->validity != nullptr) {
    const std::size_t bit_count =
        require_length(keys->validity_offset, "column.validity_offset") + get_row_count(*keys);
    column = column.with_validity({keys->validity, (bit_count + 7) / 8}, keys->validity_offset);
  }
  if (keys->nulls_pass) column = column.with_nulls(Nulls::pass);
  if (keys->has_selection || keys->selection != nullptr || keys->selection_count != 0) {
    column = column.with_selection(
        require_span(keys->selection, keys->selection_count, "column.selection"));
  }
  return column;
}
// NOLINTEND(misc-no-recursion)

ColumnList::ColumnList(const bloomline_column* columns, std::size_t column_count) {
  require_span(columns, column_count, "columns");
  columns_.reserve(column_count);
  for (std::size_t i = 0; i < column_count; ++i) columns_.push_back(to_column(columns + i));
}

extern "C" {

BLOOMLINE_API uint64_t bloomline_hash_double(double key) { return hash(key); }

BLOOMLINE_API uint64_t bloomline_hash_float(float key) { return hash(key); }

BLOOMLINE_API uint64_t bloomline_hash_bytes(const void* data, size_t size) {
  std::uint64_t result = kNullHash;
  translate_exceptions(__func__, [&] { result = hash(require_bytes(data, size, "data")); });
  return result;
}

BLOOMLINE_API bloomline_status bloomline_hash_decimal(const void* unscaled, size_t size,
                                                      int32_t scale, uint64_t* out) {
  return store_result(__func__, out, "out", [&] {
    return hash_decimal(require_bytes(unscaled, size, "unscaled"), scale);
  });
}

BLOOMLINE_API bloomline_status bloomline_hash_time(int64_t count, int32_t unit, uint64_t* out) {
  return store_result(__func__, out, "out",
                      [&] { return hash_time(count, to_time_unit(unit, "unit")); });
}

BLOOMLINE_API uint64_t bloomline_hash_combine(uint64_t accumulated_hash, uint64_t column_hash) {
  return hash_combine(accumulated_hash, column_hash);
}

BLOOMLINE_API bloomline_status bloomline_hash_batch(const bloomline_column* columns,
                                                    size_t column_count, uint64_t* hashes,
                                                    size_t hash_capacity) {
  return translate_exceptions(__func__, [&] {
    require_span(columns, column_count, "columns");
    hash_batch(
        column_count, [&](std::size_t index) { return to_column(columns + index); },
        require_span(hashes, hash_capacity, "hashes"));
  });
}

}  // extern "C"
}  // namespace bloomline::c_api
