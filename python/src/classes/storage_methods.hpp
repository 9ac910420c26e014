// Serialization, files and pickling. `Self` is any Synchronized class that has a stored form.
#pragma once

#include <nanobind/stl/filesystem.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "bloomline/counting.hpp"
#include "bloomline/filter_index.hpp"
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

// Returns deserialize(bytes) for the buffer of `data`. A result that reads `bytes` in place keeps
// it.
nb::object deserialize_buffer(nb::handle data, auto deserialize, bool is_in_place = false) {
  const auto buffer = std::make_shared<const Buffer>(data, PyBUF_SIMPLE);
  // Another thread could change a writable buffer between its verification and its copy.
  const std::size_t unlocked_bytes = (*buffer)->readonly != 0 ? buffer->get_bytes().size() : 0;
  return call_interruptibly(unlocked_bytes, [=] {
    auto self = [&] {
      const GilRelease gil_release(unlocked_bytes >= kLargeByteCount);
      return deserialize(buffer->get_bytes());
    }();
    if (is_in_place) self.stored_bytes = buffer;
    return nb::cast(std::move(self));
  });
}

// Returns an object that reads `data` in place. The buffer must never change.
template <class T>
nb::object open_in_place(nb::handle data) {
  const auto open = [](Bytes bytes) -> Synchronized<T> {
    if constexpr (Synchronized<T>::kHasView) {
      return {T::with_bytes(kBlockBytes), T::View::open(bytes, read_stored_normalization(bytes))};
    } else {
      return {T::open(bytes, read_stored_normalization(bytes))};
    }
  };
  return deserialize_buffer(data, open, true);
}

// Returns a detail::InputReader. read_chunk(size) returns the next `size` bytes, or fewer at the
// end.
inline auto make_input_reader(nb::handle read_chunk) {
  return [read_chunk](std::span<std::byte> bytes) {
    constexpr std::size_t kChunkBytes = std::size_t{1} << 20;
    std::size_t byte_count = 0;
    while (byte_count < bytes.size()) {
      const std::size_t size = std::min(bytes.size() - byte_count, kChunkBytes);
      const Buffer buffer(read_chunk(size), PyBUF_SIMPLE);
      const std::size_t chunk_size = std::min(size, buffer.get_bytes().size());
      std::copy_n(buffer.get_bytes().data(), chunk_size, &bytes[byte_count]);
      byte_count += chunk_size;
      if (chunk_size < size) break;
    }
    return byte_count;
  };
}

// Reads a stored filter directly into its own memory. `header` is its start.
template <class T>
Synchronized<T> read_filter(const nb::bytes& header, nb::handle read_chunk) {
  constexpr Kind kKind = std::same_as<T, CountingFilter> ? Kind::counting : Kind::blocked;
  return {T(detail::read_stored(detail::get_family<kKind>(), {header.data(), header.size()},
                                make_input_reader(read_chunk)))};
}

template <class Self>
void write_stored_file(const Self& self, const std::filesystem::path& path) {
  const auto write_file = [&](const auto& filter) {
    // It does not create the file, which an interrupted `save` may already have removed.
    std::ofstream file(path, std::ios::binary | std::ios::in);
    const auto write_chunk = [&](Bytes chunk) {
      file.write(reinterpret_cast<const char*>(chunk.data()),
                 static_cast<std::streamsize>(chunk.size()));
    };
    if constexpr (StreamsStoredForm<Self>) {
      filter.serialize_to(write_chunk);
    } else {
      write_chunk(filter.serialize());
    }
    file.close();
    if (!file) throw std::system_error(errno, std::generic_category());
  };
  self.read(write_file, true);
}

// Returns the value of __reduce__ that makes a filter by type(self).deserialize(data, **keywords).
template <class Self>
nb::tuple reduce_object(const Self& self, const nb::dict& keywords = {}) {
  const nb::object call_deserialize = import_from("operator", "methodcaller")(
      "deserialize", nb::find(self).attr("serialize")(), **keywords);
  return nb::make_tuple(call_deserialize, nb::make_tuple(nb::type<Self>()));
}

// The class must also define `deserialize` and `__reduce__`.
template <class Self>
void define_storage(nb::class_<Self>& cls) {
  cls.def("serialize",
          make_interruptible<Self>([](const Self& self) { return serialize_object(self); }),
          "Return the stored form, which C++ and C read too.")
      .def("_write_file", write_stored_file<Self>)
      .def("_set_read_only", [](Self& self) { self.is_read_only = true; })
      .def(
          "save",
          [](nb::handle self, nb::handle path) {
            import_from("bloomline._saving", "save_object")(self, path);
          },
          nb::arg("path"),
          "Write the stored form to `path`, which may be a binary file object.\n\n"
          "A path is replaced atomically, under the lock of `bloomline add`: after an error or a "
          "crash, the file is either the old one or the new one.")
      .def_static(
          "load",
          [](nb::handle path, const nb::kwargs& keywords) {
            return import_from("bloomline._loading", "load_object")(nb::type<Self>(), path,
                                                                    **keywords);
          },
          nb::arg("path"), nb::arg("keywords"),
          "Do what `bloomline.load` does, but raise ValueError for a file of another class.");
  using Value = Self::Value;
  if constexpr (Self::kHasView) cls.def_static("_read", read_filter<Value>);
  if constexpr (Self::kHasView || std::same_as<Value, FilterIndex>) {
    cls.def_static("_open", open_in_place<Value>);
  }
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
         nb::arg("data"),
         "Copy the stored form in `data`. Raise CorruptFilterError if it is corrupt.")
      .def("__reduce__", [](const Synchronized<T>& self) { return reduce_object(self); });
}

}  // namespace bloomline::python
