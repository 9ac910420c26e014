// The native part of bloomline.parquet.
#include <nanobind/stl/optional.h>

#include <algorithm>
#include <array>

#include "arguments.hpp"
#include "bloomline/parquet_column.hpp"
#include "classes/bindings.hpp"
#include "keys/key.hpp"
#include "keys/key_batch.hpp"

namespace bloomline::python {
namespace {

constexpr const char* kParquetCall = "select_row_groups";

// The values of an IN predicate, hashed for one column. Only one thread uses it.
class ParquetPredicate {
 public:
  ParquetPredicate(ParquetPhysicalType physical_type, std::int32_t type_length,
                   ParquetLogicalType logical_type, std::int32_t scale, nb::handle unit)
      : type_{physical_type, type_length, logical_type, scale, parse_time_unit(unit)} {}

  // Python objects may differ in type, so each is a column of one row.
  void add_value(nb::handle key) {
    std::visit([this](const auto& value) { add_decoded(value); },
               decode_key(key, kParquetCall).value);
  }

  void add_array(nb::handle keys) {
    KeyBatch batch(keys, kParquetCall);
    if (batch.is_hashed()) {
      raise_error(PyExc_TypeError, "{}: values must be one column, got several", kParquetCall);
    }
    const GilRelease gil_release(batch.is_large());
    batch.for_each_column([this](const Column& column, std::size_t) { add_column(column); });
  }

  [[nodiscard]] bool always_matches() const noexcept { return always_matches_; }

  [[nodiscard]] bool check_stored_filter(const nb::bytes& stored) const {
    const Bytes bytes(stored.data(), stored.size());
    const auto filter = ParquetColumnFilterView::open(type_, bytes, bytes.size());
    return std::ranges::any_of(
        probes_, [&](const ParquetColumnProbe& probe) { return filter.check_any(probe); });
  }

 private:
  void add_column(const Column& column) {
    always_matches_ |= probes_.emplace_back(type_, column).always_matches();
  }

  void add_decoded(std::monostate) {}
  void add_decoded(const Key auto& value) { add_column(std::span(&value, 1)); }
  void add_decoded(const TimeValue& value) {
    add_column(Column::from_times(std::span(&value.count, 1), value.unit));
  }

  void add_decoded(const DecimalValue& value) {
    std::array<std::byte, 32> unscaled{};
    // No column of keys is wider, but a DOUBLE or a long DECIMAL could hold the value.
    if (value.unscaled.size() > unscaled.size()) {
      always_matches_ = true;
      return;
    }
    if (value.unscaled.back() >= std::byte{0x80}) unscaled.fill(std::byte{0xff});
    std::ranges::copy(value.unscaled, unscaled.begin());
    add_column(Column::from_decimals(unscaled, unscaled.size(), value.scale));
  }

  ParquetColumnType type_;
  std::vector<ParquetColumnProbe> probes_;
  bool always_matches_ = false;
};

// Returns nothing if `prefix` ends inside the header.
std::optional<std::size_t> find_stored_size(const nb::bytes& prefix) {
  try {
    return parquet_stored_size({prefix.data(), prefix.size()});
  } catch (const Error& error) {
    if (error.code() != Error::Code::truncated) throw;
    return std::nullopt;
  }
}

}  // namespace

void bind_parquet(nb::module_& module) {
  nb::enum_<ParquetPhysicalType>(module, "ParquetPhysicalType")
      .value("BOOLEAN", ParquetPhysicalType::boolean)
      .value("INT32", ParquetPhysicalType::int32)
      .value("INT64", ParquetPhysicalType::int64)
      .value("INT96", ParquetPhysicalType::int96)
      .value("FLOAT", ParquetPhysicalType::float32)
      .value("DOUBLE", ParquetPhysicalType::float64)
      .value("BYTE_ARRAY", ParquetPhysicalType::byte_array)
      .value("FIXED_LEN_BYTE_ARRAY", ParquetPhysicalType::fixed_len_byte_array);
  nb::enum_<ParquetLogicalType>(module, "ParquetLogicalType")
      .value("NONE", ParquetLogicalType::none)
      .value("UNSIGNED_INTEGER", ParquetLogicalType::unsigned_integer)
      .value("DECIMAL", ParquetLogicalType::decimal)
      .value("DATE", ParquetLogicalType::date)
      .value("TIME", ParquetLogicalType::time)
      .value("TIMESTAMP", ParquetLogicalType::timestamp)
      .value("FLOAT16", ParquetLogicalType::float16)
      .value("OTHER", ParquetLogicalType::other);
  nb::class_<ParquetPredicate>(module, "ParquetPredicate")
      .def(nb::init<ParquetPhysicalType, std::int32_t, ParquetLogicalType, std::int32_t,
                    nb::handle>())
      .def("add_value", &ParquetPredicate::add_value, nb::arg("key").none())
      .def("add_array", &ParquetPredicate::add_array)
      .def("always_matches", &ParquetPredicate::always_matches)
      .def("check_stored_filter", &ParquetPredicate::check_stored_filter);
  module.def("find_parquet_stored_size", find_stored_size);
}

}  // namespace bloomline::python
