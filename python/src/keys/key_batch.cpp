#include "keys/key_batch.hpp"

#include <algorithm>

#include "arguments.hpp"
#include "keys/column_values.hpp"

namespace bloomline::python {
namespace {

// The objects of a list are scattered over the heap, so they are prefetched this many rows ahead.
constexpr Py_ssize_t kObjectPrefetchDistance = 16;

// The rows of one part of a stream. A part of an Arrow stream is whole arrays, so it may have more.
constexpr std::size_t kPartRowCount = 65536;

}  // namespace

KeyCategory KeyColumn::get_category() const {
  if (row_count == 0 || is_hashed) return KeyCategory::null;
  if (numpy != nullptr) return numpy->get_category();
  // A chunk with an empty dictionary has the null type.
  for (const Chunk& chunk : chunks) {
    const KeyCategory category = python::get_category(chunk.values);
    if (category != KeyCategory::null) return category;
  }
  return KeyCategory::null;
}

const KeyColumn::Chunk& KeyColumn::find_chunk(std::size_t row) const noexcept {
  return *std::ranges::upper_bound(chunks, row, {}, &Chunk::end_row);
}

// NOLINTNEXTLINE(misc-no-recursion): each column of a data frame is a batch.
KeyBatch::KeyBatch(nb::handle keys, const KeyContext& context, Nulls nulls, Variants variants)
    : context_(context), nulls_(nulls) {
  if (variants == Variants::collect) context_.incomplete_rows = &incomplete_rows_;
  read_batch(keys);
  apply_key_rules();
}

bool KeyBatch::read_next_part() {
  if (size() < kPartRowCount || (!iterator_.is_valid() && !arrow_)) return false;
  check_signals();
  first_row_ += size();
  hashed_ = {};
  incomplete_rows_ = {};
  arrow_ ? read_arrow_part(*arrow_) : read_objects(iterator_, kPartRowCount);
  apply_key_rules();
  return size() != 0;
}

std::size_t KeyBatch::find_slice_end(std::size_t first_row, std::size_t max_size) const noexcept {
  std::size_t end_row = size();
  for (const KeyColumn& column : columns_) {
    if (column.numpy != nullptr) {
      end_row = std::min(end_row, first_row + column.numpy->get_max_slice_size());
      continue;
    }
    const KeyColumn::Chunk& chunk = column.find_chunk(first_row);
    end_row = std::min(end_row, chunk.end_row);
    if (columns_.size() == 1) max_size = std::max(max_size, get_min_slice_size(chunk.values));
  }
  return std::min(end_row, first_row + max_size);
}

// Raises unless the key kind allows the columns.
void KeyBatch::apply_key_rules() {
  const bool has_rows = columns_.size() > 1;
  if (!has_rows && context_.rules.kind == KeyKind::unspecified &&
      !context_.rules.normalizes_text()) {
    return;
  }
  const KeyContext context = has_rows ? context_.get_value_context() : context_;
  if (has_rows) widen_domain(KeyDomain::rows);
  for (const KeyColumn& column : columns_) {
    const KeyCategory category = column.get_category();
    context.require_category(category);
    if (category == KeyCategory::text && context.rules.normalizes_text()) {
      widen_domain(KeyDomain::other);
    }
  }
}

// NOLINTNEXTLINE(misc-no-recursion)
void KeyBatch::read_batch(nb::handle keys) {
  // The most common batches skip prepare_batch, whose call takes longer than 500 keys do.
  if (PyList_CheckExact(keys.ptr())) {
    read_objects(keys);
    return;
  }
  if (keys.type().is(get_imports().ndarray) && try_read_numpy(keys, nb::none(), {})) return;

  // Hashes are integer keys, to which the filter's rules were applied before.
  if (keys.type().is(get_imports().hashes_type)) {
    context_.rules = {.kind = KeyKind::numbers};
    widen_domain(KeyDomain::rows);  // They may be the hashes of anything.
    read_batch(keys.attr("values"));
    return;
  }

  const nb::object prepared = get_imports().prepare_batch(keys, context_.call);
  if (prepared.type().is(get_imports().separate_columns_type)) {
    read_separate_columns(prepared.attr("columns"));
  } else if (prepared.type().is(get_imports().numpy_values_type)) {
    const nb::object values = prepared.attr("values");
    const nb::object unit = prepared.attr("unit");
    if (!try_read_numpy(values, prepared.attr("mask"),
                        unit.is_none() ? std::nullopt : std::optional(parse_time_unit(unit)))) {
      raise_error(PyExc_TypeError, "{}: keys has the unsupported dtype {}", context_.call,
                  values.attr("dtype"));
    }
  } else if (prepared.type().is(get_imports().arrow_values_type)) {
    const bool is_stream = prepared.attr("is_stream").is(Py_True);
    read_arrow_part(arrow_.emplace(prepared.attr("exporter"), is_stream ? kPartRowCount : SIZE_MAX,
                                   context_.call));
  } else if (PyIter_Check(prepared.ptr()) != 0) {
    iterator_ = prepared;
    read_objects(iterator_, kPartRowCount);
  } else {
    read_objects(prepared);
  }
}

bool KeyBatch::try_read_numpy(nb::handle values, nb::handle mask, std::optional<TimeUnit> unit) {
  try {
    const NumpyColumn& numpy = numpy_.emplace(values, mask, unit);
    if (!numpy.is_supported()) return false;
    column_ = {.row_count = numpy.size(), .numpy = &numpy};
    return true;
  } catch (const nb::python_error& error) {
    // NumPy raises these because it has no buffer format for datetime64, timedelta64 and
    // StringDType.
    if (!error.matches(PyExc_ValueError) && !error.matches(PyExc_BufferError)) throw;
    return false;
  }
}

void KeyBatch::read_arrow_part(ArrowImport& arrow) {
  const std::vector<ArrowChunk> chunks = arrow.read_chunks();
  several_columns_.assign(chunks.empty() ? 1 : chunks.front().columns.size(), {});
  arrow_chunks_.clear();
  arrow_chunks_.reserve(several_columns_.size() * chunks.size());  // The columns point into it.
  for (std::size_t i = 0; i < several_columns_.size(); ++i) {
    KeyColumn& column = several_columns_[i];
    for (const ArrowChunk& chunk : chunks) {
      column.row_count += chunk.columns[i].size();
      arrow_chunks_.push_back({column.row_count, chunk.columns[i], chunk.struct_rows});
    }
    column.chunks = std::span(arrow_chunks_).last(chunks.size());
  }
  columns_ = several_columns_;
}

// The columns are in memory, and may differ in format and chunking.
// NOLINTNEXTLINE(misc-no-recursion)
void KeyBatch::read_separate_columns(nb::handle columns) {
  const KeyContext value_context = context_.get_value_context();
  for (const nb::handle column : columns) {
    const KeyBatch& batch = separate_columns_.emplace_back(column, value_context);
    several_columns_.push_back(batch.columns_.front());
    columns_ = several_columns_;
    if (batch.size() != size()) {
      raise_error(PyExc_ValueError, "{}: the columns of keys have {} and {} rows", context_.call,
                  size(), batch.size());
    }
  }
}

[[gnu::always_inline]] inline void KeyBatch::read_sequence(PyObject* sequence, KeyRules rules) {
  hashed_.hashes.reserve(static_cast<std::size_t>(Py_SIZE(sequence)));
  bool has_text = false;
  // Python code that runs here may change the list, so its size is read again each time.
  for (Py_ssize_t i = 0; i < Py_SIZE(sequence); check_signals()) {
    const Py_ssize_t end = i + Py_ssize_t{kSignalCheckInterval};
    for (; i < std::min(end, Py_SIZE(sequence)); ++i) {
      PyObject* const* const items = PySequence_Fast_ITEMS(sequence);
      if (i + kObjectPrefetchDistance < Py_SIZE(sequence)) {
        const auto* const object =
            reinterpret_cast<const char*>(items[i + kObjectPrefetchDistance]);
        __builtin_prefetch(object);
        __builtin_prefetch(object + sizeof(PyASCIIObject) + 8);
      }
      const bool is_integer = PyLong_CheckExact(items[i]);
      if (std::uint64_t key_hash = 0; try_hash_common_key(items[i], rules, key_hash)) {
        has_text |= !is_integer;
        hashed_.hashes.push_back(key_hash);
      } else {
        append_key(nb::borrow(items[i]));
      }
    }
    if (i < end) break;
  }
  if (has_text) widen_domain(KeyDomain::other);
}

// Hashes the objects of `keys`. An iterator is left at the one after the first `max_row_count`.
void KeyBatch::read_objects(nb::handle keys, std::size_t max_row_count) {
  if (PyList_CheckExact(keys.ptr()) || PyTuple_CheckExact(keys.ptr())) {
    // This copy of the loop has no test for normalization.
    if (const KeyRules rules = context_.rules; !rules.normalizes_text()) {
      read_sequence(keys.ptr(), {.kind = rules.kind});
    } else {
      read_sequence(keys.ptr(), rules);
    }
  } else {
    // The `__iter__` of an iterator may restart it, so a later part must not call that.
    nb::iterator key = keys.is(iterator_) ? nb::borrow<nb::iterator>(keys) : nb::iter(keys);
    for (; key != nb::iterator::sentinel(); ++key) {
      append_key(*key);
      if (hashed_.hashes.size() == max_row_count) break;
      check_signals_periodically(hashed_.hashes.size());
    }
  }
  column_ = {.row_count = hashed_.hashes.size(), .is_hashed = true};
  if (size() != 0) column_.chunks = {&hashed_chunk_.emplace(size(), hashed_.get_column()), 1};
}

void KeyBatch::append_key(nb::handle key) {
  const std::size_t row = hashed_.hashes.size();
  const std::optional<KeyHash> key_hash = hash_key(key, context_, row);
  if (!key_hash) hashed_.set_null(row);
  if (key_hash) widen_domain(key_hash->domain);
  hashed_.hashes.push_back(key_hash ? key_hash->value : 0);
}

}  // namespace bloomline::python
