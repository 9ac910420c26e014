// FilterBuilder.
#include "bloomline/builder.hpp"

#include "bloomline/error.hpp"
#include "classes/bindings.hpp"
#include "classes/storage_methods.hpp"

namespace bloomline::python {
namespace {

using Builder = Synchronized<FilterBuilder>;

Builder make_builder(double fpr, nb::handle max_bytes, const nb::dict& keywords) {
  return {FilterBuilder(fpr, parse_options(keywords, "FilterBuilder"),
                        parse_max_bytes(max_bytes, "FilterBuilder"))};
}

void add_builder_key(Builder& self, nb::handle key) {
  const std::optional<KeyHash> key_hash = hash_key(key, make_context(self, "add"));
  self.write([&](FilterBuilder& builder) {
    if (!key_hash) {
      constexpr std::array<std::uint8_t, 1> kZero{};
      builder.add_batch(Column::from_booleans(kZero, 1).with_validity(kZero));
    } else {
      builder.widen_domain(key_hash->domain);
      builder.add(static_cast<std::int64_t>(key_hash->value));
    }
  });
}

void add_builder_keys(Builder& self, nb::handle keys, const KeyContext& context) {
  KeyBatch batch(keys, context);
  do {
    update_with_slices(self, batch, [&](FilterBuilder& builder, const KeySlice& slice) {
      builder.widen_domain(batch.get_domain());
      builder.add_batch(slice.keys);
    });
  } while (batch.read_next_part());
}

void add_builder_rows(Builder& self, nb::handle keys) {
  KeyContext context = make_context(self, "add_rows");
  context.has_sql_rows = true;
  add_builder_keys(self, keys, context);
}

// Loads a pickle of release 0.2.0: (fpr, max_bytes, options, hashes or None for pass-all).
void set_builder_state(Builder& uninitialized, const nb::tuple& state) {
  Builder restored =
      make_builder(nb::cast<double>(state[0]), state[1], nb::cast<nb::dict>(state[2]));
  if (state[3].is_none()) {
    restored.value.give_up();
  } else {
    add_builder_keys(restored, get_imports().hashes_type(state[3]), {"__setstate__"});
  }
  std::construct_at(&uninitialized, std::move(restored));
}

// Returns the result of the const member `kBuild`.
template <class Result, Result (FilterBuilder::*kBuild)() const>
Synchronized<Result> build_result(const Builder& self) {
  return {self.read(std::mem_fn(kBuild), self.is_large())};
}

}  // namespace

void bind_builder(nb::module_& module) {
  using Self = Builder;
  nb::class_<Self> cls(
      module, "FilterBuilder",
      "FilterBuilder(fpr, *, max_bytes=None, **options)\n--\n\n"
      "Collects keys of unknown number, and then makes a filter of the right size.",
      nb::is_final());
  cls.def(
         "__init__",
         [](Self* self, double fpr, nb::handle max_bytes, const nb::kwargs& keywords) {
           std::construct_at(self, make_builder(fpr, max_bytes, keywords));
         },
         nb::arg("fpr"), nb::kw_only(), nb::arg("max_bytes") = nb::none(), nb::arg("options"),
         "Make an empty builder for a filter with `fpr` and `options`.\n\n"
         "It holds up to 24 bytes for each distinct key. At `max_bytes` it continues with a filter "
         "of that size, and it switches to pass-all once that misses `fpr`.")
      .def_static(
          "for_bits_per_key",
          [](double bits_per_key, nb::handle max_bytes, const nb::kwargs& keywords) {
            constexpr const char* kCall = "for_bits_per_key";
            return Self{FilterBuilder::for_bits_per_key(
                bits_per_key, parse_options(keywords, kCall), parse_max_bytes(max_bytes, kCall))};
          },
          nb::arg("bits_per_key"), nb::kw_only(), nb::arg("max_bytes") = nb::none(),
          nb::arg("options"),
          "Make an empty builder for a filter with about `bits_per_key` for each distinct key.")
      .def("add", add_builder_key, nb::arg("key").none(),
           "Add `key`, or record that a key was null.")
      .def("add_rows", add_builder_rows, nb::arg("keys").none(),
           "Do what `add_batch` does, but treat a row with a null in any column as a null, as SQL "
           "does.")
      .def("build_filter",
           make_interruptible<Self>(build_result<Filter, &FilterBuilder::build_filter>),
           "Make a filter that holds every key, and leave the builder as it is.")
      .def("build_runtime_filter",
           make_interruptible<Self>(
               build_result<RuntimeFilter, &FilterBuilder::build_runtime_filter>),
           "Make the runtime filter of a join, and leave the builder as it is.")
      .def(
          "give_up",
          [](Self& self) { self.write([](FilterBuilder& builder) { builder.give_up(); }); },
          "Free the memory, and make the builder's filters pass every key, range and null.")
      .def("__setstate__", set_builder_state)
      .def("__repr__", [](const Self& self) {
        const auto [key_count, passes_all] = self.read([](const FilterBuilder& builder) {
          return std::pair(builder.estimate_count(), builder.passes_all());
        });
        return nb::str("<bloomline.FilterBuilder estimated_count={} passes_all={}>")
            .format(key_count, passes_all);
      });
  define_container_methods(cls, add_builder_keys);
  define_key_rules(cls);
  define_storage(cls);
  define_deserialize(cls);
  define_merge(cls,
               "Add the keys of the builder `other`, as `|=` does. The key kinds and "
               "normalizations must agree.");
  define_getter(cls, "estimate_count", &FilterBuilder::estimate_count,
                "Return the number of distinct keys: exact up to 8,192, and estimated above.");
  define_getter(cls, "passes_all", &FilterBuilder::passes_all,
                "Return whether the builder has switched to pass-all.");
  define_getter(cls, "get_memory_bytes", &FilterBuilder::get_memory_bytes,
                "Return the memory that the builder has allocated.");
}

}  // namespace bloomline::python
