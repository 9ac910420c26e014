#include "keys/key.hpp"

#include <datetime.h>

#include <chrono>
#include <cmath>

#include "arguments.hpp"
#include "keys/incomplete_rows.hpp"

namespace bloomline::python {
namespace {

constexpr std::int64_t kSecondsPerDay = 86'400;
constexpr std::int64_t kMicrosecondsPerSecond = 1'000'000;

std::int64_t count_days(PyObject* date) {
  const std::chrono::year_month_day day(std::chrono::year(PyDateTime_GET_YEAR(date)),
                                        std::chrono::month(PyDateTime_GET_MONTH(date)),
                                        std::chrono::day(PyDateTime_GET_DAY(date)));
  return std::chrono::sys_days(day).time_since_epoch().count();
}

std::int64_t count_microseconds(std::int64_t hours, std::int64_t minutes, std::int64_t seconds,
                                std::int64_t microseconds) {
  return ((hours * 60 + minutes) * 60 + seconds) * kMicrosecondsPerSecond + microseconds;
}

std::int64_t count_duration_microseconds(nb::handle duration, const char* call) {
  PyObject* const delta = duration.ptr();
  const std::int64_t seconds =
      PyDateTime_DELTA_GET_DAYS(delta) * kSecondsPerDay + PyDateTime_DELTA_GET_SECONDS(delta);
  if (std::abs(seconds) >= INT64_MAX / kMicrosecondsPerSecond) {
    raise_error(PyExc_OverflowError, "{}: the key {!r} exceeds 2**63 microseconds", call, duration);
  }
  return seconds * kMicrosecondsPerSecond + PyDateTime_DELTA_GET_MICROSECONDS(delta);
}

// A datetime without a time zone counts as UTC, as in Arrow.
std::int64_t count_timestamp_microseconds(nb::handle timestamp, const char* call) {
  PyObject* const object = timestamp.ptr();
  const std::int64_t local_count =
      count_microseconds(24 * count_days(object) + PyDateTime_DATE_GET_HOUR(object),
                         PyDateTime_DATE_GET_MINUTE(object), PyDateTime_DATE_GET_SECOND(object),
                         PyDateTime_DATE_GET_MICROSECOND(object));
  if (PyDateTime_DATE_GET_TZINFO(object) == Py_None) return local_count;
  const nb::object offset = timestamp.attr("utcoffset")();
  return PyDelta_Check(offset.ptr()) ? local_count - count_duration_microseconds(offset, call)
                                     : local_count;
}

std::optional<KeyValue> decode_time(nb::handle key, const char* call) {
  PyObject* const object = key.ptr();
  if (PyDateTime_Check(object)) {
    return TimeValue{count_timestamp_microseconds(key, call), TimeUnit::microseconds};
  }
  if (PyDate_Check(object)) return TimeValue{count_days(object), TimeUnit::days};
  if (PyDelta_Check(object)) {
    return TimeValue{count_duration_microseconds(key, call), TimeUnit::microseconds};
  }
  if (!PyTime_Check(object)) return std::nullopt;
  return TimeValue{count_microseconds(
                       PyDateTime_TIME_GET_HOUR(object), PyDateTime_TIME_GET_MINUTE(object),
                       PyDateTime_TIME_GET_SECOND(object), PyDateTime_TIME_GET_MICROSECOND(object)),
                   TimeUnit::microseconds};
}

// Returns nothing for an integer of more than 64 bits.
std::optional<KeyValue> decode_integer(nb::handle key) {
  const nb::object integer = steal_or_throw(PyNumber_Index(key.ptr()));
  if (std::int64_t value = 0; nb::try_cast(integer, value)) return value;
  if (std::uint64_t value = 0; nb::try_cast(integer, value)) return value;
  return std::nullopt;
}

std::optional<KeyValue> decode_number_or_string(nb::handle key) {
  PyObject* const object = key.ptr();
  if (key.is_none()) return std::monostate();
  if (PyUnicode_Check(object)) {
    Py_ssize_t size = 0;
    const char* const text = PyUnicode_AsUTF8AndSize(object, &size);
    if (text == nullptr) throw nb::python_error();
    return std::string_view(text, static_cast<std::size_t>(size));
  }
  if (PyBytes_Check(object)) {
    const auto bytes = nb::borrow<nb::bytes>(key);
    return std::string_view(bytes.c_str(), bytes.size());
  }
  if (PyLong_Check(object)) return decode_integer(key);
  if (PyFloat_Check(object)) return PyFloat_AS_DOUBLE(object);
  // NumPy derives timedelta64 from its integer class.
  const Imports& imports = get_imports();
  if (nb::issubclass(key.type(), imports.numpy_integer) && !key.type().is(imports.timedelta64)) {
    return decode_integer(key);
  }
  return std::nullopt;
}

// A subclass may hold more than its fields show, as pandas.Timestamp holds nanoseconds.
bool is_exact_time_type(PyObject* key) {
  return PyDateTime_CheckExact(key) || PyDate_CheckExact(key) || PyDelta_CheckExact(key) ||
         PyTime_CheckExact(key);
}

// Decodes a result of convert_key, whose docstring lists the forms.
KeyValue decode_converted_key(nb::handle converted, const char* call) {
  if (const auto value = decode_number_or_string(converted)) return *value;
  if (const auto value = decode_time(converted, call)) return *value;
  const nb::object first = converted[0];
  const nb::object second = converted[1];
  if (!PyBytes_Check(first.ptr())) {
    return TimeValue{nb::cast<std::int64_t>(first), parse_time_unit(second)};
  }
  const auto unscaled = nb::borrow<nb::bytes>(first);
  return DecimalValue{{unscaled.data(), unscaled.size()}, nb::cast<std::int32_t>(second)};
}

struct ValueHasher {
  using Result = std::optional<std::uint64_t>;

