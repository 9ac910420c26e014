// Reads the values of a Column, which its public interface hides. No other file of the package uses
// the library's detail::ColumnData.
//
// The *values* of a column are its rows, its dictionary, or the values of its runs. The functions
// take the columns that the package makes, which have no selection. They need no GIL.
#pragma once

#include <array>
#include <cstring>
#include <optional>
#include <vector>

#include "bloomline/column.hpp"
#include "keys/key_context.hpp"

namespace bloomline::python {

KeyCategory get_category(const Column& column);

// Returns false if no row can be a NaN.
bool may_have_nan(const Column& column);

// Returns false if no row can be a null or a NaN.
bool may_have_missing_values(const Column& column);

// Returns false if the column has no offsets, views, indices or run ends.
bool may_be_invalid(const Column& column);

// Returns `row_count` rows of `column` from `first_row` on, in place.
Column slice_column(const Column& column, std::size_t first_row, std::size_t row_count);

// Returns the fewest rows that a slice of `column` should have. A call processes a small dictionary
// once, so its slices must be long enough to amortize that.
std::size_t get_min_slice_size(const Column& column);

// Returns the values of `column` as a plain column.
Column get_values(const Column& column);

// Returns `column` with the rows of the plain column `values`, equal in number, as its values.
Column replace_values(const Column& column, const Column& values);

// Returns a bitmap of the rows that are not null, which is empty if no row is null. It hashes no
// value. It throws what a batch call would throw for invalid offsets, views, indices or run ends,
// with `call` in the message.
std::vector<std::uint8_t> compute_validity(const Column& column, const char* call);

// Throws as compute_validity does.
inline void validate_column(const Column& column, const char* call) {
  compute_validity(column, call);
}

// Calls visit(row) for each null row of `column`, in order. Throws as compute_validity does.
void for_each_null(const Column& column, const char* call, auto visit) {
  const std::vector<std::uint8_t> validity = compute_validity(column, call);
  if (validity.empty()) return;
  for (std::size_t row = 0; row < column.size(); ++row) {
    if ((validity[row / 8] >> row % 8 & 1) == 0) visit(row);
  }
}

// How a 64-bit count represents a value.
struct CountType {
  enum class Kind : std::uint8_t { none, signed_integer, unsigned_integer, time };

  Kind kind = Kind::none;
  TimeUnit unit{};  // For Kind::time.

  friend bool operator==(const CountType&, const CountType&) = default;
};

// Writes each row of a column of integers or times to `counts`, in the column's own unit, and
// returns their type. The count of a null is unspecified. Any other column has Kind::none.
CountType read_counts(const Column& column, std::span<std::uint64_t> counts);

// Returns whether a value of a column of times is earlier than `days` after 1970-01-01.
bool has_time_before(const Column& column, std::int64_t days);

struct StringValue {
  std::string_view text;
  const char* readable_end;  // The bytes from `text` up to here may be read.
};

// Random access to the values of a column.
class ValueReader {
 public:
  explicit ValueReader(const Column& column) noexcept : values_(column.data().values) {}

  [[nodiscard]] bool is_null(std::size_t index) const noexcept {
    const auto [bits, bit_offset] = values_.validity;
    return bits != nullptr && (bits[(bit_offset + index) / 8] >> (bit_offset + index) % 8 & 1) == 0;
  }

  // Calls visit(get_string) with the function of the column's layout. get_string(index) returns the
  // StringValue of a value that is not null, and that validate_column has checked.
  void visit_strings(auto visit) const {
    using enum detail::ValueType;
    switch (values_.type) {
      case offsets32:
        return visit([*this](std::size_t i) { return get_by_offset<std::int32_t>(i); });
      case offsets64:
        return visit([*this](std::size_t i) { return get_by_offset<std::int64_t>(i); });
      case arrow_view: return visit([*this](std::size_t i) { return get_by_view(i); });
      default: return visit([*this](std::size_t i) { return get_by_width_or_pointer(i); });
    }
  }

  // If the layout stores strings back to back, returns the bytes of the `offsets.size() - 1` values
  // from `first` on, nulls included, and writes their offsets within those bytes.
  [[nodiscard]] std::optional<std::string_view> find_adjacent_strings(
      std::size_t first, std::span<std::uint32_t> offsets) const noexcept;

  template <class T>
  [[nodiscard]] T load(std::size_t index) const noexcept {
    T element;
    std::memcpy(&element, get_data() + index * sizeof element, sizeof element);
    return element;
  }

 private:
  struct ArrowView {
    std::uint32_t size, prefix, buffer_index, offset;
  };
  static constexpr std::size_t kMaxInlineBytes = 12;

  [[nodiscard]] const char* get_data() const noexcept {
    return static_cast<const char*>(values_.data);
  }

  template <class Offset>
  [[nodiscard]] StringValue get_by_offset(std::size_t index) const noexcept {
    const auto* const bytes = static_cast<const char*>(values_.string_bytes.data);
    return {{bytes + load<Offset>(index), bytes + load<Offset>(index + 1)},
            bytes + values_.string_bytes.size};
  }

  // Both forms of a view are computed and one is selected, because a branch would be unpredictable.
  [[nodiscard]] StringValue get_by_view(std::size_t index) const noexcept {
    const auto view = load<ArrowView>(index);
    const char* const inline_text = get_data() + index * sizeof view + sizeof view.size;
    const char* const views_end = get_data() + values_.value_count * sizeof view;
    const detail::BufferList& list = values_.data_buffers;
    if (list.count == 0) return {{inline_text, view.size}, views_end};
    const bool is_long = view.size > kMaxInlineBytes;
    const std::uint32_t mask = 0U - is_long;
    const char* const buffer =
        static_cast<const char* const*>(list.buffers)[view.buffer_index & mask];
    const std::array starts = {inline_text, buffer + (view.offset & mask)};
    const std::array ends = {views_end, buffer + list.sizes[view.buffer_index & mask]};
    return {{starts[is_long], view.size}, ends[is_long]};
  }

  [[nodiscard]] StringValue get_by_width_or_pointer(std::size_t index) const noexcept {
    if (values_.type == detail::ValueType::fixed_width) {
      return {{get_data() + index * values_.width, values_.width},
              get_data() + values_.value_count * values_.width};
    }
    const auto [data, size] = load<ByteSlice>(index);
    return {{static_cast<const char*>(data), size}, static_cast<const char*>(data) + size};
  }

  detail::ValueArray values_;
};

}  // namespace bloomline::python
