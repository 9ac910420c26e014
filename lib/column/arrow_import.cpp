// Column::from_arrow: describes an array of the Arrow C data interface without reading its rows.
#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <utility>

#include "base/bits.hpp"
#include "base/errors.hpp"
#include "bloomline/column.hpp"

namespace bloomline {
namespace detail::arrow_import {
namespace {

// The layout that a format string denotes.
struct FlatType {
  ValueType type;
  std::size_t element_bytes;  // Of buffer 1. Booleans and nulls have 0.
  TimeUnit unit = TimeUnit::nanoseconds;
  std::int32_t scale = 0;
};

// A format that ends in ':' is followed by parameters.
template <class T>
struct FormatEntry {
  std::string_view format;
  T value;
};

constexpr auto kFlatTypes = std::to_array<FormatEntry<FlatType>>({
    {"l", {ValueType::int64, 8}},
    {"u", {ValueType::offsets32, 4}},
    {"vu", {ValueType::arrow_view, 16}},
    {"U", {ValueType::offsets64, 8}},
    {"z", {ValueType::offsets32, 4}},
    {"vz", {ValueType::arrow_view, 16}},
    {"Z", {ValueType::offsets64, 8}},
    {"L", {ValueType::uint64, 8}},
    {"i", {ValueType::int32, 4}},
    {"I", {ValueType::uint32, 4}},
    {"s", {ValueType::int16, 2}},
    {"S", {ValueType::uint16, 2}},
    {"c", {ValueType::int8, 1}},
    {"C", {ValueType::uint8, 1}},
    {"g", {ValueType::float64, 8}},
    {"f", {ValueType::float32, 4}},
    {"e", {ValueType::float16, 2}},
    {"b", {ValueType::boolean, 0}},
    {"n", {ValueType::null, 0}},
    // A timestamp with a time zone counts from the epoch in UTC, so the zone changes no key.
    {"tss:", {ValueType::time64, 8, TimeUnit::seconds}},
    {"tsm:", {ValueType::time64, 8, TimeUnit::milliseconds}},
    {"tsu:", {ValueType::time64, 8, TimeUnit::microseconds}},
    {"tsn:", {ValueType::time64, 8, TimeUnit::nanoseconds}},
    {"tdD", {ValueType::time32, 4, TimeUnit::days}},
    {"tdm", {ValueType::time64, 8, TimeUnit::milliseconds}},
    {"tts", {ValueType::time32, 4, TimeUnit::seconds}},
    {"ttm", {ValueType::time32, 4, TimeUnit::milliseconds}},
    {"ttu", {ValueType::time64, 8, TimeUnit::microseconds}},
    {"ttn", {ValueType::time64, 8, TimeUnit::nanoseconds}},
    {"tDs", {ValueType::time64, 8, TimeUnit::seconds}},
    {"tDm", {ValueType::time64, 8, TimeUnit::milliseconds}},
    {"tDu", {ValueType::time64, 8, TimeUnit::microseconds}},
    {"tDn", {ValueType::time64, 8, TimeUnit::nanoseconds}},
});

constexpr auto kUnsupportedTypes = std::to_array<FormatEntry<std::string_view>>({
    {"+l", "list"},
    {"+L", "large list"},
    {"+vl", "list view"},
    {"+vL", "large list view"},
    {"+w:", "fixed-size list"},
    {"+s", "struct"},
    {"+m", "map"},
    {"+ud:", "dense union"},
    {"+us:", "sparse union"},
    {"+r", "run-end encoding inside another encoding"},
    {"tiM", "month interval"},
    {"tiD", "day-time interval"},
    {"tin", "month-day-nanosecond interval"},
});

// The extension types whose keys are their storage. Another one may hold integers as bytes, periods
// as ordinals, or true as any nonzero byte, and would then miss equal values.
constexpr auto kStorageExtensions = std::to_array<std::string_view>({"arrow.uuid", "arrow.json"});

template <class T, std::size_t kCount>
std::optional<T> find_entry(const std::array<FormatEntry<T>, kCount>& table,
                            std::string_view format) {
  for (const FormatEntry<T>& entry : table) {
    if (entry.format.ends_with(':') ? format.starts_with(entry.format) : format == entry.format) {
      return entry.value;
    }
  }
  return std::nullopt;
}

// Removes `prefix` and an integer from the start of `text`, or else leaves `text` as it is.
std::optional<std::int32_t> consume_integer(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return std::nullopt;
  std::int32_t value = 0;
  const char* const end = text.data() + text.size();
  const auto [number_end, error] = std::from_chars(text.data() + prefix.size(), end, value);
  if (error != std::errc{}) return std::nullopt;
  text = {number_end, end};
  return value;
}

FlatType parse_decimal_format(std::string_view format) {
  std::string_view remaining_text = format;
  const auto precision = consume_integer(remaining_text, "d:");
  const auto scale = consume_integer(remaining_text, ",");
  const std::int32_t bit_count = consume_integer(remaining_text, ",").value_or(128);
  if (!precision || !scale || !remaining_text.empty() ||
      !std::ranges::contains(std::array{32, 64, 128, 256}, bit_count)) {
    throw_error(Code::invalid_argument,
                "from_arrow: invalid decimal format '{}': expected 'd:PRECISION,SCALE' and an "
                "optional bit width of 32, 64, 128 or 256",
                format);
  }
  return {.type = ValueType::decimal,
          .element_bytes = static_cast<std::size_t>(bit_count / 8),
          .scale = *scale};
}

FlatType parse_fixed_size_binary_format(std::string_view format) {
  std::string_view remaining_text = format;
  const std::int32_t width = consume_integer(remaining_text, "w:").value_or(-1);
  if (width < 0 || !remaining_text.empty()) {
    throw_error(Code::invalid_argument,
                "from_arrow: invalid fixed-size binary format '{}': expected 'w:BYTES'", format);
  }
  return {ValueType::fixed_width, static_cast<std::size_t>(width)};
}

FlatType parse_format(std::string_view format) {
  if (const auto type = find_entry(kFlatTypes, format)) return *type;
  if (format.starts_with("d:")) return parse_decimal_format(format);
  if (format.starts_with("w:")) return parse_fixed_size_binary_format(format);
  throw_error(Code::unsupported,
              "from_arrow: unsupported type {} (format '{}'): expected a flat type other than an "
              "interval, or a dictionary or run-end encoding of one",
              find_entry(kUnsupportedTypes, format).value_or("unknown"), format);
}

// `metadata` is a count of pairs, and then each key and value after its length.
std::string_view find_extension_name(const char* metadata) {
  if (metadata == nullptr) return {};
  const auto read_length = [&metadata] {
    const auto length = load_unaligned<std::int32_t>(metadata);
    if (length < 0) {
      throw_error(Code::invalid_argument, "from_arrow: schema.metadata has the negative length {}",
                  length);
    }
    metadata += sizeof length;
    return static_cast<std::size_t>(length);
  };
  const auto read_string = [&] {
    const std::size_t length = read_length();
    return std::string_view(std::exchange(metadata, metadata + length), length);
  };
  for (std::size_t pair_count = read_length(); pair_count > 0; --pair_count) {
    const std::string_view key = read_string();
    const std::string_view value = read_string();
    if (key == "ARROW:extension:name") return value;
  }
  return {};
}

// A schema and its array, at any level.
class Node {
 public:
  // `name` is the path from the root, for messages.
  Node(const char* name, const ArrowSchema* schema, const ArrowArray* array)
      : name_(name), schema_(schema), array_(array) {
    if (schema == nullptr) throw_malformed("has no schema");
    if (array == nullptr) throw_malformed("is null");
    if (schema->release == nullptr) throw_malformed("has a released schema");
    if (array->release == nullptr) throw_malformed("is released");
    if (schema->format == nullptr) throw_malformed("has a schema whose format is null");
    if (array->length < 0 || array->offset < 0 || array->offset >= PTRDIFF_MAX - array->length) {
      throw_malformed("has length {} and offset {}: expected both non-negative, and a sum below {}",
                      array->length, array->offset, PTRDIFF_MAX);
    }
    if (schema->dictionary == nullptr && array->dictionary != nullptr) {
      throw_malformed("has a dictionary, but its schema has none");
    }
    const std::string_view extension = find_extension_name(schema->metadata);
    if (!extension.empty() && !std::ranges::contains(kStorageExtensions, extension)) {
      throw_error(Code::unsupported,
                  "from_arrow: unsupported extension type {}, whose values may differ from their "
                  "storage: cast {} to a built-in type",
                  extension, name);
    }
  }

