// The methods that several classes share. `Self` is a Synchronized filter or builder.
#pragma once

#include <functional>

#include "arguments.hpp"
#include "keys/key.hpp"
#include "threads/slice_loop.hpp"
#include "threads/synchronized.hpp"

namespace bloomline::python {

template <class T>
KeyRules get_key_rules(const T& filter) noexcept {
  return {filter.key_kind(), filter.get_key_normalization()};
}

// Returns the context in which `call` reads keys for `self`.
template <class Self>
KeyContext make_context(const Self& self, const char* call,
                        IncompleteRows* incomplete_rows = nullptr) {
  return {call, self.read([](const auto& object) { return get_key_rules(object); }),
          incomplete_rows};
}

// Returns `method`, which reads all the memory of its object, as one that Ctrl-C interrupts.
template <class Self>
auto make_interruptible(auto method) {
  return [method](const Self& self) {
    return call_interruptibly(self.get_size_bytes(), [method, &self, owner = nb::find(self)] {
      return nb::cast(method(self));
    });
  };
}

// Whether a getter takes constant time, or reads all the memory of the object.
enum class Cost : std::uint8_t { constant, scan };

// Binds the const member `getter`.
template <Cost kCost = Cost::constant, class Self>
void define_getter(nb::class_<Self>& cls, const char* name, auto getter, const char* docstring) {
  const auto method = [getter](const Self& self) {
    return self.read([&](const auto& object) { return std::invoke(getter, object); },
                     kCost == Cost::scan && self.is_large());
  };
  if constexpr (kCost == Cost::scan) {
    cls.def(name, make_interruptible<Self>(method), docstring);
  } else {
    cls.def(name, method, docstring);
  }
}

template <class Self>
void define_key_rules(nb::class_<Self>& cls) {
  cls.def(
         "key_kind",
         [](const Self& self) { return get_name(make_context(self, "key_kind").rules.kind); },
         "Return the option `key_kind`.")
      .def(
          "get_key_normalization",
          [](const Self& self) {
            return make_key_normalization(
                make_context(self, "get_key_normalization").rules.normalization);
          },
          "Return the option `key_normalization`, which every call applies to text keys.");
}

// A copy of an immutable object is the object itself.
template <class Self>
void define_immutable_copy(nb::class_<Self>& cls) {
  cls.def("__copy__", [](nb::handle self) { return self; })
      .def("__deepcopy__", [](nb::handle self, nb::handle) { return self; });
}

// The copy of a read-only object is writable.
template <class Self>
Self copy_object(const Self& self) {
  using Value = Self::Value;
  Synchronized<Value> copy{
      self.read([](const auto& object) { return Value(object); }, self.is_large())};
  if constexpr (requires { self.max_bytes; }) {
    return {std::move(copy), self.max_bytes};
  } else {
    return copy;
  }
}

// Calls update(object, slice) for the slices of the current part of `batch`, in order and under one
// lock. If the part has an invalid key, nothing is changed.
template <class Self>
void update_with_slices(Self& self, const KeyBatch& batch, auto update) {
  self.require_writable();
  validate_slices(batch);
  for (SliceLoop loop(batch, Threads::one); loop.has_rows();) {
    self.write(
        [&](auto& object) { loop.run([&](const KeySlice& slice) { update(object, slice); }); },
        loop.is_large());
  }
}

// add_keys(self, keys, context) adds a batch.
template <class Self>
void define_container_methods(nb::class_<Self>& cls,
                              void (*add_keys)(Self&, nb::handle, const KeyContext&)) {
  cls.def(
         "add_batch",
         [=](Self& self, nb::handle keys) {
           add_keys(self, keys, make_context(self, "add_batch"));
         },
         nb::arg("keys").none(),
         "Add the rows of `keys` that are not null.\n\n"
         "If one is not a valid key, none is added, unless `keys` is an iterator or a stream. "
         "After "
         "an error in those, and after Ctrl-C, a prefix of the rows has been added.")
      .def(
          "update",
          [=](Self& self, const nb::args& batches) {
            const KeyContext context = make_context(self, "update");
            for (const nb::handle keys : batches) add_keys(self, keys, context);
          },
          "Call `add_batch` with each argument.")
      .def(
          "clear",
          [](Self& self) {
            self.write([](auto& object) { object.clear(); }, self.is_large());
            self.next_capacity_test = 1;
          },
          "Remove every key.")
      .def("copy", make_interruptible<Self>(copy_object<Self>), "Return an independent copy.")
      .def("__deepcopy__", [](nb::handle self, nb::handle) { return self.attr("copy")(); });
  cls.attr("__copy__") = cls.attr("copy");
}

// Binds operation(value, other_value) as the method `name`, as an operator that returns a new
// object, and as an operator that works in place.
template <class Self>
void define_combination(nb::class_<Self>& cls, const char* name, const char* operator_name,
                        const char* in_place_name, auto operation, const char* docstring) {
  const auto combine = [operation](Self& self, const Self& other) {
    access_both(self, other, operation);
  };
  cls.def(name, combine, nb::arg("other"), docstring)
      .def(
          operator_name,
          [combine](const Self& self, const Self& other) {
            Self result = copy_object(self);
            combine(result, other);
            return result;
          },
          nb::is_operator())
      .def(
          in_place_name,
          [combine](Self& self, const Self& other) -> Self& {
            combine(self, other);
            return self;
          },
          nb::is_operator(), nb::rv_policy::none);
}

template <class Self>
void define_merge(nb::class_<Self>& cls, const char* docstring) {
  define_combination(
      cls, "merge", "__or__", "__ior__",
      [](auto& object, const auto& other) { object.merge(other); }, docstring);
}

}  // namespace bloomline::python
