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
    const auto offset = static_cast<std::size_t>(array.offset);
    const auto row_count = static_cast<std::size_t>(array.length);
    const Bytes validity(array.buffers[0], (offset + row_count + 7) / 8);
    chunk.struct_rows =
        Column::from_booleans(validity, row_count, offset).with_validity(validity, offset);
  }
  return chunk;
}

// Calls get(&stream, &output), which is one of the callbacks of `stream`.
template <class Struct>
void call_producer(ArrowArrayStream& stream, int (*get)(ArrowArrayStream*, Struct*),
                   std::type_identity_t<Struct>& output, const char* call) {
  int status = 0;
  {
    // The producer may run a query, whose threads may need the GIL.
    const GilRelease gil_release;
    status = get(&stream, &output);
  }
  check_signals();
  if (status == 0) return;
  const char* const last_error = stream.get_last_error(&stream);
  const std::string_view message = last_error == nullptr ? "no message" : last_error;
  // A producer that is written in Python takes the Ctrl-C itself, and passes on only its traceback.
  if (message.contains("\nKeyboardInterrupt")) raise_error(PyExc_KeyboardInterrupt, "");
  raise_error(status == ENOMEM ? PyExc_MemoryError : PyExc_OSError,
              "{}: the Arrow stream of keys failed with code {}: {}", call, status, message.data());
}

}  // namespace

ArrowImport::ArrowImport(nb::handle exporter, std::size_t part_size, const char* call)
    : part_size_(part_size), call_(call) {
  ArrowSchema& schema = schema_;
  if (nb::hasattr(exporter.type(), "__arrow_c_array__")) {
    const nb::object capsules = exporter.attr("__arrow_c_array__")();
    schema = take_from_capsule<ArrowSchema>(nb::object(capsules[0]), "arrow_schema");
    arrays_.emplace_back(take_from_capsule<ArrowArray>(nb::object(capsules[1]), "arrow_array"));
  } else {
    stream_capsule_ = exporter.attr("__arrow_c_stream__")();
    auto& stream = open_capsule<ArrowArrayStream>(stream_capsule_, "arrow_array_stream");
    call_producer(stream, stream.get_schema, schema, call);
  }
}

std::vector<ArrowChunk> ArrowImport::read_chunks() {
  if (std::exchange(has_read_, true)) arrays_.clear();
  if (stream_capsule_.is_valid()) read_stream();
  std::vector<ArrowChunk> chunks;
  try {
    for (const ArrowArray& array : arrays_) {
      chunks.push_back(std::string_view(schema_.format) == "+s"
                           ? split_struct(schema_, array, call_)
                           : ArrowChunk{{Column::from_arrow(schema_, array)}, {}});
      if (array.length == 0) chunks.pop_back();
    }
  } catch (const Error& error) {
    if (error.code() != Error::Code::unsupported) throw;
    raise_error(PyExc_TypeError, "{}: {}", call_, error.what());
  }
  return chunks;
}

void ArrowImport::read_stream() {
  auto& stream = open_capsule<ArrowArrayStream>(stream_capsule_, "arrow_array_stream");
  for (std::size_t row_count = 0; row_count < part_size_;) {
    Owned<ArrowArray> array;
    call_producer(stream, stream.get_next, array, call_);
    if (array.release == nullptr) {
      stream_capsule_.reset();
      return;
    }
    row_count += static_cast<std::size_t>(arrays_.emplace_back(std::move(array)).length);
  }
}

}  // namespace bloomline::python