  [[nodiscard]] Column import_column() const {
    if (schema_->dictionary != nullptr) return import_dictionary();
    return std::string_view(schema_->format) == "+r" ? import_run_ends() : import_flat();
  }

 private:
  template <class... Values>
  [[noreturn]] void throw_malformed(std::format_string<Values...> format, Values... values) const {
    throw_error(Code::invalid_argument, "from_arrow: {} {}", name_,
                std::vformat(format.get(), std::make_format_args(values...)));
  }

  [[nodiscard]] std::size_t get_length() const { return static_cast<std::size_t>(array_->length); }
  [[nodiscard]] std::size_t get_offset() const { return static_cast<std::size_t>(array_->offset); }

  [[nodiscard]] Column import_dictionary() const {
    const Column indices = import_flat();
    const Node values("array.dictionary", schema_->dictionary, array_->dictionary);
    return Column::from_dictionary(indices, values.import_child());
  }

  // The parent's offset counts rows, and each child's own offset counts runs.
  [[nodiscard]] Column import_run_ends() const {
    if (schema_->n_children != 2 || array_->n_children != 2) {
      throw_malformed("has {} children and its schema has {}: expected 2 for a run-end encoding",
                      array_->n_children, schema_->n_children);
    }
    if (schema_->children == nullptr || array_->children == nullptr) {
      throw_malformed("or its schema has a null list of children");
    }
    const Node ends("array.children[0]", schema_->children[0], array_->children[0]);
    const Node values("array.children[1]", schema_->children[1], array_->children[1]);
    if (ends.array_->null_count > 0) {
      ends.throw_malformed("has null_count {}: expected 0 for run ends", ends.array_->null_count);
    }
    ColumnData end_data = ends.import_child().data();
    ColumnData value_data = values.import_child().data();
    end_data.values.validity = {};
    // Arrow allows more values than runs.
    value_data.values.value_count = value_data.row_count = value_data.selected_count =
        std::min(value_data.row_count, end_data.row_count);
    return Column::from_run_ends(Column(end_data), Column(value_data), get_length(), get_offset());
  }

