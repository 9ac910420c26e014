// The native part of bloomline.parquet.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "arguments.hpp"
#include "bloomline/detail/parquet_in_list.hpp"
#include "classes/bindings.hpp"
#include "keys/column_values.hpp"
#include "keys/key.hpp"
#include "threads/slice_loop.hpp"

namespace bloomline::python {
namespace {

constexpr const char* kParquetCall = "select_row_groups";

// 1900-01-01. Spark's legacy calendar shifts earlier dates and timestamps, depending on the zone.
constexpr std::int64_t kLegacyCalendarEndDays = -25'567;

constexpr std::size_t kUuidBytes = 16;

// The names are pyarrow's.
constexpr Named<ParquetPhysicalType> kPhysicalTypeNames[] = {
    {"BOOLEAN", ParquetPhysicalType::boolean},
    {"INT32", ParquetPhysicalType::int32},
    {"INT64", ParquetPhysicalType::int64},
    {"INT96", ParquetPhysicalType::int96},
    {"FLOAT", ParquetPhysicalType::float32},
    {"DOUBLE", ParquetPhysicalType::float64},
    {"BYTE_ARRAY", ParquetPhysicalType::byte_array},
    {"FIXED_LEN_BYTE_ARRAY", ParquetPhysicalType::fixed_len_byte_array}};

ParquetLogicalType parse_logical_type(nb::handle name, bool is_signed) {
  using enum ParquetLogicalType;
  constexpr Named<ParquetLogicalType> kNames[] = {
      {"NONE", none}, {"INT", none},  {"STRING", none},         {"ENUM", none},
      {"JSON", none}, {"BSON", none}, {"UUID", none},           {"DECIMAL", decimal},
      {"DATE", date}, {"TIME", time}, {"TIMESTAMP", timestamp}, {"FLOAT16", float16}};
  for (const auto& entry : kNames) {
    if (is_text(name, entry.name)) return is_signed ? entry.value : unsigned_integer;
  }
  return other;
}

// Parses 32 hexadecimal digits, among which hyphens and braces are ignored.
std::optional<std::string> parse_uuid(std::string text) {
  std::erase_if(text, [](char character) { return std::string_view("-{}").contains(character); });
  if (text.size() != 2 * kUuidBytes) return std::nullopt;
  std::string bytes;
  for (const char* digits = text.data(); bytes.size() < kUuidBytes; digits += 2) {
    std::uint8_t byte = 0;
    if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return std::nullopt;
    bytes.push_back(static_cast<char>(byte));
  }
  return bytes;
}

// An InList of Python's keys. One thread fills it, and any number may then read it.
class ParquetPredicate : public detail::parquet::InList {
 public:
  ParquetPredicate(nb::handle physical_type, std::int32_t type_length, nb::handle logical_type,
                   bool is_signed, std::int32_t scale, nb::handle unit, bool has_legacy_calendar)
      : InList({parse_name(physical_type, kPhysicalTypeNames, kParquetCall, "physical_type"),
                type_length, parse_logical_type(logical_type, is_signed), scale,
                parse_time_unit(unit)}),
        type_length_(static_cast<std::size_t>(type_length)),
        has_legacy_calendar_(has_legacy_calendar) {}

  // Python objects may differ in type, so each is a column of one row.
  void add_value(nb::handle key) {
    std::visit([this](const auto& value) { add_decoded(value); },
               decode_key(key, kParquetCall).value);
  }

  void add_array(nb::handle keys) {
    KeyBatch batch(keys, {kParquetCall});
    if (batch.has_opaque_hashes()) {
      raise_error(PyExc_TypeError, "{}: values must be one column, got several", kParquetCall);
    }
    do {
      for_each_slice(batch, Threads::one, [&](const KeySlice& slice) { add_column(slice.keys); });
    } while (batch.read_next_part());
  }

 private:
  void add_column(const Column& column) {
    const KeyCategory category = get_category(column);
    if (category == KeyCategory::text && type_length_ > 0) {
      add_fixed_length_strings(column);
      return;
    }
    add_keys(column.data());
    if (category == KeyCategory::time && has_legacy_calendar_ &&
        has_time_before(column, kLegacyCalendarEndDays)) {
      add_ambiguous_key();
    }
  }

