#include "keys/arrow_import.hpp"

#include <cerrno>
#include <tuple>
#include <utility>

#include "bloomline/error.hpp"
#include "threads/gil_release.hpp"

namespace bloomline::python {
namespace {

// The layout is fixed by the Arrow C stream interface.
struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

template <class Struct>
Struct& open_capsule(nb::handle capsule, const char* name) {
  auto* const contents = static_cast<Struct*>(PyCapsule_GetPointer(capsule.ptr(), name));
  if (contents == nullptr) throw nb::python_error();
  if (contents->release == nullptr) {
    raise_error(PyExc_ValueError, "the {} capsule of the keys was already consumed", name);
  }
  return *contents;
}

// Moves the contents out, which the interface does by copying them and clearing `release`.
template <class Struct>
Struct take_from_capsule(nb::handle capsule, const char* name) {
  return std::exchange(open_capsule<Struct>(capsule, name), Struct{});
}

ArrowChunk split_struct(const ArrowSchema& schema, const ArrowArray& array, const char* call) {
  if (schema.n_children < 1 || array.n_children != schema.n_children) {
    raise_error(PyExc_ValueError, "{}: keys must have at least one column, got {}", call,
                array.n_children);
  }
  // from_arrow decides which extension types are their storage. It is given the struct's metadata
  // on an array of the null type, because it reads no struct.
  ArrowSchema null_schema = schema;
  null_schema.format = "n";
  std::ignore = Column::from_arrow(null_schema, array);

  ArrowChunk chunk;
  for (std::int64_t i = 0; i < array.n_children; ++i) {
    // The struct's offset and length apply to each field.
    ArrowArray field = *array.children[i];
    if (field.length < array.offset + array.length) {
      raise_error(PyExc_ValueError, "{}: column {} of keys has {} rows, but needs {}", call, i,
                  field.length, array.offset + array.length);
    }
    if (field.null_count != 0 && field.length != array.length) field.null_count = -1;
    field.offset += array.offset;
    field.length = array.length;
    chunk.columns.push_back(Column::from_arrow(*schema.children[i], field));
  }
  if (array.null_count != 0 && array.n_buffers > 0 && array.buffers[0] != nullptr) {
    chunk.struct_validity = {array.buffers[0],
                             static_cast<std::size_t>((array.offset + array.length + 7) / 8)};
    chunk.validity_offset = static_cast<std::size_t>(array.offset);
  }
  return chunk;
}

}  // namespace

ArrowImport::~ArrowImport() {
  for (ArrowArray& array : arrays_) {
    if (array.release != nullptr) array.release(&array);
  }
  if (schema_.release != nullptr) schema_.release(&schema_);
}

std::vector<ArrowChunk> ArrowImport::import_chunks(nb::handle exporter, const char* call) {
  if (nb::hasattr(exporter.type(), "__arrow_c_array__")) {
    import_array(exporter);
  } else {
    import_stream(exporter, call);
  }
  std::vector<ArrowChunk> chunks;
  try {
    for (const ArrowArray& array : arrays_) {
      chunks.push_back(std::string_view(schema_.format) == "+s"
                           ? split_struct(schema_, array, call)
                           : ArrowChunk{{Column::from_arrow(schema_, array)}, {}});
    }
  } catch (const Error& error) {
    if (error.code() != Error::Code::unsupported) throw;
    raise_error(PyExc_TypeError, "{}: {}", call, error.what());
  }
  return chunks;
}

void ArrowImport::import_array(nb::handle exporter) {
  const nb::object capsules = exporter.attr("__arrow_c_array__")();
  schema_ = take_from_capsule<ArrowSchema>(nb::object(capsules[0]), "arrow_schema");
  arrays_.emplace_back() = take_from_capsule<ArrowArray>(nb::object(capsules[1]), "arrow_array");
}

void ArrowImport::import_stream(nb::handle exporter, const char* call) {
  // The capsule releases the stream. The arrays outlive it.
  const nb::object capsule = exporter.attr("__arrow_c_stream__")();
  auto& stream = open_capsule<ArrowArrayStream>(capsule, "arrow_array_stream");
  int status = 0;
  {
    // The producer may run a query, whose threads may need the GIL.
    const GilRelease gil_release;
    status = stream.get_schema(&stream, &schema_);
    while (status == 0) {
      status = stream.get_next(&stream, &arrays_.emplace_back());
      if (status != 0 || arrays_.back().release == nullptr) {
        arrays_.pop_back();
        break;
      }
    }
  }
  if (status == 0) return;
  const char* const message = stream.get_last_error(&stream);
  raise_error(status == ENOMEM ? PyExc_MemoryError : PyExc_OSError,
              "{}: the Arrow stream of keys failed with code {}: {}", call, status,
              message == nullptr ? "no message" : message);
}

}  // namespace bloomline::python
