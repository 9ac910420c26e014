// Batches of keys, read in place as an engine holds them.
#pragma once

#include <initializer_list>
#include <optional>

#include "bloomline/arrow_abi.h"
#include "bloomline/detail/column_data.hpp"
#include "bloomline/detail/function_ref.hpp"

namespace bloomline {

/// What a check returns for a null row. Null rows are never added or removed.
enum class Nulls : std::uint8_t {
  miss,  ///< Absent, as `=` requires.
  pass,  ///< Present, as `IS NOT DISTINCT FROM` requires.
};

/// A contiguous range of an engine's 16-byte string view structs.
template <class R>
concept StringViewRange =
    detail::ContiguousRange<R> && sizeof(std::ranges::range_value_t<R>) == 16 &&
    !std::same_as<std::ranges::range_value_t<R>, std::string_view>;

/// A batch of keys, read in place at any alignment. Every batch call takes one.
///
/// A column owns nothing: its memory must outlive the calls that read it. Results and selections
/// always refer to rows, whatever the encoding. A batch call checks the offsets, views, indices and
/// run ends that it will use, and throws `Error` before it changes anything. The factories take
/// constant time, and throw `Error` for an invalid argument.
class Column {
 public:
  /// Borrows the keys of a span.
  template <KeyRange R>
    requires std::ranges::borrowed_range<R>
  Column(const R& keys) noexcept : Column(std::ranges::data(keys), std::ranges::size(keys)) {}

  /// Borrows the keys of a container, which must outlive the column.
  template <KeyRange R>
  Column(const R& keys BLOOMLINE_LIFETIME_BOUND) noexcept
      : Column(std::ranges::data(keys), std::ranges::size(keys)) {}

  /// Reads any flat array of the Arrow C data interface, or a dictionary or run-end encoding of
  /// one, with its offsets and nulls. It does not release `schema` or `array`, and `array` must
  /// stay unreleased while the column is used. Throws `unsupported`, with the type's name, for
  /// nested types, intervals, and extension types other than `arrow.uuid` and `arrow.json`.
  [[nodiscard]] BLOOMLINE_API static Column from_arrow(const ArrowSchema& schema,
                                                       const ArrowArray& array);

  /// Reads strings from offsets of 32 or 64 bits: row i is `bytes[offsets[i], offsets[i + 1])`, so
  /// n rows have n + 1 offsets.
  template <detail::RangeOf32Or64BitIntegers R>
  [[nodiscard]] static Column strings(const R& offsets, Bytes bytes) noexcept {
    const std::size_t offset_count = std::ranges::size(offsets);
    Column column(sizeof(std::ranges::range_value_t<R>) == 4 ? detail::ValueType::offsets32
                                                             : detail::ValueType::offsets64,
                  std::ranges::data(offsets), offset_count == 0 ? 0 : offset_count - 1);
    column.data_.values.string_bytes = {bytes.data(), bytes.size()};
    return column;
  }

  /// Reads byte strings of `width` bytes each, such as UUIDs. They are never numbers: 8 bytes are a
  /// different key from the integer that they encode. Throws unless `bytes` holds whole rows.
  [[nodiscard]] BLOOMLINE_API static Column fixed_width(Bytes bytes, std::size_t width);

  /// Reads strings from pointers and sizes.
  [[nodiscard]] static Column from_slices(std::span<const ByteSlice> slices) noexcept {
    return {detail::ValueType::slice, slices.data(), slices.size()};
  }

  /// Reads Arrow's 16-byte string views. A string of more than 12 bytes lies in one of
  /// `data_buffers`, and the column borrows that list too.
  template <StringViewRange R>
  [[nodiscard]] static Column from_arrow_views(const R& views,
                                               std::span<const Bytes> data_buffers) noexcept {
    Column column(detail::ValueType::arrow_view, std::ranges::data(views),
                  std::ranges::size(views));
    column.data_.values.data_buffers = {data_buffers.data(), nullptr, data_buffers.size()};
    return column;
  }

  /// Reads Arrow's string views whose data buffer i has `buffer_sizes[i]` bytes at `buffers[i]`.
  template <StringViewRange R>
  [[nodiscard]] static Column from_arrow_views(
      const R& views, const void* const* buffers,
      std::span<const std::int64_t> buffer_sizes) noexcept {
    Column column = from_arrow_views(views, {});
    column.data_.values.data_buffers = {static_cast<const void*>(buffers), buffer_sizes.data(),
                                        buffer_sizes.size()};
    return column;
  }

  /// Reads the 16-byte string views of DuckDB and Velox: a 32-bit length, then either up to 12
  /// bytes inline, or a 4-byte prefix and a pointer to the whole string.
  template <StringViewRange R>
  [[nodiscard]] static Column from_pointer_views(const R& views) noexcept {
    return {detail::ValueType::pointer_view, std::ranges::data(views), std::ranges::size(views)};
  }

  /// Reads `row_count` booleans from `bitmap`, low bit first, starting at `bit_offset`. They are
  /// the integer keys 0 and 1. Throws if `bitmap` is too short.
  [[nodiscard]] BLOOMLINE_API static Column from_booleans(Bytes bitmap, std::size_t row_count,
                                                          std::size_t bit_offset = 0);

  /// Reads IEEE 754 half-precision floats from their bits.
  [[nodiscard]] static Column from_half_floats(std::span<const std::uint16_t> bits) noexcept {
    return {detail::ValueType::float16, bits.data(), bits.size()};
  }

