// RuntimeFilter. It is immutable, so its own methods take no lock.
#include "bloomline/runtime_filter.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "classes/bindings.hpp"
#include "classes/check_methods.hpp"
#include "classes/storage_methods.hpp"
#include "keys/range_bounds.hpp"

namespace bloomline::python {
namespace {

nb::object check_key_ranges(const RuntimeFilter& filter, nb::handle min_keys, nb::handle max_keys,
                            Nulls nulls, const char* call) {
  const KeyContext context{call, get_key_rules(filter)};
  const RangeBounds minima(min_keys, context);
  const RangeBounds maxima(max_keys, context);
  const std::size_t range_count = minima.size();
  if (maxima.size() != range_count) {
    raise_error(PyExc_ValueError, "{}: min_keys has {} rows, but max_keys has {}", call,
                range_count, maxima.size());
  }
  const ResultArray<std::uint8_t> results(range_count, get_imports().bool_dtype);
  const auto get_types = [&](std::size_t row) {
    return std::pair(minima.get_type(row), maxima.get_type(row));
  };
  constexpr std::size_t kRangesPerSignalCheck = std::size_t{1} << 20;
  for (std::size_t end = 0; end < range_count; check_signals()) {
    const std::size_t limit = std::min(range_count, end + kRangesPerSignalCheck);
    const GilRelease gil_release(range_count >= kLargeKeyCount);
    // A column has one type, so each run of ranges with equal types is one library call.
    for (std::size_t first = end; first < limit; first = end) {
      while (end < limit && get_types(end) == get_types(first)) ++end;
      check_as_bools(results.elements.subspan(first, end - first),
                     [&](std::span<std::uint8_t> bitmap) {
                       filter.check_ranges(minima.get_column(first, end).with_nulls(nulls),
                                           maxima.get_column(first, end), bitmap);
                     });
    }
  }
  return results.array;
}

nb::object get_key_bounds(const Synchronized<RuntimeFilter>& self) {
  const std::optional<KeyBounds> bounds = self.value.get_bounds();
  if (!bounds) return nb::none();
  return import_from("bloomline._types", "KeyBounds")(bounds->min_key, bounds->max_key);
}

}  // namespace

void bind_runtime_filter(nb::module_& module) {
  using Self = Synchronized<RuntimeFilter>;
  nb::class_<Self> cls(module, "RuntimeFilter",
                       "Excludes the rows and ranges that cannot match a join's keys. Make one "
                       "with `FilterBuilder.build_runtime_filter`.",
                       nb::is_final());
  cls.def("__contains__", check_key<Self>, nb::arg("key").none())
      .def(
          "check_range",
          [](const Self& self, nb::handle min_key, nb::handle max_key) {
            return nb::bool_(nb::object(check_key_ranges(self.value, nb::make_tuple(min_key),
                                                         nb::make_tuple(max_key), Nulls::miss,
                                                         "check_range")[0]));
          },
          nb::arg("min_key").none(), nb::arg("max_key").none(),
          "Do what `check_ranges` does, for one range.")
      .def(
          "check_ranges",
          [](const Self& self, nb::handle min_keys, nb::handle max_keys, nb::handle nulls) {
            return check_key_ranges(self.value, min_keys, max_keys,
                                    parse_nulls(nulls, "check_ranges"), "check_ranges");
          },
          nb::arg("min_keys").none(), nb::arg("max_keys").none(), nb::kw_only(),
          nb::arg("nulls") = "miss",
          "Return an array of bool that is False where no integer or time from `min_keys[i]` to "
          "`max_keys[i]`, inclusive, is a key.\n\n"
          "Unless the filter is empty, a range is True if it has a bound that is None or of "
          "another type, or its bounds reversed. All are if `nulls` is 'pass' and `has_null()`.")
      .def("get_bounds", get_key_bounds,
           "Return the smallest and the largest key, or None unless there are keys and each was "
           "added as an integer that fits int64.")
      .def(
          "copy_keys",
          [](const Self& self, nb::handle max_count) {
            const std::uint64_t limit = parse_uint64(max_count, "copy_keys", "max_count");
            const GilRelease gil_release(self.is_large());
            return self.value.copy_keys(limit);
          },
          nb::arg("max_count"),
          "Return the distinct keys as an ascending list.\n\n"
          "It is None if there are more than `max_count`, if they are not such integers as "
          "`get_bounds` requires, or if a Bloom filter has more than 1,024.")
      .def("__repr__", [](const Self& self) {
        const RuntimeFilter& filter = self.value;
        return nb::str(
                   "<bloomline.RuntimeFilter size_bytes={} is_exact={} passes_all={} has_null={} "
                   "bounds={}>")
            .format(filter.size_bytes(), filter.is_exact(), filter.passes_all(), filter.has_null(),
                    get_key_bounds(self));
      });
  define_checking(cls,
                  "Return an array of bool that is True for each row of `keys` that may match.\n\n"
                  "If `nulls` is 'pass', a row with a null is also True if `has_null()`.");
  define_getter(cls, "is_empty", &RuntimeFilter::is_empty,
                "Return whether no key other than null was added.");
  define_getter(cls, "passes_all", &RuntimeFilter::passes_all,
                "Return whether every key checks present. The bounds may still exclude ranges.");
  define_getter(cls, "is_exact", &RuntimeFilter::is_exact,
                "Return whether only the hashes of the keys check present.");
  define_getter(cls, "has_null", &RuntimeFilter::has_null,
                "Return whether a null was added, or may have been after `give_up`.");
  define_getter(cls, "size_bytes", &RuntimeFilter::size_bytes,
                "Return the size of the bitmap or of the Bloom filter's blocks, or 0.");
  define_key_rules(cls);
  define_immutable_copy(cls);
  define_storage(cls);
  define_deserialize(cls);
}

}  // namespace bloomline::python
