// nanobind's functions have no `__signature__`, and `help` does not list its free functions as
// functions. So each public one is wrapped in an object that forwards calls to it, and that takes
// its descriptive attributes from bloomline._signatures when they are asked for.
#include <array>

#include "classes/bindings.hpp"

// Python 3.11 declares PyMemberDef here. It must follow Python.h.
#include <structmember.h>

namespace bloomline::python {
namespace {

// It lives as long as the module, and so never releases `function`.
struct FunctionWrapper {
  PyObject base;
  vectorcallfunc call;
  PyObject* function;
  vectorcallfunc call_function;
};

PyObject* forward_call(PyObject* wrapper, PyObject* const* arguments, std::size_t argument_count,
                       PyObject* keyword_names) {
  const auto& fields = *reinterpret_cast<FunctionWrapper*>(wrapper);
  return fields.call_function(fields.function, arguments, argument_count, keyword_names);
}

PyObject* bind_to_instance(PyObject* wrapper, PyObject* instance, PyObject*) {
  return instance == nullptr ? Py_NewRef(wrapper) : PyMethod_New(wrapper, instance);
}

PyObject* get_described_attribute(PyObject* wrapper, void* name) {
  const nb::object module = nb::steal(PyImport_ImportModule("bloomline._signatures"));
  if (!module.is_valid()) return nullptr;
  return PyObject_CallMethod(module.ptr(), "get_attribute", "Os",
                             reinterpret_cast<FunctionWrapper*>(wrapper)->function,
                             static_cast<const char*>(name));
}

PyGetSetDef describe_attribute(const char* name) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the getter only reads its closure.
  return {name, get_described_attribute, nullptr, nullptr, const_cast<char*>(name)};
}

nb::object make_wrapper_type() {
  static std::array attributes = {describe_attribute("__signature__"),
                                  describe_attribute("__doc__"), describe_attribute("__name__"),
                                  describe_attribute("__qualname__"), PyGetSetDef{}};
  static std::array<PyMemberDef, 2> members = {
      {{"__vectorcalloffset__", T_PYSSIZET, offsetof(FunctionWrapper, call), READONLY, nullptr}}};
  std::array<PyType_Slot, 5> slots = {{{Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
                                       {Py_tp_descr_get, reinterpret_cast<void*>(bind_to_instance)},
                                       {Py_tp_getset, attributes.data()},
                                       {Py_tp_members, members.data()}}};
  // With these flags, the interpreter calls a method without making a bound one.
  PyType_Spec spec{"bloomline.function", sizeof(FunctionWrapper), 0,
                   Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR |
                       Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   slots.data()};
  return steal_or_throw(PyType_FromSpec(&spec));
}

// `scope` is the module or a class.
nb::dict copy_members(nb::handle scope) {
  return nb::cast<nb::dict>(scope.attr("__dict__").attr("copy")());
}

void wrap_functions(nb::handle scope, nb::handle wrapper_type) {
  for (const auto [name, member] : copy_members(scope)) {
    const std::string_view text = nb::str(name).c_str();
    if ((text.starts_with('_') && text != "__init__") ||
        !nb::hasattr(member.type(), "__nb_signature__")) {
      continue;
    }
    nb::object wrapper =
        steal_or_throw(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(wrapper_type.ptr()), 0));
    auto& fields = *reinterpret_cast<FunctionWrapper*>(wrapper.ptr());
    fields.call = forward_call;
    fields.call_function = PyVectorcall_Function(member.ptr());
    fields.function = member.inc_ref().ptr();
    if (scope.is_type() && !nb::hasattr(member.type(), "__get__")) {
      wrapper = steal_or_throw(PyStaticMethod_New(wrapper.ptr()));
    }
    nb::setattr(scope, name, wrapper);
  }
}

}  // namespace

void add_signatures(nb::module_& module) {
  const nb::object wrapper_type = make_wrapper_type();
  wrap_functions(module, wrapper_type);
  for (const nb::handle member : copy_members(module).values()) {
    if (!member.is_type()) continue;
    wrap_functions(member, wrapper_type);
    // Pickles and messages then name the public module.
    member.attr("__module__") = "bloomline";
  }
}

}  // namespace bloomline::python
