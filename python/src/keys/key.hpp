// One Python object as a key. `call` names the function in error messages.
#pragma once

#include <optional>
#include <variant>

#include "bloomline/key.hpp"
#include "interpreter.hpp"

namespace bloomline::python {

struct DecimalValue {
  Bytes unscaled;
  std::int32_t scale;
};

struct TimeValue {
  std::int64_t count;
  TimeUnit unit;
};

// A key in the library's terms. std::monostate is a null.
using KeyValue = std::variant<std::monostate, std::int64_t, std::uint64_t, double, std::string_view,
                              DecimalValue, TimeValue>;

struct DecodedKey {
  KeyValue value;
  nb::object owner;  // Of the bytes that `value` refers to.
};

void initialize_datetime_api();

// Raises TypeError for a tuple, and for an object that is not a key.
DecodedKey decode_key(nb::handle key, const char* call);

// Hashes the most common keys. It runs no Python code, and returns false for any other object.
[[gnu::always_inline]] inline bool try_hash_common_key(PyObject* key,
                                                       std::uint64_t& key_hash) noexcept {
  if (PyUnicode_CheckExact(key)) {
    // The layout of PyASCIIObject puts the characters directly after it.
    if (PyUnicode_IS_COMPACT_ASCII(key)) [[likely]] {
      const auto* const header = reinterpret_cast<const PyASCIIObject*>(key);
      key_hash = hash(std::string_view(reinterpret_cast<const char*>(header + 1),
                                       static_cast<std::size_t>(header->length)));
      return true;
    }
    Py_ssize_t size = 0;
    const char* const text = PyUnicode_AsUTF8AndSize(key, &size);
    if (text == nullptr) {
      PyErr_Clear();
      return false;
    }
    key_hash = hash(std::string_view(text, static_cast<std::size_t>(size)));
    return true;
  }
  if (PyLong_CheckExact(key)) {
    int overflow = 0;
    key_hash = hash(PyLong_AsLongLongAndOverflow(key, &overflow));
    return overflow == 0;
  }
  if (PyBytes_CheckExact(key)) {
    key_hash = hash(
        std::string_view(PyBytes_AS_STRING(key), static_cast<std::size_t>(PyBytes_GET_SIZE(key))));
    return true;
  }
  return false;
}

// Returns the hash of any key, and nothing for a null.
std::optional<std::uint64_t> hash_key(nb::handle key, const char* call);

}  // namespace bloomline::python