  [[nodiscard]] Column import_child() const {
    if (schema_->dictionary != nullptr) {
      throw_error(Code::unsupported,
                  "from_arrow: unsupported type dictionary inside another encoding: expected a "
                  "flat type for {}",
                  name_);
    }
    return import_flat();
  }

  [[nodiscard]] Column import_flat() const {
    const FlatType flat = parse_format(schema_->format);
    ColumnData column;
    ValueArray& values = column.values;
    values.type = flat.type;
    values.unit = flat.unit;
    values.scale = flat.scale;
    values.value_count = column.row_count = column.selected_count = get_length();
    // The null type has no buffers, though some producers export one.
    if (flat.type == ValueType::null) return Column(column);

    const bool has_offsets = flat.type == ValueType::offsets32 || flat.type == ValueType::offsets64;
    const bool has_views = flat.type == ValueType::arrow_view;
    require_buffer_count(has_offsets || has_views ? 3 : 2, has_views);
    values.validity = import_validity();
    values.data = locate_first_element(flat);
    if (has_offsets) {
      values.string_bytes = import_string_bytes(values);
    } else if (has_views) {
      values.data_buffers = import_data_buffers();
    } else if (flat.type == ValueType::boolean) {
      values.bit_offset = get_offset();
    } else {
      values.width = flat.element_bytes;
    }
    return Column(column);
  }

  void require_buffer_count(std::int64_t expected_count, bool allows_more) const {
    if (allows_more ? array_->n_buffers < expected_count : array_->n_buffers != expected_count) {
      throw_malformed("has n_buffers {}: expected {}{} for format '{}'", array_->n_buffers,
                      allows_more ? "at least " : "", expected_count, schema_->format);
    }
    if (array_->buffers == nullptr) throw_malformed("has a null list of buffers");
  }

  // A buffer may be null if it would be empty.
  [[nodiscard]] const void* get_buffer(std::int64_t index, bool is_empty) const {
    static constexpr std::uint64_t kEmptyBuffer = 0;
    if (array_->buffers[index] != nullptr) return array_->buffers[index];
    if (!is_empty) throw_malformed("has a null buffers[{}], which must hold data", index);
    return &kEmptyBuffer;
  }

  // A null_count of -1 is unknown, so the bitmap decides if there is one.
  [[nodiscard]] Validity import_validity() const {
    if (array_->null_count < -1) {
      throw_malformed("has null_count {}: expected at least -1", array_->null_count);
    }
    if (array_->null_count == 0 || array_->length == 0) return {};
    if (array_->null_count > 0 && array_->buffers[0] == nullptr) {
      throw_malformed("has null_count {}, but no validity bitmap", array_->null_count);
    }
    return {static_cast<const std::uint8_t*>(array_->buffers[0]), get_offset()};
  }

  [[nodiscard]] const void* locate_first_element(const FlatType& flat) const {
    if (array_->length == 0) return get_buffer(1, true);
    if (flat.element_bytes == 0) return get_buffer(1, flat.type != ValueType::boolean);
    if (get_offset() + get_length() >= PTRDIFF_MAX / flat.element_bytes) {
      throw_malformed(
          "has length {} and offset {}, which exceed the address space at {} bytes each",
          array_->length, array_->offset, flat.element_bytes);
    }
    return offset_bytes(get_buffer(1, false), get_offset() * flat.element_bytes);
  }

  // The interface gives no size for this buffer, so the last offset is its bound.
  [[nodiscard]] ByteSlice import_string_bytes(const ValueArray& values) const {
    const std::int64_t size = array_->length == 0 ? 0
                              : values.type == ValueType::offsets32
                                  ? load_unaligned<std::int32_t>(values.data, get_length())
                                  : load_unaligned<std::int64_t>(values.data, get_length());
    if (size < 0) throw_malformed("has the last offset {}: expected at least 0", size);
    return {get_buffer(2, size == 0), static_cast<std::size_t>(size)};
  }

  // The data buffers follow the views, and the last buffer holds their sizes.
  [[nodiscard]] BufferList import_data_buffers() const {
    const auto count = static_cast<std::size_t>(array_->n_buffers - 3);
    return {static_cast<const void*>(array_->buffers + 2),
            static_cast<const std::int64_t*>(get_buffer(array_->n_buffers - 1, count == 0)), count};
  }

  const char* name_;
  const ArrowSchema* schema_;
  const ArrowArray* array_;
};

}  // namespace
}  // namespace detail::arrow_import

Column Column::from_arrow(const ArrowSchema& schema, const ArrowArray& array) {
  return detail::arrow_import::Node("array", &schema, &array).import_column();
}

}  // namespace bloomline
