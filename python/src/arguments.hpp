// Converts the arguments that are not keys. `call` names the function in error messages.
#pragma once

#include "bloomline/column.hpp"
#include "bloomline/options.hpp"
#include "interpreter.hpp"

namespace bloomline::python {

// The name of an enumerator in Python.
template <class Enum>
struct Named {
  const char* name;
  Enum value;
};

// Returns whether `value` is a str that equals `text`.
bool is_text(nb::handle value, const char* text);

template <class Enum, std::size_t kCount>
Enum parse_name(nb::handle value, const Named<Enum> (&names)[kCount], const char* call,
                const char* parameter) {
  for (const Named<Enum>& entry : names) {
    if (is_text(value, entry.name)) return entry.value;
  }
  nb::list expected;
  for (const Named<Enum>& entry : names) expected.append(entry.name);
  raise_error(PyExc_ValueError, "{}: {} must be one of {}, got {!r}", call, parameter, expected,
              value);
}

// It also takes a float that is a whole number, such as 1e6.
std::uint64_t parse_uint64(nb::handle value, const char* call, const char* parameter);

// None means no limit.
std::uint64_t parse_max_bytes(nb::handle value, const char* call);

// None means no normalization.
KeyNormalization parse_key_normalization(nb::handle value, const char* call);

KeyKind parse_key_kind(nb::handle value, const char* call);
Nulls parse_nulls(nb::handle value, const char* call);
TimeUnit parse_time_unit(nb::handle value);

Options parse_options(const nb::dict& keywords, const char* call);

Shape parse_shape(nb::handle value, const char* call);
nb::object make_shape(Shape shape);

const char* get_name(Layout layout);
const char* get_name(KeyKind key_kind);
nb::object make_key_normalization(KeyNormalization normalization);

}  // namespace bloomline::python
