#include "keys/column_values.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "base/value_traits.hpp"
#include "bloomline/builder.hpp"
#include "bloomline/error.hpp"
#include "kernels/pipeline/tuning.hpp"

namespace bloomline::python {
namespace {

std::int64_t count_units_per_day(TimeUnit unit) {
  // The hash of a time is its number of nanoseconds.
  return static_cast<std::int64_t>(hash_time(1, TimeUnit::days) / hash_time(1, unit));
}

// The loop is branch-free, so that it vectorizes.
template <class Float>
bool may_have_nan_value(const Column& column) {
  const ValueReader reader(column);
  const std::size_t value_count = column.data().values.value_count;
  // Each slice of an encoded column has all its values, and a scan of those would be quadratic.
  if (value_count > column.size()) return true;
  Float result = 0;
  for (std::size_t i = 0; i < value_count; ++i) {
    result = std::isnan(reader.load<Float>(i)) ? 1 : result;
  }
  return result != 0;
}

}  // namespace

KeyCategory get_category(const Column& column) {
  switch (detail::get_traits(column.data().values.type).category) {
    case detail::ValueCategory::null: return KeyCategory::null;
    case detail::ValueCategory::time: return KeyCategory::time;
    case detail::ValueCategory::string: return KeyCategory::text;
    default: return KeyCategory::number;
  }
}

bool may_have_nan(const Column& column) {
  using enum detail::ValueType;
  const detail::ValueType type = column.data().values.type;
  return type == float16 || (type == float32 && may_have_nan_value<float>(column)) ||
         (type == float64 && may_have_nan_value<double>(column));
}

bool may_have_missing_values(const Column& column) {
  const detail::ValueArray& values = column.data().values;
  return values.validity.bits != nullptr || column.data().row_validity.bits != nullptr ||
         values.type == detail::ValueType::null || may_have_nan(column);
}

bool may_be_invalid(const Column& column) {
  return column.data().encoding != detail::RowEncoding::plain ||
         detail::get_traits(column.data().values.type).has_bounds;
}

Column slice_column(const Column& column, std::size_t first_row, std::size_t row_count) {
  detail::ColumnData data = column.data();
  data.row_count = data.selected_count = row_count;
  const auto skip_rows = [first_row](const void*& array, std::size_t stride) {
    array = static_cast<const std::byte*>(array) + first_row * stride;
  };
  data.row_validity.bit_offset += first_row;
  if (data.encoding == detail::RowEncoding::run_end) {
    data.first_row += first_row;
  } else if (data.encoding == detail::RowEncoding::dictionary) {
    skip_rows(data.indices, detail::get_traits(data.index_type).size);
  } else {
    data.values.value_count = row_count;
    data.values.validity.bit_offset += first_row;
    if (data.values.type == detail::ValueType::boolean) data.values.bit_offset += first_row;
    skip_rows(data.values.data, detail::get_stride(data.values));
  }
  return Column(data);
}

std::size_t get_min_slice_size(const Column& column) {
  const std::size_t value_count = column.data().values.value_count;
  const bool is_dictionary = column.data().encoding == detail::RowEncoding::dictionary;
  if (!is_dictionary || value_count > detail::kMaxDictionaryTableSize) return 0;
  return std::min(128 * value_count, 32 * detail::kMaxDictionaryTableSize);
}

Column get_values(const Column& column) {
  detail::ColumnData data;
  data.values = column.data().values;
  data.row_count = data.selected_count = data.values.value_count;
  return Column(data);
}

Column replace_values(const Column& column, const Column& values) {
  detail::ColumnData data = column.data();
  data.values = values.data().values;
  return Column(data);
}

std::vector<std::uint8_t> compute_validity(const Column& column, const char* call) {
  // It validates a batch, and passes every row that is not null.
  static const RuntimeFilter kPassAllFilter = [] {
    FilterBuilder builder(0.5);
    builder.give_up();
    return builder.build_runtime_filter();
  }();
  std::vector<std::uint8_t> validity((column.size() + 7) / 8);
  try {
    if (kPassAllFilter.check_batch(column.with_nulls(Nulls::miss), validity) == column.size()) {
      return {};
    }
  } catch (const Error& error) {
    std::string message = error.what();
    throw Error(error.code(), message.replace(0, message.find(':'), call));
  }
  return validity;
}

CountType read_counts(const Column& column, std::span<std::uint64_t> counts) {
  using enum detail::ValueType;
  detail::ColumnData integers = column.data();
  detail::ValueType& value_type = integers.values.type;
  CountType count_type;
  if (value_type == time32 || value_type == time64) {
    count_type = {CountType::Kind::time, integers.values.unit};
    value_type = value_type == time32 ? int32 : int64;
  } else if (value_type == uint64) {
    count_type = {CountType::Kind::unsigned_integer};
  } else if (value_type == boolean ||
             detail::get_traits(value_type).category == detail::ValueCategory::integer) {
    count_type = {CountType::Kind::signed_integer};
  }
  // An integer is its own hash.
  hash_batch({Column(integers)}, counts);
  return count_type;
}

bool has_time_before(const Column& column, std::int64_t days) {
  const detail::ValueArray& values = column.data().values;
  const std::int64_t limit = days * count_units_per_day(values.unit);
  const ValueReader reader(column);
  for (std::size_t i = 0; i < values.value_count; ++i) {
    const std::int64_t count = values.type == detail::ValueType::time32
                                   ? reader.load<std::int32_t>(i)
                                   : reader.load<std::int64_t>(i);
    if (count < limit && !reader.is_null(i)) return true;
  }
  return false;
}

std::optional<std::string_view> ValueReader::find_adjacent_strings(
    std::size_t first, std::span<std::uint32_t> offsets) const noexcept {
  const auto rebase = [&](ByteSlice bytes, auto get_offset) -> std::optional<std::string_view> {
    const auto start = static_cast<std::size_t>(get_offset(first));
    const auto end = static_cast<std::size_t>(get_offset(first + offsets.size() - 1));
    if (start > end || end > bytes.size || end - start > INT32_MAX) return std::nullopt;
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      offsets[i] =
          static_cast<std::uint32_t>(static_cast<std::size_t>(get_offset(first + i)) - start);
    }
    return std::string_view(static_cast<const char*>(bytes.data) + start, end - start);
  };
  using enum detail::ValueType;
  switch (values_.type) {
    case offsets32:
      return rebase(values_.string_bytes, [*this](std::size_t i) { return load<std::int32_t>(i); });
    case offsets64:
      return rebase(values_.string_bytes, [*this](std::size_t i) { return load<std::int64_t>(i); });
    case fixed_width:
      return rebase({values_.data, values_.value_count * values_.width},
                    [width = values_.width](std::size_t i) { return i * width; });
    default: return std::nullopt;
  }
}

}  // namespace bloomline::python
