#include "keys/numpy_column.hpp"

#include <algorithm>
#include <cstring>

#include "bloomline/error.hpp"

namespace bloomline::python {
namespace {

constexpr std::size_t kSliceBytes = std::size_t{256} << 10;
constexpr std::int64_t kNotATime = INT64_MIN;

// NumPy's buffer formats for `S`, `U` and unstructured `V` arrays.
constexpr char kBytesCode = 's';
constexpr char kTextCode = 'w';
constexpr char kVoidCode = 'x';

char parse_type_code(std::string_view format) {
  if (format.size() > 1) {
    format.remove_prefix(std::min(format.find_first_not_of("@=<0123456789"), format.size()));
  }
  return format.size() == 1 && std::string_view("?bhilqBHILQefdswx").contains(format[0]) ? format[0]
                                                                                         : '\0';
}

template <class T>
T load_item(const std::byte* address) noexcept {
  T item;
  std::memcpy(&item, address, sizeof item);
  return item;
}

template <class T>
std::span<const T> view_items(const std::byte* items, std::size_t count) {
  return {reinterpret_cast<const T*>(items), count};
}

template <class Signed>
Column view_integers(const std::byte* items, std::size_t count, bool is_signed) {
  return is_signed ? Column(view_items<Signed>(items, count))
                   : Column(view_items<std::make_unsigned_t<Signed>>(items, count));
}

// Returns the number of units before the zero padding.
template <class Unit>
std::size_t get_unpadded_length(const std::byte* item, std::size_t item_size) noexcept {
  // Eight bytes at a time first, because the padding is often longer than the string.
  while (item_size >= 8 && load_item<std::uint64_t>(item + item_size - 8) == 0) item_size -= 8;
  std::size_t length = item_size / sizeof(Unit);
  while (length > 0 && load_item<Unit>(item + (length - 1) * sizeof(Unit)) == 0) --length;
  return length;
}

// Writes at most four bytes for each code point, and returns the end. Python's own encoder needs an
// object and the GIL for each string.
std::byte* encode_utf8(const std::byte* code_points, std::size_t length, std::byte* output) {
  for (std::size_t i = 0; i < length; ++i) {
    const auto code_point = load_item<std::uint32_t>(code_points + 4 * i);
    if (code_point < 0x80) [[likely]] {
      *output++ = static_cast<std::byte>(code_point);
      continue;
    }
    int continuation_count = 1 + (code_point >= 0x800) + (code_point >= 0x10000);
    *output++ = static_cast<std::byte>(0xff80U >> continuation_count |
                                       code_point >> 6 * continuation_count);
    while (continuation_count-- > 0) {
      *output++ = static_cast<std::byte>(0x80 | (code_point >> 6 * continuation_count & 0x3f));
    }
  }
  return output;
}

bool is_encodable(const std::byte* code_points, std::size_t length) noexcept {
  std::uint32_t invalid_count = 0;
  for (std::size_t i = 0; i < length; ++i) {
    const auto code_point = load_item<std::uint32_t>(code_points + 4 * i);
    invalid_count += (code_point - 0xd800 < 0x800) + (code_point > 0x10ffff);
  }
  return invalid_count == 0;
}

}  // namespace

NumpyColumn::NumpyColumn(nb::handle values, nb::handle mask, std::optional<TimeUnit> unit)
    : values_(values, PyBUF_RECORDS_RO), unit_(unit), type_code_(parse_type_code(values_->format)) {
  if (!mask.is_none()) mask_.emplace(mask, PyBUF_STRIDED_RO);
}

bool NumpyColumn::is_supported() const noexcept { return type_code_ != '\0' && values_->ndim == 1; }

std::size_t NumpyColumn::size() const noexcept {
  return static_cast<std::size_t>(values_->shape[0]);
}

std::size_t NumpyColumn::get_item_size() const noexcept {
  return static_cast<std::size_t>(values_->itemsize);
}

bool NumpyColumn::is_contiguous() const noexcept {
  return values_->strides[0] == values_->itemsize;
}

const std::byte* NumpyColumn::find_row(std::size_t row) const noexcept {
  return static_cast<const std::byte*>(values_->buf) +
         static_cast<Py_ssize_t>(row) * values_->strides[0];
}

bool NumpyColumn::has_padded_strings() const noexcept {
  return type_code_ == kBytesCode || type_code_ == kTextCode;
}

KeyCategory NumpyColumn::get_category() const noexcept {
  if (has_padded_strings() || type_code_ == kVoidCode) return KeyCategory::text;
  return unit_ ? KeyCategory::time : KeyCategory::number;
}

std::size_t NumpyColumn::get_max_slice_size() const noexcept {
  return 1 + kSliceBytes / std::max<std::size_t>(get_item_size(), 8);
}

void NumpyColumn::validate_text(std::size_t first_row, std::size_t row_count,
                                const char* call) const {
  if (type_code_ != kTextCode) return;
  const std::size_t length = get_item_size() / 4;
  if (is_contiguous() && is_encodable(find_row(first_row), row_count * length)) return;
  for (std::size_t row = first_row; row < first_row + row_count; ++row) {
    if (is_encodable(find_row(row), length)) continue;
    throw Error(Error::Code::invalid_argument, std::string(call) + ": keys[" + std::to_string(row) +
                                                   "] has a code point that UTF-8 cannot encode");
  }
}

Column NumpyColumn::read_slice(std::size_t first_row, std::size_t row_count,
                               NumpySliceBuffers& buffers, const char* call) const {
  validate_text(first_row, row_count, call);
  const Column column =
      has_padded_strings()
          ? read_padded_strings(first_row, row_count, buffers)
          : read_fixed_size_values(gather_items(first_row, row_count, buffers.bytes), row_count);
  if (!mask_ && !unit_) return column;
  return column.with_validity(pack_validity(first_row, row_count, buffers.validity));
}

const std::byte* NumpyColumn::gather_items(std::size_t first_row, std::size_t row_count,
                                           std::vector<std::byte>& bytes) const {
  if (is_contiguous()) return find_row(first_row);
  bytes.resize(row_count * get_item_size());
  const auto gather = [source = find_row(first_row), stride = values_->strides[0],
                       output = bytes.data(), row_count](auto item_size) {
    for (std::size_t i = 0; i < row_count; ++i) {
      std::memcpy(output + i * item_size, source + static_cast<Py_ssize_t>(i) * stride, item_size);
    }
  };
  // A constant size turns each memcpy into one load and one store.
  switch (get_item_size()) {
    case 4: gather(std::integral_constant<std::size_t, 4>()); break;
    case 8: gather(std::integral_constant<std::size_t, 8>()); break;
    default: gather(get_item_size());
  }
  return bytes.data();
}

Column NumpyColumn::read_fixed_size_values(const std::byte* items, std::size_t row_count) const {
  if (unit_) return Column::from_times(view_items<std::int64_t>(items, row_count), *unit_);
  switch (type_code_) {
    case 'e': return Column::from_half_floats(view_items<std::uint16_t>(items, row_count));
    case 'f': return view_items<float>(items, row_count);
    case 'd': return view_items<double>(items, row_count);
    case kVoidCode:
      return Column::fixed_width({items, row_count * get_item_size()}, get_item_size());
    default: break;
  }
  const bool is_signed = type_code_ >= 'a';  // The other codes are capitals, and '?'.
  switch (get_item_size()) {
    case 1: return view_integers<std::int8_t>(items, row_count, is_signed);
    case 2: return view_integers<std::int16_t>(items, row_count, is_signed);
    case 4: return view_integers<std::int32_t>(items, row_count, is_signed);
    default: return view_integers<std::int64_t>(items, row_count, is_signed);
  }
}

Column NumpyColumn::read_padded_strings(std::size_t first_row, std::size_t row_count,
                                        NumpySliceBuffers& buffers) const {
  const std::size_t item_size = get_item_size();
  buffers.strings.resize(row_count);
  if (type_code_ == kTextCode) buffers.bytes.resize(row_count * item_size);
  std::byte* output = buffers.bytes.data();
  for (std::size_t i = 0; i < row_count; ++i) {
    const std::byte* const item = find_row(first_row + i);
    if (type_code_ == kBytesCode) {
      buffers.strings[i] = {item, get_unpadded_length<std::uint8_t>(item, item_size)};
    } else {
      const std::byte* const start = output;
      output = encode_utf8(item, get_unpadded_length<std::uint32_t>(item, item_size), output);
      buffers.strings[i] = {start, static_cast<std::size_t>(output - start)};
    }
  }
  return Column::from_slices(buffers.strings);
}

Bytes NumpyColumn::pack_validity(std::size_t first_row, std::size_t row_count,
                                 std::vector<std::uint8_t>& validity) const {
  validity.assign((row_count + 7) / 8, 0xff);
  const auto clear_nulls = [&](auto is_null) {
    for (std::size_t first = 0; first < row_count; first += 8) {
      unsigned null_bits = 0;
      for (std::size_t bit = 0; bit < std::min<std::size_t>(8, row_count - first); ++bit) {
        null_bits |= unsigned{is_null(first_row + first + bit)} << bit;
      }
      validity[first / 8] &= static_cast<std::uint8_t>(~null_bits);
    }
  };
  if (mask_) {
    const auto* const mask = static_cast<const std::uint8_t*>((*mask_)->buf);
    const Py_ssize_t stride = (*mask_)->strides[0];
    clear_nulls([=](std::size_t row) { return mask[static_cast<Py_ssize_t>(row) * stride] != 0; });
  }
  if (unit_) {
    clear_nulls(
        [&](std::size_t row) { return load_item<std::int64_t>(find_row(row)) == kNotATime; });
  }
  return validity;
}

}  // namespace bloomline::python