  /// Reads decimals: row i is a little-endian two's complement integer of `width` bytes, divided by
  /// `10^scale`. See `hash_decimal`. Throws unless `width` is 2, 4, 8, 16 or 32 and `bytes` holds
  /// whole rows.
  [[nodiscard]] BLOOMLINE_API static Column from_decimals(Bytes bytes, std::size_t width,
                                                          std::int32_t scale);

  /// Reads dates, times of day, timestamps or durations, as signed counts of `unit` with 32 or 64
  /// bits. See `hash_time`.
  template <detail::RangeOf<int, long, long long> R>
  [[nodiscard]] static Column from_times(const R& counts, TimeUnit unit) noexcept {
    Column column(sizeof(std::ranges::range_value_t<R>) == 4 ? detail::ValueType::time32
                                                             : detail::ValueType::time64,
                  std::ranges::data(counts), std::ranges::size(counts));
    column.data_.values.unit = unit;
    return column;
  }

  /// Reads a dictionary encoding: row i is `values[indices[i]]`, and is null if either is.
  /// `indices` is a column of integers, whose selection carries over. Nulls pass if they do in
  /// either column. Throws if `values` is encoded, has a selection, or has more than 2^32 rows.
  [[nodiscard]] BLOOMLINE_API static Column from_dictionary(const Column& indices,
                                                            const Column& values);

  /// Reads `row_count` rows of a run-end encoding, starting at position `first_row`. `values[j]`
  /// fills the positions from `run_ends[j - 1]` up to `run_ends[j]`. `run_ends` is a column of
  /// ascending integers without nulls. Throws if the two differ in size, or if either is encoded or
  /// has a selection.
  [[nodiscard]] BLOOMLINE_API static Column from_run_ends(const Column& run_ends,
                                                          const Column& values,
                                                          std::size_t row_count,
                                                          std::size_t first_row = 0);

  /// Returns the column with row i null where bit `bit_offset + i` of `bitmap` is clear, low bit
  /// first. It replaces any earlier bitmap of the rows, and the null policy only if `nulls` is
  /// given. The pointer, view or index of a null row may hold anything. An empty `bitmap` means no
  /// nulls, as in Arrow. Throws if it is too short.
  [[nodiscard]] BLOOMLINE_API Column with_validity(Bytes bitmap, std::size_t bit_offset = 0,
                                                   std::optional<Nulls> nulls = {}) const;

  /// Takes the bitmap as 64-bit words.
  template <detail::RangeOf<std::uint64_t> R>
  [[nodiscard]] Column with_validity(const R& words, std::size_t bit_offset = 0,
                                     std::optional<Nulls> nulls = {}) const {
    return with_validity(Bytes(std::ranges::data(words), 8 * std::ranges::size(words)), bit_offset,
                         nulls);
  }

  /// Returns the column with the null policy `nulls`. The default is `Nulls::miss`.
  [[nodiscard]] Column with_nulls(Nulls nulls) const noexcept {
    Column column = *this;
    column.data_.nulls_pass = nulls == Nulls::pass;
    return column;
  }

  /// Returns the column restricted to `rows`, in that order. It replaces any earlier selection.
  /// Result i of a batch call then belongs to `rows[i]`, and `select` writes row indices, which may
  /// overwrite `rows` from its start.
  [[nodiscard]] Column with_selection(std::span<const std::uint32_t> rows) const noexcept {
    Column column = *this;
    column.data_.selection = rows.data();
    column.data_.selected_count = rows.size();
    return column;
  }

  /// Takes the rows as `int32_t`, none of which may be negative.
  template <detail::RangeOf<std::int32_t> R>
  [[nodiscard]] Column with_selection(const R& rows) const noexcept {
    return with_selection(
        {reinterpret_cast<const std::uint32_t*>(std::ranges::data(rows)), std::ranges::size(rows)});
  }

  /// Returns the number of keys that a batch call sees: the selected rows, or all rows.
  [[nodiscard]] std::size_t size() const noexcept { return data_.selected_count; }

  // For the library's own use.
  explicit Column(const detail::ColumnData& data) noexcept : data_(data) {}
  [[nodiscard]] const detail::ColumnData& data() const noexcept { return data_; }

 private:
  Column(detail::ValueType type, const void* values, std::size_t row_count) noexcept {
    data_.values.data = values;
    data_.values.type = type;
    data_.values.value_count = data_.row_count = data_.selected_count = row_count;
  }

  template <class T>
  Column(const T* keys, std::size_t row_count) noexcept
      : Column(detail::get_value_type<T>(), keys, row_count) {
    if constexpr (std::same_as<T, std::string>) {
      data_.values.load_slices = detail::load_string_slices<T>;
    }
  }

  detail::ColumnData data_;
};

/// The keys of a batch call: a `Column`, or a range that converts to one.
template <class T>
concept Batch = KeyRange<T> || std::same_as<T, Column>;

/// Writes one hash for each row to `hashes`, to add or check as a 64-bit key. For one column that
/// is `hash(key)`. Several columns combine in order by `hash_combine`, and a null has `kNullHash`.
/// `hashes` must not overlap the columns. It allocates nothing. Throws if `columns` is empty, their
/// sizes differ, or `hashes` is too short.
BLOOMLINE_API void hash_batch(std::span<const Column> columns, std::span<std::uint64_t> hashes);

/// Takes the columns as a braced list.
inline void hash_batch(std::initializer_list<Column> columns, std::span<std::uint64_t> hashes) {
  hash_batch(std::span(columns.begin(), columns.size()), hashes);
}

/// Takes `column_count` columns from `get_column(index)`, which may be called several times for
/// each index.
BLOOMLINE_API void hash_batch(std::size_t column_count,
                              detail::FunctionRef<Column(std::size_t)> get_column,
                              std::span<std::uint64_t> hashes);

}  // namespace bloomline
