#include "interpreter.hpp"

namespace bloomline::python {
namespace {

Imports imported_objects;

}  // namespace

const Imports& get_imports() noexcept { return imported_objects; }

nb::object import_from(const char* module_name, const char* name) {
  return nb::module_::import_(module_name).attr(name);
}

void initialize_imports() {
  const nb::object make_dtype = import_from("numpy", "dtype");
  imported_objects = {
      .ndarray = import_from("numpy", "ndarray").release(),
      .empty = import_from("numpy", "empty").release(),
      .bool_dtype = make_dtype("bool").release(),
      .uint32_dtype = make_dtype("uint32").release(),
      .uint64_dtype = make_dtype("uint64").release(),
      .numpy_integer = import_from("numpy", "integer").release(),
      .timedelta64 = import_from("numpy", "timedelta64").release(),
      .convert_key = import_from("bloomline._keys", "convert_key").release(),
      .scaled_integer_type = import_from("bloomline._keys", "ScaledInteger").release(),
      .time_count_type = import_from("bloomline._keys", "TimeCount").release(),
      .prepare_batch = import_from("bloomline._batches", "prepare_batch").release(),
      .separate_columns_type = import_from("bloomline._batches", "SeparateColumns").release(),
      .numpy_values_type = import_from("bloomline._batches", "NumpyValues").release(),
      .arrow_values_type = import_from("bloomline._batches", "ArrowValues").release(),
      .hashes_type = import_from("bloomline._types", "Hashes").release(),
      .corrupt_error = import_from("bloomline._types", "CorruptFilterError").release(),
      .incompatible_error = import_from("bloomline._types", "IncompatibleFilterError").release(),
      .check_name = steal_or_throw(PyUnicode_InternFromString("check")).release(),
      .general_add_name = steal_or_throw(PyUnicode_InternFromString("_add")).release(),
      .set_wakeup_fd = import_from("signal", "set_wakeup_fd").release(),
  };
}

}  // namespace bloomline::python
