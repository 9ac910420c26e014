// The factories of Column that check their arguments.
#include "base/bits.hpp"
#include "base/errors.hpp"
#include "base/value_traits.hpp"
#include "bloomline/column.hpp"

namespace bloomline {
namespace {

using detail::Code;
using detail::ColumnData;
using detail::RowEncoding;
using detail::throw_error;
using detail::ValueType;

std::size_t count_whole_rows(const char* call, Bytes bytes, std::size_t width) {
  if (bytes.size() % width != 0) {
    throw_error(Code::invalid_argument,
                "{}: bytes.size() is {}, but must be a multiple of the width {}", call,
                bytes.size(), width);
  }
  return bytes.size() / width;
}

void require_bitmap_size(const char* call, Bytes bitmap, std::size_t bit_offset,
                         std::size_t row_count) {
  const std::uint64_t min_size =
      bit_offset / 8 + row_count / 8 + detail::ceil_div(bit_offset % 8 + row_count % 8, 8);
  if (bitmap.size() < min_size) {
    throw_error(Code::invalid_argument,
                "{}: bitmap.size() is {}, but {} rows at bit_offset {} require {} bytes", call,
                bitmap.size(), row_count, bit_offset, min_size);
  }
}

void require_plain(const char* call, const char* parameter, const ColumnData& column,
                   bool allows_selection) {
  if (column.encoding != RowEncoding::plain) {
    throw_error(Code::invalid_argument, "{}: {} is itself encoded: expected a flat column", call,
                parameter);
  }
  if (!allows_selection &&
      (column.selection != nullptr || column.selected_count != column.row_count)) {
    throw_error(Code::invalid_argument, "{}: {} has a selection: expected all its rows", call,
                parameter);
  }
}

// Turns the integers of `column` into the indices of `values`.
void apply_encoding(const char* call, const char* parameter, RowEncoding encoding,
                    ColumnData& column, const ColumnData& values) {
  require_plain(call, parameter, column, encoding == RowEncoding::dictionary);
  require_plain(call, "values", values, false);
  if (detail::get_traits(column.values.type).category != detail::ValueCategory::integer) {
    throw_error(Code::invalid_argument, "{}: {} must be a column of integers of up to 64 bits",
                call, parameter);
  }
  constexpr std::uint64_t kMaxValueCount = std::uint64_t{1} << 32;
  if (values.row_count > kMaxValueCount) {
    throw_error(Code::invalid_argument, "{}: values has {} rows, but must have at most {}", call,
                values.row_count, kMaxValueCount);
  }
  column.encoding = encoding;
  column.index_type = column.values.type;
  column.indices = column.values.data;
  column.row_validity = column.values.validity;
  column.values = values.values;
  column.nulls_pass = column.nulls_pass || values.nulls_pass;
  // No row can have a value, so nothing may be read.
  if (values.row_count == 0) column.values = {.type = ValueType::null, .width = 0};
}

}  // namespace

Column Column::fixed_width(Bytes bytes, std::size_t width) {
  if (width == 0) {
    throw_error(Code::invalid_argument, "Column::fixed_width: width is 0, but must be at least 1");
  }
  Column column(ValueType::fixed_width, bytes.data(),
                count_whole_rows("Column::fixed_width", bytes, width));
  column.data_.values.width = width;
  return column;
}

Column Column::from_booleans(Bytes bitmap, std::size_t row_count, std::size_t bit_offset) {
  if (row_count != 0) require_bitmap_size("Column::from_booleans", bitmap, bit_offset, row_count);
  Column column(ValueType::boolean, bitmap.data(), row_count);
  column.data_.values.bit_offset = bit_offset;
  return column;
}

Column Column::from_decimals(Bytes bytes, std::size_t width, std::int32_t scale) {
  if (width < 2 || width > 32 || !std::has_single_bit(width)) {
    throw_error(Code::invalid_argument,
                "Column::from_decimals: width is {}: expected 2, 4, 8, 16 or 32", width);
  }
  Column column(ValueType::decimal, bytes.data(),
                count_whole_rows("Column::from_decimals", bytes, width));
  column.data_.values.width = width;
  column.data_.values.scale = scale;
  return column;
}

Column Column::from_dictionary(const Column& indices, const Column& values) {
  Column column = indices;
  apply_encoding("Column::from_dictionary", "indices", RowEncoding::dictionary, column.data_,
                 values.data_);
  return column;
}

Column Column::from_run_ends(const Column& run_ends, const Column& values, std::size_t row_count,
                             std::size_t first_row) {
  constexpr const char* kCall = "Column::from_run_ends";
  Column column = run_ends;
  apply_encoding(kCall, "run_ends", RowEncoding::run_end, column.data_, values.data_);
  if (run_ends.size() != values.size()) {
    throw_error(Code::invalid_argument, "{}: run_ends has {} rows, but values has {}", kCall,
                run_ends.size(), values.size());
  }
  if (column.data_.row_validity.bits != nullptr) {
    throw_error(Code::invalid_argument, "{}: run_ends has a validity bitmap: expected none", kCall);
  }
  if (row_count > INT64_MAX || first_row > INT64_MAX - row_count) {
    throw_error(Code::invalid_argument, "{}: first_row {} plus row_count {} must be below 2^63",
                kCall, first_row, row_count);
  }
  column.data_.row_count = column.data_.selected_count = row_count;
  column.data_.first_row = first_row;
  return column;
}

Column Column::with_validity(Bytes bitmap, std::size_t bit_offset,
                             std::optional<Nulls> nulls) const {
  detail::Validity validity;
  if (!bitmap.empty()) {
    require_bitmap_size("Column::with_validity", bitmap, bit_offset, data_.row_count);
    validity = {reinterpret_cast<const std::uint8_t*>(bitmap.data()), bit_offset};
  }
  Column column = nulls ? with_nulls(*nulls) : *this;
  (data_.encoding == RowEncoding::plain ? column.data_.values.validity
                                        : column.data_.row_validity) = validity;
  return column;
}

}  // namespace bloomline
