// One Python object as a key.
#pragma once

#include <optional>
#include <variant>

#include "bloomline/detail/builder_data.hpp"
#include "bloomline/key.hpp"
#include "interpreter.hpp"
#include "keys/text_normalizer.hpp"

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

using detail::KeyDomain;

struct KeyHash {
  std::uint64_t value;
  KeyDomain domain = KeyDomain::other;
};

void initialize_datetime_api();

// Raises TypeError for a tuple, and for an object that is not a key.
DecodedKey decode_key(nb::handle key, const char* call);

// Hashes the most common keys under `rules`. It runs no Python code, and returns false for any
// other object, which hash_key then handles.
[[gnu::always_inline]] inline bool try_hash_common_key(PyObject* key, KeyRules rules,
                                                       std::uint64_t& key_hash) noexcept {
  std::string_view text;
  if (PyUnicode_CheckExact(key)) {
    // The layout of PyASCIIObject puts the characters directly after it.
    if (PyUnicode_IS_COMPACT_ASCII(key)) [[likely]] {
      const auto* const header = reinterpret_cast<const PyASCIIObject*>(key);
      text = {reinterpret_cast<const char*>(header + 1), static_cast<std::size_t>(header->length)};
    } else {
      Py_ssize_t size = 0;
      const char* const bytes = PyUnicode_AsUTF8AndSize(key, &size);
      if (bytes == nullptr) {
        PyErr_Clear();
        return false;
      }
      text = {bytes, static_cast<std::size_t>(size)};
    }
  } else if (PyLong_CheckExact(key)) {
    int overflow = 0;
    key_hash = hash(PyLong_AsLongLongAndOverflow(key, &overflow));
    return overflow == 0 && rules.kind != KeyKind::text;
  } else if (PyBytes_CheckExact(key)) {
    text = {PyBytes_AS_STRING(key), static_cast<std::size_t>(PyBytes_GET_SIZE(key))};
  } else {
    return false;
  }
  if (rules.kind == KeyKind::numbers) return false;
  if (rules.normalizes_text()) return try_hash_short_text(text, rules.normalization, key_hash);
  key_hash = hash(text);
  return true;
}

// Returns the hash of any key, and nothing for a null. `row` is the key's index in its batch.
std::optional<KeyHash> hash_key(nb::handle key, const KeyContext& context, std::size_t row = 0);

}  // namespace bloomline::python
