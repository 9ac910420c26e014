// Serialization, files and pickling. `Self` is any Synchronized class that has a stored form.
#pragma once

#include <nanobind/stl/filesystem.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "classes/common_methods.hpp"

namespace bloomline::python {

// Whether the class of `Self` reports the length of its stored form, and writes it without a copy.
template <class Self>
concept StreamsStoredForm = requires(const Self& self) { self.value.serialized_size(); };

template <class Self>
nb::object serialize_object(const Self& self) {
  const std::vector<std::byte> stored =
      self.read([](const auto& object) { return object.serialize(); }, self.is_large());
  return nb::bytes(stored.data(), stored.size());
}

template <StreamsStoredForm Self>
nb::object serialize_object(const Self& self) {
  // The allocation needs the GIL, so another thread may change the size before the write.
  while (true) {
    const std::size_t size = self.read([](const auto& filter) { return filter.serialized_size(); });
    nb::object stored =
        steal_or_throw(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
    const std::span buffer(reinterpret_cast<std::byte*>(PyBytes_AS_STRING(stored.ptr())), size);
    const auto try_write = [&](const auto& filter) {
      return filter.serialized_size() == size && filter.serialize(buffer) == size;
    };
    if (self.read(try_write, size >= kLargeByteCount)) return stored;
  }
}

// Every stored form has these flags in byte 15 (docs/format.md). The package applies whichever it
// finds, and `deserialize` validates them.
inline KeyNormalization read_stored_normalization(Bytes bytes) noexcept {
  constexpr std::size_t kOffset = 15;
  const auto flags = bytes.size() > kOffset ? std::to_integer<unsigned>(bytes.data()[kOffset]) : 0U;
  return {.ignore_case = (flags & 1U) != 0, .trim = (flags & 2U) != 0};
}

// Returns deserialize(bytes) for the buffer of `data`.
inline auto deserialize_buffer(nb::handle data, auto deserialize) {
  const Buffer buffer(data, PyBUF_SIMPLE);
  // Another thread could change a writable buffer between its verification and its copy.
  const GilRelease gil_release(buffer->readonly && buffer.get_bytes().size() >= kLargeByteCount);
  return deserialize(buffer.get_bytes());
}

template <class Self>
void write_stored_file(const Self& self, const std::filesystem::path& path) {
  const auto write_file = [&](const auto& filter) {
    std::ofstream file(path, std::ios::binary);
    const auto write_piece = [&](Bytes piece) {
      file.write(reinterpret_cast<const char*>(piece.data()),
                 static_cast<std::streamsize>(piece.size()));
    };
    if constexpr (StreamsStoredForm<Self>) {
      filter.serialize_to(write_piece);
    } else {
      write_piece(filter.serialize());
    }
    file.close();
    if (!file) throw std::system_error(errno, std::generic_category());
  };
  self.read(write_file, true);
}

// Returns the value of __reduce__ that makes a filter by type(self).deserialize(data, **keywords).
template <class Self>
nb::tuple reduce_object(const Self& self, const nb::dict& keywords = {}) {
  const nb::object call_deserialize =
      import_from("operator", "methodcaller")("deserialize", serialize_object(self), **keywords);
  return nb::make_tuple(call_deserialize, nb::make_tuple(nb::type<Self>()));
}

// The class must also define `deserialize` and `__reduce__`.
template <class Self>
void define_storage(nb::class_<Self>& cls) {
  cls.def(
         "serialize", [](const Self& self) { return serialize_object(self); },
         "Return the stored form, which C++ and C read too.")
      .def("_write_file", write_stored_file<Self>)
      .def(
          "save",
          [](nb::handle self, nb::handle path) {
            import_from("bloomline._files", "replace_file")(path, self.attr("_write_file"));
          },
          nb::arg("path"),
          "Write the stored form to `path` atomically: after an error or a crash, the file is "
          "either the old one or the new one.")
      .def_static(
          "load",
          [](nb::handle path, const nb::kwargs& keywords) {
            return import_from("bloomline._files", "load_file")(
                path, nb::type<Self>().attr("deserialize"), keywords);
          },
          nb::arg("path"), nb::arg("keywords"),
          "Read the file at `path`, and pass its bytes and any keywords to `deserialize`.");
  if constexpr (StreamsStoredForm<Self>) {
    define_getter(
        cls, "serialized_size", [](const auto& filter) { return filter.serialized_size(); },
        "Return the length of the stored form.");
  }
}

// Defines `deserialize` and `__reduce__` for a class whose stored form has all its settings.
template <class T>
void define_deserialize(nb::class_<Synchronized<T>>& cls) {
  cls.def_static(
         "deserialize",
         [](nb::handle data) {
           return deserialize_buffer(data, [](Bytes bytes) {
             return Synchronized<T>{
                 T::deserialize(bytes, nullptr, read_stored_normalization(bytes))};
           });
         },
         nb::arg("data"), "Copy the stored form in `data`. Raise ValueError if it is corrupt.")
      .def("__reduce__", [](const Synchronized<T>& self) { return reduce_object(self); });
}

}  // namespace bloomline::python
