#include "keys/key_batch.hpp"

#include <algorithm>

#include "arguments.hpp"
#include "keys/column_values.hpp"
#include "keys/incomplete_rows.hpp"
#include "keys/key.hpp"

namespace bloomline::python {
namespace {

// The objects of a list are scattered over the heap, so they are prefetched this many rows ahead.
constexpr Py_ssize_t kObjectPrefetchDistance = 16;
constexpr std::size_t kSignalCheckInterval = 65536;

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): each column of a data frame is a batch.
KeyBatch::KeyBatch(nb::handle keys, const KeyContext& context, Nulls nulls)
    : context_(context), nulls_(nulls) {
  read_batch(keys);
  if (!numpy_ || row_count_ == 0) return;
  if (context_.rules.kind == KeyKind::unspecified && !context_.rules.normalizes_text()) return;
  const KeyCategory category = get_category(numpy_->read_slice(0));
  context_.require_category(category);
  if (category != KeyCategory::text || !context_.rules.normalizes_text()) return;
  {
    const GilRelease gil_release(is_large());
    for_each_column([this](const Column& column, std::size_t) {
      columns_.push_back(normalize_column(column, context_));
    });
  }
  numpy_.reset();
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
    read_arrow(prepared.attr("exporter"));
  } else {
    read_objects(prepared);
  }
}

void KeyBatch::validate_later_columns() const {
  for (std::size_t i = 1; i < columns_.size(); ++i) validate_column(columns_[i], context_.call);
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
    // NumPy raises these because it has no buffer format for datetime64, timedelta64 and
    // StringDType.
    if (!error.matches(PyExc_ValueError) && !error.matches(PyExc_BufferError)) throw;
    return false;
  }
  if (!numpy_->is_supported()) {
    numpy_.reset();
    return false;
  }
  numpy_->validate_text(context_.call);
  row_count_ = numpy_->size();
  return true;
}

// All the columns of a batch have one `context`.
Column KeyBatch::normalize_column(const Column& column, const KeyContext& context) {
  if (!context.rules.normalizes_text() || get_category(column) != KeyCategory::text) return column;
  widen_domain(KeyDomain::other);
  if (!normalizer_) normalizer_.emplace(context);
  return normalizer_->normalize_column(column);
}

void KeyBatch::read_arrow(nb::handle exporter) {
  std::vector<ArrowChunk> chunks = arrow_.import_chunks(exporter, context_.call);
  for (const ArrowChunk& chunk : chunks) row_count_ += chunk.columns[0].size();
  if (row_count_ == 0) return;
  const bool has_rows = chunks[0].columns.size() > 1;
  const KeyContext context = has_rows ? context_.get_value_context() : context_;
  context.require_category(get_category(chunks[0].columns[0]));

  const bool needs_hashing = has_rows || std::ranges::any_of(chunks, [](const ArrowChunk& chunk) {
                               return !chunk.struct_validity.empty();
                             });
  const GilRelease gil_release(is_large() && (needs_hashing || context.rules.normalizes_text()));
  std::size_t first_row = 0;
  for (ArrowChunk& chunk : chunks) {
    for (Column& column : chunk.columns) column = normalize_column(column, context);
    needs_hashing ? hash_rows(chunk, first_row) : columns_.push_back(chunk.columns[0]);
    first_row += chunk.columns[0].size();
  }
  if (needs_hashing) columns_.push_back(hashed_.get_column());
}

// Makes each null row of `column`, which starts at `first_row` of the batch, a null of `hashed_`.
void KeyBatch::copy_nulls(const Column& column, std::size_t first_row) {
  for_each_null(column, context_.call, [&](std::size_t row) { hashed_.set_null(first_row + row); });
}

// Writes the rows of `chunk`, which start at `first_row` of the batch, to `hashed_`.
void KeyBatch::hash_rows(const ArrowChunk& chunk, std::size_t first_row) {
  widen_domain(chunk.columns.size() > 1 ? KeyDomain::rows : KeyDomain::other);
  hashed_.hashes.resize(row_count_);
  const std::span hashes = std::span(hashed_.hashes).subspan(first_row, chunk.columns[0].size());
  const Column rows = Column(hashes).with_validity(chunk.struct_validity, chunk.validity_offset);
  if (!chunk.struct_validity.empty()) copy_nulls(rows, first_row);
  if (context_.has_sql_rows || chunk.columns.size() == 1) {
    for (const Column& column : chunk.columns) copy_nulls(column, first_row);
  }
  if (context_.incomplete_rows == nullptr || chunk.columns.size() == 1 ||
      std::ranges::none_of(chunk.columns, may_have_missing_values)) {
    hash_batch(chunk.columns, hashes);
    return;
  }
  HashesByColumn column_hashes;
  for (const Column& column : chunk.columns) {
    hash_batch({column}, column_hashes.emplace_back(hashes.size()));
  }
  combine_columns(column_hashes, first_row, rows);
}

