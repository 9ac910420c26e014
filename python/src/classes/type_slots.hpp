// `key in filter` and `filter.add(key)` as plain C API functions, because nanobind's dispatch costs
// as much as the operation. Each handles common keys on an idle filter, and passes any other call
// to the general method.
#pragma once

#include <array>

#include "classes/common_methods.hpp"

namespace bloomline::python {

[[gnu::noinline]] inline int call_general_check(PyObject* object, PyObject* key) noexcept {
  const nb::object result =
      nb::steal(PyObject_CallMethodOneArg(object, get_imports().check_name.ptr(), key));
  return result.is_valid() ? result.ptr() == Py_True : -1;
}

template <class Self>
int contains_key(PyObject* object, PyObject* key) noexcept {
  const Self& self = *nb::inst_ptr<Self>(object);
  std::uint64_t key_hash = 0;
  const auto check = [&](const auto& filter) -> int {
    if (self.is_idle() && try_hash_common_key(key, get_key_rules(filter), key_hash)) [[likely]] {
      return filter.check(key_hash);
    }
    return call_general_check(object, key);
  };
  if constexpr (Self::kHasView) {
    if (self.mapped_view) return check(*self.mapped_view);
  }
  return check(self.value);
}

template <class Self>
PyObject* add_key_directly(PyObject* object, PyObject* key) noexcept {
  Self& self = *nb::inst_ptr<Self>(object);
  std::uint64_t key_hash = 0;
  if (self.is_idle() && !self.is_read_only &&
      try_hash_common_key(key, get_key_rules(self.value), key_hash)) [[likely]] {
    try {
      self.value.add(key_hash);
      Py_RETURN_NONE;
    } catch (...) {  // NOLINT(bugprone-empty-catch)
      // A ScalableFilter could not grow. The general method repeats the add, and raises.
    }
  }
  return PyObject_CallMethodOneArg(object, get_imports().general_add_name.ptr(), key);
}

// Only the factories make instances, so the functions above never see an uninitialized one.
inline PyObject* raise_no_constructor(PyTypeObject* type, PyObject*, PyObject*) noexcept {
  return PyErr_Format(PyExc_TypeError, "%s has no constructor: call %s.for_fpr(key_count, fpr)",
                      type->tp_name, type->tp_name);
}

// The class must also define `check` and `_add`.
template <class Self>
nb::type_slots get_filter_slots() {
  static std::array<PyMethodDef, 2> methods = {{
      {"add", add_key_directly<Self>, METH_O,
       "add($self, key, /)\n--\n\nAdd `key`, unless it is null."},
      {},
  }};
  static const std::array<PyType_Slot, 4> kSlots = {{
      {Py_sq_contains, reinterpret_cast<void*>(contains_key<Self>)},
      {Py_tp_methods, methods.data()},
      {Py_tp_new, reinterpret_cast<void*>(raise_no_constructor)},
      {},
  }};
  return kSlots.data();
}

}  // namespace bloomline::python