  // Restores what sources drop from the values of a FIXED_LEN_BYTE_ARRAY: NumPy strips trailing
  // zero bytes, and DuckDB exports a UUID as text. Such a string could match nothing as it is.
  void add_fixed_length_strings(const Column& column) {
    const std::size_t length = type_length_;
    const Column values = get_values(column);
    validate_column(values, kParquetCall);
    const ValueReader reader(values);
    std::string bytes(values.size() * length, '\0');
    std::vector<std::uint8_t> validity((values.size() + 7) / 8);
    reader.visit_strings([&](auto get_string) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (reader.is_null(i)) continue;
        std::string_view text = get_string(i).text;
        const bool may_be_uuid = length == kUuidBytes && text.size() > length;
        const std::optional uuid = may_be_uuid ? parse_uuid(std::string(text)) : std::nullopt;
        if (uuid) text = *uuid;
        if (text.size() > length) continue;
        text.copy(&bytes[i * length], length);
        validity[i / 8] |= static_cast<std::uint8_t>(1U << i % 8);
      }
    });
    const Column padded = Column::fixed_width(bytes, length).with_validity(validity);
    add_keys(replace_values(column, padded).data());
  }

  void add_decoded(std::monostate) {}
  void add_decoded(const Key auto& value) { add_column(std::span(&value, 1)); }
  void add_decoded(std::string_view value) {
    const ByteSlice slice{value.data(), value.size()};
    add_column(Column::from_slices({&slice, 1}));
  }
  void add_decoded(const TimeValue& value) {
    add_column(Column::from_times(std::span(&value.count, 1), value.unit));
  }

  void add_decoded(const DecimalValue& value) {
    std::array<std::byte, 32> unscaled{};
    // No column of keys is wider, but a DOUBLE or a long DECIMAL could represent the value.
    if (value.unscaled.size() > unscaled.size()) {
      add_ambiguous_key();
      return;
    }
    if (value.unscaled.back() >= std::byte{0x80}) unscaled.fill(std::byte{0xff});
    std::ranges::copy(value.unscaled, unscaled.begin());
    add_column(Column::from_decimals(unscaled, unscaled.size(), value.scale));
  }

  std::size_t type_length_;
  bool has_legacy_calendar_;
};

Bytes view_bytes(const nb::bytes& bytes) { return {bytes.data(), bytes.size()}; }

}  // namespace

void bind_parquet(nb::module_& module) {
  using Self = const ParquetPredicate&;
  using Candidates = ParquetPredicate::Candidates;
  nb::class_<ParquetPredicate>(module, "ParquetPredicate")
      .def(nb::init<nb::handle, std::int32_t, nb::handle, bool, std::int32_t, nb::handle, bool>())
      .def("add_value", &ParquetPredicate::add_value, nb::arg("key").none())
      .def("add_array", &ParquetPredicate::add_array)
      .def("sort_values", &ParquetPredicate::sort_values)
      .def("always_matches", &ParquetPredicate::always_matches)
      .def("__len__", &ParquetPredicate::size)
      .def("intersects", [](Self self, Self other) { return self.intersects(other); })
      .def("find_candidates",
           [](Self self, const nb::bytes& min, const nb::bytes& max) {
             return self.find_candidates({min.c_str(), min.size()}, {max.c_str(), max.size()});
           })
      .def("check_filter",
           [](Self self, Candidates candidates, const nb::bytes& stored) {
             return self.check_filter(candidates, view_bytes(stored));
           })
      .def("locate_blocks", &ParquetPredicate::locate_blocks)
      .def("check_blocks", [](Self self, Candidates candidates, std::size_t stored_size,
                              const nb::bytes& contents) {
        return self.check_blocks(candidates, stored_size, view_bytes(contents));
      });
  module.def("get_parquet_stored_size",
             [](const nb::bytes& prefix) { return parquet_stored_size(view_bytes(prefix)); });
}

}  // namespace bloomline::python