  Result operator()(std::monostate) const { return std::nullopt; }
  Result operator()(std::string_view key) const {
    context.require_category(KeyCategory::text);
    return hash_text(key, context);
  }
  Result operator()(std::integral auto key) const { return accept_number(hash(key)); }
  Result operator()(double key) const {
    // Among strings, pandas represents a null as NaN.
    if (context.rules.kind == KeyKind::text && std::isnan(key)) return std::nullopt;
    return accept_number(hash(key));
  }
  Result operator()(const DecimalValue& key) const {
    return accept_number(hash_decimal(key.unscaled, key.scale));
  }
  Result operator()(const TimeValue& key) const {
    context.require_category(KeyCategory::time);
    return hash_time(key.count, key.unit);
  }

  [[nodiscard]] Result accept_number(std::uint64_t key_hash) const {
    context.require_category(KeyCategory::number);
    return key_hash;
  }

  const KeyContext& context;
};

std::optional<std::uint64_t> hash_single_value(nb::handle key, const KeyContext& context) {
  std::uint64_t key_hash = 0;
  if (try_hash_common_key(key.ptr(), context.rules, key_hash)) return key_hash;
  return std::visit(ValueHasher{context}, decode_key(key, context.call).value);
}

std::uint64_t hash_row(const nb::tuple& values, const KeyContext& context, std::size_t row) {
  const auto hash_value = [value_context = context.get_value_context()](nb::handle value) {
    return hash_single_value(value, value_context).value_or(kNullHash);
  };
  std::uint64_t row_hash = hash_value(values[0]);
  bool is_incomplete = IncompleteRows::is_missing(row_hash);
  for (std::size_t i = 1; i < values.size(); ++i) {
    const std::uint64_t value_hash = hash_value(values[i]);
    is_incomplete |= IncompleteRows::is_missing(value_hash);
    row_hash = hash_combine(row_hash, value_hash);
  }
  // The values are hashed again, so that complete rows allocate nothing.
  if (is_incomplete && context.incomplete_rows != nullptr) {
    std::vector<std::uint64_t> value_hashes;
    value_hashes.reserve(values.size());
    for (const nb::handle value : values) value_hashes.push_back(hash_value(value));
    context.incomplete_rows->add(row, value_hashes);
  }
  return row_hash;
}

}  // namespace

void initialize_datetime_api() {
  PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw nb::python_error();
}

DecodedKey decode_key(nb::handle key, const char* call) {
  if (const auto value =
          is_exact_time_type(key.ptr()) ? decode_time(key, call) : decode_number_or_string(key)) {
    return {*value, nb::borrow(key)};
  }
  const nb::object converted = get_imports().convert_key(key, call);
  return {decode_converted_key(converted, call), converted};
}

std::optional<std::uint64_t> hash_key(nb::handle key, const KeyContext& context, std::size_t row) {
  if (!PyTuple_Check(key.ptr())) return hash_single_value(key, context);
  const auto values = nb::borrow<nb::tuple>(key);
  if (values.empty()) {
    raise_error(PyExc_ValueError, "{}: a tuple key needs at least one value, got ()", context.call);
  }
  return values.size() == 1 ? hash_single_value(values[0], context)
                            : hash_row(values, context, row);
}

}  // namespace bloomline::python
