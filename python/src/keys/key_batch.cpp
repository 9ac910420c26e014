#include "keys/key_batch.hpp"

#include <nanobind/stl/string_view.h>

#include "arguments.hpp"
#include "keys/key.hpp"

namespace bloomline::python {
namespace {

// The objects of a list are scattered over the heap. This many are loaded ahead of their use.
constexpr Py_ssize_t kObjectPrefetchDistance = 16;
constexpr std::size_t kSignalCheckInterval = 65536;

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): each column of a data frame is a batch.
KeyBatch::KeyBatch(nb::handle keys, const char* call, Nulls nulls) : call_(call), nulls_(nulls) {
  // The most common batches skip prepare_batch, whose call takes longer than 500 keys do.
  if (PyList_CheckExact(keys.ptr())) {
    read_objects(keys);
    return;
  }
  if (keys.type().is(get_imports().ndarray) && try_read_numpy(keys, nb::none(), {})) return;

  const nb::object prepared = get_imports().prepare_batch(keys, call);
  const nb::object source = prepared.attr("source");
  const auto format = nb::cast<std::string_view>(prepared.attr("format"));
  if (format == "objects") {
    read_objects(source);
  } else if (format == "arrow") {
    read_arrow(source);
  } else if (format == "columns") {
    read_separate_columns(source);
  } else {
    const nb::object unit = prepared.attr("unit");
    if (!try_read_numpy(source, prepared.attr("mask"),
                        unit.is_none() ? std::nullopt : std::optional(parse_time_unit(unit)))) {
      raise_error(PyExc_TypeError, "{}: keys has the unsupported dtype {}", call,
                  source.attr("dtype"));
    }
  }
}

void KeyBatch::write_hashes(std::span<std::uint64_t> hashes) {
  const GilRelease gil_release(is_large());
  for_each_column([&](const Column& column, std::size_t first_row) {
    hash_batch({column}, hashes.subspan(first_row));
  });
}

bool KeyBatch::try_read_numpy(nb::handle values, nb::handle mask, std::optional<TimeUnit> unit) {
  try {
    numpy_.emplace(values, mask, unit);
  } catch (const nb::python_error& error) {
    // That is how NumPy declines to export datetime64, timedelta64 and StringDType.
    if (!error.matches(PyExc_ValueError) && !error.matches(PyExc_BufferError)) throw;
    return false;
  }
  if (!numpy_->is_supported()) {
    numpy_.reset();
    return false;
  }
  numpy_->validate_text(call_);
  row_count_ = numpy_->size();
  return true;
}

void KeyBatch::read_arrow(nb::handle exporter) {
  const std::vector<ArrowChunk> chunks = arrow_.import_chunks(exporter, call_);
  for (const ArrowChunk& chunk : chunks) row_count_ += chunk.columns[0].size();

  std::optional<GilRelease> gil_release;
  std::size_t first_row = 0;
  for (const ArrowChunk& chunk : chunks) {
    Column column = chunk.columns[0];
    if (chunk.columns.size() > 1 || !chunk.struct_validity.empty()) {
      if (!gil_release) gil_release.emplace(is_large());
      hashes_.resize(row_count_);
      const std::span chunk_hashes = std::span(hashes_).subspan(first_row, column.size());
      hash_batch(chunk.columns, chunk_hashes);
      column = Column(chunk_hashes).with_validity(chunk.struct_validity, chunk.validity_offset);
    }
    columns_.push_back(column);
    first_row += column.size();
  }
}

// The columns may differ in format and chunking, so each is hashed alone. A hash is its own hash.
// NOLINTNEXTLINE(misc-no-recursion)
void KeyBatch::read_separate_columns(nb::handle columns) {
  std::vector<std::vector<std::uint64_t>> column_hashes;
  for (const nb::handle column : columns) {
    KeyBatch batch(column, call_);
    row_count_ = batch.size();
    batch.write_hashes(column_hashes.emplace_back(row_count_));
  }
  const GilRelease gil_release(is_large());
  hashes_.resize(row_count_);
  hash_batch(std::vector<Column>(column_hashes.begin(), column_hashes.end()), hashes_);
  columns_.emplace_back(hashes_);
}

void KeyBatch::read_objects(nb::handle keys) {
  PyObject* const sequence = keys.ptr();
  if (PyList_CheckExact(sequence) || PyTuple_CheckExact(sequence)) {
    hashes_.reserve(static_cast<std::size_t>(Py_SIZE(sequence)));
    // append_key may run Python code that changes the list, so its size is read again each time.
    for (Py_ssize_t i = 0; i < Py_SIZE(sequence); ++i) {
      PyObject* const* const items = PySequence_Fast_ITEMS(sequence);
      if (i + kObjectPrefetchDistance < Py_SIZE(sequence)) {
        const auto* const object =
            reinterpret_cast<const char*>(items[i + kObjectPrefetchDistance]);
        __builtin_prefetch(object);
        __builtin_prefetch(object + sizeof(PyASCIIObject) + 8);
      }
      if (std::uint64_t key_hash = 0; try_hash_common_key(items[i], key_hash)) {
        hashes_.push_back(key_hash);
      } else {
        append_key(nb::borrow(items[i]));
      }
    }
  } else {
    for (const nb::handle key : keys) {
      append_key(key);
      if (hashes_.size() % kSignalCheckInterval == 0 && PyErr_CheckSignals() != 0) {
        throw nb::python_error();
      }
    }
  }
  row_count_ = hashes_.size();
  if (!validity_.empty()) validity_.resize((row_count_ + 7) / 8, 0xff);
  columns_.push_back(Column(hashes_).with_validity(validity_));
}

void KeyBatch::append_key(nb::handle key) {
  const std::optional<std::uint64_t> key_hash = hash_key(key, call_);
  if (!key_hash) {
    const std::size_t row = hashes_.size();
    validity_.resize(row / 8 + 1, 0xff);
    validity_.back() &= static_cast<std::uint8_t>(~(1U << row % 8));
  }
  hashes_.push_back(key_hash.value_or(0));
}

}  // namespace bloomline::python