// Writes the hashes of the rows from `first_row` on, and records the incomplete ones that are not
// null in `rows`. A hash is its own hash, so `columns` combine as their values would.
void KeyBatch::combine_columns(const HashesByColumn& columns, std::size_t first_row,
                               const Column& rows) {
  hash_batch(std::vector<Column>(columns.begin(), columns.end()),
             std::span(hashed_.hashes).subspan(first_row));
  const auto has_missing_value = [](const auto& hashes) {
    return std::ranges::any_of(hashes, IncompleteRows::is_missing);
  };
  if (context_.incomplete_rows == nullptr || std::ranges::none_of(columns, has_missing_value)) {
    return;
  }
  const ValueReader reader(rows);
  std::vector<std::uint64_t> value_hashes(columns.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t i = 0; i < columns.size(); ++i) value_hashes[i] = columns[i][row];
    if (has_missing_value(value_hashes) && !reader.is_null(row)) {
      context_.incomplete_rows->add(first_row + row, value_hashes);
    }
  }
}

// The columns may differ in format and chunking, so each is hashed alone.
// NOLINTNEXTLINE(misc-no-recursion)
void KeyBatch::read_separate_columns(nb::handle columns) {
  const KeyContext value_context = context_.get_value_context();
  HashesByColumn column_hashes;
  for (const nb::handle column : columns) {
    KeyBatch batch(column, value_context);
    row_count_ = batch.size();
    batch.write_hashes(column_hashes.emplace_back(row_count_));
    if (context_.has_sql_rows) {
      batch.for_each_column(
          [this](const Column& values, std::size_t first_row) { copy_nulls(values, first_row); });
    }
  }
  widen_domain(KeyDomain::rows);
  const GilRelease gil_release(is_large());
  hashed_.hashes.resize(row_count_);
  combine_columns(column_hashes, 0, columns_.emplace_back(hashed_.get_column()));
}

[[gnu::always_inline]] inline void KeyBatch::read_sequence(PyObject* sequence, KeyRules rules) {
  std::vector<std::uint64_t>& hashes = hashed_.hashes;
  hashes.reserve(static_cast<std::size_t>(Py_SIZE(sequence)));
  bool has_text = false;
  // append_key may run Python code that changes the list, so its size is read again each time.
  for (Py_ssize_t i = 0; i < Py_SIZE(sequence); ++i) {
    PyObject* const* const items = PySequence_Fast_ITEMS(sequence);
    if (i + kObjectPrefetchDistance < Py_SIZE(sequence)) {
      const auto* const object = reinterpret_cast<const char*>(items[i + kObjectPrefetchDistance]);
      __builtin_prefetch(object);
      __builtin_prefetch(object + sizeof(PyASCIIObject) + 8);
    }
    const bool is_integer = PyLong_CheckExact(items[i]);
    if (std::uint64_t key_hash = 0; try_hash_common_key(items[i], rules, key_hash)) {
      has_text |= !is_integer;
      hashes.push_back(key_hash);
    } else {
      append_key(nb::borrow(items[i]));
    }
  }
  if (has_text) widen_domain(KeyDomain::other);
}

void KeyBatch::read_objects(nb::handle keys) {
  if (PyList_CheckExact(keys.ptr()) || PyTuple_CheckExact(keys.ptr())) {
    // This copy of the loop has no test for normalization.
    if (const KeyRules rules = context_.rules; !rules.normalizes_text()) {
      read_sequence(keys.ptr(), {.kind = rules.kind});
    } else {
      read_sequence(keys.ptr(), rules);
    }
  } else {
    for (const nb::handle key : keys) {
      append_key(key);
      if (hashed_.hashes.size() % kSignalCheckInterval == 0 && PyErr_CheckSignals() != 0) {
        throw nb::python_error();
      }
    }
  }
  row_count_ = hashed_.hashes.size();
  columns_.push_back(hashed_.get_column());
}

void KeyBatch::append_key(nb::handle key) {
  const std::size_t row = hashed_.hashes.size();
  const std::optional<KeyHash> key_hash = hash_key(key, context_, row);
  if (!key_hash) hashed_.set_null(row);
  if (key_hash) widen_domain(key_hash->domain);
  hashed_.hashes.push_back(key_hash ? key_hash->value : 0);
}

}  // namespace bloomline::python
