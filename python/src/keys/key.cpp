#include "keys/key.hpp"

#include <datetime.h>

#include <chrono>
#include <cmath>

#include "arguments.hpp"
#include "keys/incomplete_rows.hpp"

namespace bloomline::python {
namespace {

namespace chrono = std::chrono;

chrono::days get_days(PyObject* date) {
  const auto day = chrono::year(PyDateTime_GET_YEAR(date)) / PyDateTime_GET_MONTH(date) /
                   PyDateTime_GET_DAY(date);
  return chrono::sys_days(day).time_since_epoch();
}

chrono::microseconds get_duration(nb::handle duration, const char* call) {
  PyObject* const delta = duration.ptr();
  const chrono::seconds seconds = chrono::days(PyDateTime_DELTA_GET_DAYS(delta)) +
                                  chrono::seconds(PyDateTime_DELTA_GET_SECONDS(delta));
  if (chrono::abs(seconds) >= chrono::floor<chrono::seconds>(chrono::microseconds::max())) {
    raise_error(PyExc_OverflowError, "{}: the key {!r} exceeds 2**63 microseconds", call, duration);
  }
  return seconds + chrono::microseconds(PyDateTime_DELTA_GET_MICROSECONDS(delta));
}

chrono::microseconds make_time_of_day(int hour, int minute, int second, int microsecond) {
  return chrono::seconds((hour * 60 + minute) * 60 + second) + chrono::microseconds(microsecond);
}

// `key` is a datetime, date, timedelta or time. A naive datetime counts as UTC, as in Arrow.
TimeValue decode_time(nb::handle key, const char* call) {
  PyObject* const object = key.ptr();
  chrono::microseconds time;
  if (PyDateTime_Check(object)) {
    time = get_days(object) + make_time_of_day(PyDateTime_DATE_GET_HOUR(object),
                                               PyDateTime_DATE_GET_MINUTE(object),
                                               PyDateTime_DATE_GET_SECOND(object),
                                               PyDateTime_DATE_GET_MICROSECOND(object));
    if (PyDateTime_DATE_GET_TZINFO(object) != Py_None) {
      const nb::object offset = key.attr("utcoffset")();
      if (PyDelta_Check(offset.ptr())) time -= get_duration(offset, call);
    }
  } else if (PyDate_Check(object)) {
    return {get_days(object).count(), TimeUnit::days};
  } else if (PyDelta_Check(object)) {
    time = get_duration(key, call);
  } else {
    time = make_time_of_day(PyDateTime_TIME_GET_HOUR(object), PyDateTime_TIME_GET_MINUTE(object),
                            PyDateTime_TIME_GET_SECOND(object),
                            PyDateTime_TIME_GET_MICROSECOND(object));
  }
  return {time.count(), TimeUnit::microseconds};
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

// Decodes a result of convert_key.
KeyValue decode_converted_key(nb::handle converted, const char* call) {
  if (converted.type().is(get_imports().time_count_type)) {
    return TimeValue{nb::cast<std::int64_t>(converted[0]), parse_time_unit(converted[1])};
  }
  if (converted.type().is(get_imports().scaled_integer_type)) {
    const auto unscaled = nb::cast<nb::bytes>(converted[0]);
    return DecimalValue{{unscaled.data(), unscaled.size()}, nb::cast<std::int32_t>(converted[1])};
  }
  if (const auto value = decode_number_or_string(converted)) return *value;
  return decode_time(converted, call);
}

struct ValueHasher {
  using Result = std::optional<KeyHash>;

  Result operator()(std::monostate) const { return std::nullopt; }
  Result operator()(std::string_view key) const {
    context.require_category(KeyCategory::text);
    return hash_text(key, context).transform([](std::uint64_t value) { return KeyHash{value}; });
  }
  Result operator()(std::int64_t key) const {
    return accept_number({hash(key), KeyDomain::signed_integers});
  }
  Result operator()(std::uint64_t key) const { return accept_number({hash(key)}); }
  Result operator()(double key) const {
    // Among strings, pandas represents a null as NaN.
    if (context.rules.kind == KeyKind::text && std::isnan(key)) return std::nullopt;
    return accept_number({hash(key)});
  }
  Result operator()(const DecimalValue& key) const {
    return accept_number({hash_decimal(key.unscaled, key.scale)});
  }
  Result operator()(const TimeValue& key) const {
    context.require_category(KeyCategory::time);
    return KeyHash{hash_time(key.count, key.unit)};
  }

  [[nodiscard]] Result accept_number(KeyHash key_hash) const {
    context.require_category(KeyCategory::number);
    return key_hash;
  }

  const KeyContext& context;
};

[[gnu::always_inline]] inline std::optional<KeyHash> hash_single_value(nb::handle key,
                                                                       const KeyContext& context) {
  std::uint64_t key_hash = 0;
  if (try_hash_common_key(key.ptr(), context.rules, key_hash)) {
    return KeyHash{key_hash,
                   PyLong_CheckExact(key.ptr()) ? KeyDomain::signed_integers : KeyDomain::other};
  }
  return std::visit(ValueHasher{context}, decode_key(key, context.call).value);
}

std::optional<KeyHash> hash_row(const nb::tuple& values, const KeyContext& context,
                                std::size_t row) {
  bool has_null = false;
  const auto hash_value = [&, value_context = context.get_value_context()](nb::handle value) {
    const std::optional value_hash = hash_single_value(value, value_context);
    has_null |= !value_hash;
    return value_hash ? value_hash->value : kNullHash;
  };
  std::uint64_t row_hash = hash_value(values[0]);
  bool is_incomplete = IncompleteRows::is_missing(row_hash);
  for (std::size_t i = 1; i < values.size(); ++i) {
    const std::uint64_t value_hash = hash_value(values[i]);
    is_incomplete |= IncompleteRows::is_missing(value_hash);
    row_hash = hash_combine(row_hash, value_hash);
  }
  if (has_null && context.has_sql_rows) return std::nullopt;
  // The values are hashed again, so that complete rows allocate nothing.
  if (is_incomplete && context.incomplete_rows != nullptr) {
    std::vector<std::uint64_t> value_hashes;
    value_hashes.reserve(values.size());
    for (const nb::handle value : values) value_hashes.push_back(hash_value(value));
    context.incomplete_rows->add(row, value_hashes);
  }
  return KeyHash{row_hash, KeyDomain::rows};
}

}  // namespace

void initialize_datetime_api() {
  PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw nb::python_error();
}

DecodedKey decode_key(nb::handle key, const char* call) {
  if (is_exact_time_type(key.ptr())) return {decode_time(key, call), {}};
  if (const auto value = decode_number_or_string(key)) return {*value, nb::borrow(key)};
  const nb::object converted = get_imports().convert_key(key, call);
  return {decode_converted_key(converted, call), converted};
}

std::optional<KeyHash> hash_key(nb::handle key, const KeyContext& context, std::size_t row) {
  if (!PyTuple_Check(key.ptr())) return hash_single_value(key, context);
  const auto values = nb::borrow<nb::tuple>(key);
  if (values.empty()) {
    raise_error(PyExc_ValueError, "{}: a tuple key needs at least one value, got ()", context.call);
  }
  return values.size() == 1 ? hash_single_value(values[0], context)
                            : hash_row(values, context, row);
}

}  // namespace bloomline::python
