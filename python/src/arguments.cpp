#include "arguments.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace bloomline::python {
namespace {

constexpr Named<Layout> kLayoutNames[] = {{"cache_line", Layout::cache_line},
                                          {"register_blocked", Layout::register_blocked}};
constexpr Named<KeyKind> kKeyKindNames[] = {
    {"unspecified", KeyKind::unspecified}, {"text", KeyKind::text}, {"numbers", KeyKind::numbers}};
constexpr Named<Nulls> kNullsNames[] = {{"miss", Nulls::miss}, {"pass", Nulls::pass}};
constexpr Named<TimeUnit> kTimeUnitNames[] = {{"D", TimeUnit::days},
                                              {"s", TimeUnit::seconds},
                                              {"ms", TimeUnit::milliseconds},
                                              {"us", TimeUnit::microseconds},
                                              {"ns", TimeUnit::nanoseconds}};

int parse_probe_count(nb::handle value, const char* call) {
  if (value.is_none()) return 0;
  const std::uint64_t k = parse_uint64(value, call, "k");
  if (!std::in_range<int>(k)) raise_error(PyExc_ValueError, "{}: unsupported k {}", call, k);
  return static_cast<int>(k);
}

}  // namespace

bool is_text(nb::handle value, const char* text) {
  return PyUnicode_Check(value.ptr()) && PyUnicode_CompareWithASCIIString(value.ptr(), text) == 0;
}

KeyNormalization parse_key_normalization(nb::handle value, const char* call) {
  if (value.is_none()) return {};
  if (!nb::isinstance(value, import_from("bloomline._types", "KeyNormalization"))) {
    raise_error(PyExc_TypeError, "{}: key_normalization must be a KeyNormalization, got {!r}", call,
                value);
  }
  return {.ignore_case = static_cast<bool>(nb::bool_(nb::object(value.attr("ignore_case")))),
          .trim = static_cast<bool>(nb::bool_(nb::object(value.attr("trim"))))};
}

std::uint64_t parse_uint64(nb::handle value, const char* call, const char* parameter) {
  const bool is_whole_float =
      PyFloat_Check(value.ptr()) && std::fmod(PyFloat_AS_DOUBLE(value.ptr()), 1) == 0;
  if (!is_whole_float && !PyIndex_Check(value.ptr())) {
    raise_error(PyExc_TypeError, "{}: {} must be a whole number, got {!r}", call, parameter, value);
  }
  std::uint64_t result = 0;
  if (!nb::try_cast(steal_or_throw(PyNumber_Long(value.ptr())), result)) {
    raise_error(PyExc_ValueError, "{}: {} must be in [0, 2**64), got {}", call, parameter, value);
  }
  return result;
}

std::uint64_t parse_max_bytes(nb::handle value, const char* call) {
  return value.is_none() ? kNoByteLimit : parse_uint64(value, call, "max_bytes");
}

KeyKind parse_key_kind(nb::handle value, const char* call) {
  return parse_name(value, kKeyKindNames, call, "key_kind");
}

Nulls parse_nulls(nb::handle value, const char* call) {
  return parse_name(value, kNullsNames, call, "nulls");
}

TimeUnit parse_time_unit(nb::handle value) {
  return parse_name(value, kTimeUnitNames, "parse_time_unit", "unit");
}

Options parse_options(const nb::dict& keywords, const char* call) {
  Options options;
  for (const auto [name, value] : keywords) {
    if (is_text(name, "seed")) {
      options.seed = parse_uint64(value, call, "seed");
    } else if (is_text(name, "k")) {
      options.k = parse_probe_count(value, call);
    } else if (is_text(name, "mergeable")) {
      options.mergeable = static_cast<bool>(nb::bool_(value));
    } else if (is_text(name, "layout")) {
      options.layout = parse_name(value, kLayoutNames, call, "layout");
    } else if (is_text(name, "key_kind")) {
      options.key_kind = parse_key_kind(value, call);
    } else if (is_text(name, "key_normalization")) {
      options.key_normalization = parse_key_normalization(value, call);
    } else {
      raise_error(
          PyExc_TypeError, "{}: unexpected keyword argument {!r}; the options are {}", call, name,
          nb::list(nb::object(import_from("bloomline._types", "Options").attr("__annotations__"))));
    }
  }
  return options;
}

Shape parse_shape(nb::handle value, const char* call) {
  if (!nb::isinstance(value, import_from("bloomline._types", "Shape"))) {
    raise_error(PyExc_TypeError, "{}: shape must be a Shape, got {!r}", call, value);
  }
  return {.size_bytes = parse_uint64(value.attr("size_bytes"), call, "size_bytes"),
          .k = parse_probe_count(value.attr("k"), call),
          .layout = parse_name(value.attr("layout"), kLayoutNames, call, "layout")};
}

nb::object make_shape(Shape shape) {
  return import_from("bloomline._types", "Shape")(shape.size_bytes, shape.k,
                                                  get_name(shape.layout));
}

const char* get_name(Layout layout) {
  return std::ranges::find(kLayoutNames, layout, &Named<Layout>::value)->name;
}

const char* get_name(KeyKind key_kind) {
  return std::ranges::find(kKeyKindNames, key_kind, &Named<KeyKind>::value)->name;
}

nb::object make_key_normalization(KeyNormalization normalization) {
  return import_from("bloomline._types", "KeyNormalization")(normalization.ignore_case,
                                                             normalization.trim);
}

}  // namespace bloomline::python
