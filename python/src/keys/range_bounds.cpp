#include "keys/range_bounds.hpp"

#include "keys/key.hpp"
#include "threads/slice_loop.hpp"

namespace bloomline::python {

RangeBounds::RangeBounds(nb::handle keys, const KeyContext& context) {
  const Imports& imports = get_imports();
  const nb::object prepared = imports.prepare_batch(keys, context.call);
  const nb::handle type = prepared.type();
  if (type.is(imports.numpy_values_type) || type.is(imports.arrow_values_type) ||
      type.is(imports.separate_columns_type)) {
    read_array(prepared, context);
  } else {
    for (const nb::handle key : prepared) {
      append_object(key, context);
      check_signals_periodically(size());
    }
  }
}

void RangeBounds::read_array(nb::handle keys, const KeyContext& context) {
  // Ranges of text are not compared, so they need no normalization.
  KeyBatch batch(keys, {context.call, {.kind = context.rules.kind}});
  if (batch.has_opaque_hashes()) {
    raise_error(PyExc_TypeError, "{}: bounds must be one column, got several", context.call);
  }
  do {
    counts_.reserve(batch.size());
    for_each_slice(batch, Threads::one, [&](const KeySlice& slice) {
      const std::size_t first_row = size();
      counts_.resize(first_row + slice.keys.size());
      types_.resize(size(), read_counts(slice.keys, std::span(counts_).subspan(first_row)));
      for_each_null(slice.keys, context.call,
                    [&](std::size_t row) { types_[first_row + row] = {}; });
    });
  } while (batch.read_next_part());
}

void RangeBounds::append_object(nb::handle key, const KeyContext& context) {
  const DecodedKey decoded = decode_key(key, context.call);
  // This applies the key kind. An integer is its own hash.
  std::uint64_t count = hash_key(key, context).value_or(KeyHash{}).value;
  CountType type;
  if (const auto* const time = std::get_if<TimeValue>(&decoded.value)) {
    type = {CountType::Kind::time, time->unit};
    count = static_cast<std::uint64_t>(time->count);
  } else if (std::holds_alternative<std::int64_t>(decoded.value)) {
    type = {CountType::Kind::signed_integer};
  } else if (std::holds_alternative<std::uint64_t>(decoded.value)) {
    type = {CountType::Kind::unsigned_integer};
  }
  counts_.push_back(count);
  types_.push_back(type);
}

Column RangeBounds::get_column(std::size_t first_row, std::size_t end_row) const {
  const std::span counts = std::span(counts_).subspan(first_row, end_row - first_row);
  const std::span signed_counts(reinterpret_cast<const std::int64_t*>(counts.data()),
                                counts.size());
  switch (types_[first_row].kind) {
    case CountType::Kind::signed_integer: return signed_counts;
    case CountType::Kind::unsigned_integer: return counts;
    case CountType::Kind::time: return Column::from_times(signed_counts, types_[first_row].unit);
    case CountType::Kind::none: break;
  }
  // The library does not compare ranges of strings.
  return Column::fixed_width(std::as_bytes(counts), sizeof(std::uint64_t));
}

}  // namespace bloomline::python
