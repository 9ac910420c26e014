// FilterBuilder.
#include "bloomline/builder.hpp"

#include <algorithm>

#include "classes/bindings.hpp"
#include "classes/common_methods.hpp"

namespace bloomline::python {
namespace {

// The library's builder does not report its settings, so they are kept here for pickling.
struct ConfiguredBuilder : Synchronized<FilterBuilder> {
  // Raises ValueError if the keys of `other` would check absent under this builder's rules.
  void require_mergeable(const ConfiguredBuilder& other) const {
    if (options.key_normalization != other.options.key_normalization) {
      raise_error(PyExc_ValueError, "merge: the builders differ in key_normalization: {} and {}",
                  make_key_normalization(options.key_normalization),
                  make_key_normalization(other.options.key_normalization));
    }
    const KeyKind kind = options.key_kind;
    const KeyKind other_kind = other.options.key_kind;
    if (kind != other_kind && kind != KeyKind::unspecified && other_kind != KeyKind::unspecified) {
      raise_error(PyExc_ValueError, "merge: the builders differ in key_kind: {!r} and {!r}",
                  get_name(kind), get_name(other_kind));
    }
  }

  double fpr;
  Options options;
  std::uint64_t max_bytes;
};

ConfiguredBuilder make_builder(double fpr, nb::handle max_bytes, const nb::dict& keywords) {
  const Options options = parse_options(keywords, "FilterBuilder");
  const std::uint64_t limit = parse_max_bytes(max_bytes, "FilterBuilder");
  return {{FilterBuilder(fpr, options, limit)}, fpr, options, limit};
}

// Returns nothing once the builder is in the pass-all state.
std::optional<std::vector<std::uint64_t>> read_hashes(const ConfiguredBuilder& self) {
  return self.read(
      [](const FilterBuilder& builder) {
        return builder.passes_all() ? std::nullopt : std::optional(builder.copy_hashes());
      },
      self.is_large());
}

nb::object make_hash_array(const std::vector<std::uint64_t>& hashes) {
  const ResultArray<std::uint64_t> result(hashes.size(), get_imports().uint64_dtype);
  std::ranges::copy(hashes, result.elements.begin());
  return result.array;
}

// Unlike the default __reduce__, this works in every pickle protocol.
nb::tuple reduce_builder(const ConfiguredBuilder& self) {
  const auto hashes = read_hashes(self);
  const nb::tuple state = nb::make_tuple(self.fpr, self.max_bytes, format_options(self.options),
                                         hashes ? make_hash_array(*hashes) : nb::none());
  return nb::make_tuple(import_from("copyreg", "__newobj__"),
                        nb::make_tuple(nb::type<ConfiguredBuilder>()), state);
}

void set_builder_state(ConfiguredBuilder& uninitialized, const nb::tuple& state) {
  ConfiguredBuilder restored =
      make_builder(nb::cast<double>(state[0]), state[1], nb::cast<nb::dict>(state[2]));
  if (state[3].is_none()) {
    restored.value.give_up();
  } else {
    add_keys(restored, get_imports().hashes_type(state[3]), "__setstate__");
  }
  std::construct_at(&uninitialized, std::move(restored));
}

}  // namespace

void bind_builder(nb::module_& module) {
  using Self = ConfiguredBuilder;
  nb::class_<Self> cls(
      module, "FilterBuilder",
      "Collects keys of unknown number, and then makes one `Filter` of the right size.",
      nb::is_final());
  cls.def(
         "__init__",
         [](Self* self, double fpr, nb::handle max_bytes, const nb::kwargs& keywords) {
           std::construct_at(self, make_builder(fpr, max_bytes, keywords));
         },
         nb::arg("fpr"), nb::kw_only(), nb::arg("max_bytes") = nb::none(), nb::arg("options"),
         "Make an empty builder for a filter with `fpr` and `options`.\n\n"
         "It holds up to 24 bytes for each distinct key. Past `max_bytes` it calls `give_up`.")
      .def(
          "build_filter",
          [](const Self& self) {
            return Synchronized<Filter>{
                self.read([](const FilterBuilder& builder) { return builder.build_filter(); },
                          self.is_large())};
          },
          "Make a filter that holds every key, and leave the builder as it is.")
      .def(
          "copy_hashes",
          [](const Self& self) {
            return make_hash_array(read_hashes(self).value_or(std::vector<std::uint64_t>()));
          },
          "Return the hashes of all keys as a uint64 array, in no order and with some repeats.")
      .def(
          "give_up",
          [](Self& self) { self.write([](FilterBuilder& builder) { builder.give_up(); }); },
          "Free the memory, and make `build_filter` return a filter that passes every key.")
      .def("__reduce__", reduce_builder)
      .def("__setstate__", set_builder_state)
      .def("__repr__", [](const Self& self) {
        const auto [key_count, passes_all] = self.read([](const FilterBuilder& builder) {
          return std::pair(builder.estimate_count(), builder.passes_all());
        });
        return nb::str("<bloomline.FilterBuilder fpr={} estimated_count={} passes_all={}>")
            .format(self.fpr, key_count, passes_all);
      });
  cls.def("add", add_key<Self>, nb::arg("key").none(), "Add `key`, unless it is null.");
  define_container_methods(cls);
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
