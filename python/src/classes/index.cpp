// FilterIndex. It is immutable, so it needs no lock.
#include <nanobind/stl/vector.h>

#include "bloomline/filter_index.hpp"
#include "classes/bindings.hpp"
#include "keys/key.hpp"
#include "keys/key_batch.hpp"
#include "threads/synchronized.hpp"

namespace bloomline::python {
namespace {

using FilterIndices = std::vector<std::uint32_t>;

FilterIndex make_index(nb::handle filters) {
  // The tuple keeps the filters alive while the GIL is released.
  const nb::object owners = steal_or_throw(PySequence_Tuple(filters.ptr()));
  std::vector<const Filter*> sources;
  std::vector<LockRequest> requests;
  for (const nb::handle item : owners) {
    if (!nb::isinstance<Synchronized<Filter>>(item)) {
      raise_error(PyExc_TypeError, "from_filters: filters[{}] must be a Filter, got {}",
                  sources.size(), item.type().attr("__name__"));
    }
    const auto& filter = nb::cast<const Synchronized<Filter>&>(item);
    sources.push_back(&filter.value);
    requests.push_back({&filter.lock, false});
  }
  const DetachedAccess access(std::move(requests));
  std::vector<FilterView> views;
  views.reserve(sources.size());
  for (const Filter* filter : sources) views.emplace_back(*filter);
  return FilterIndex::from_filters(views);
}

FilterIndices select_for_key(const FilterIndex& index, nb::handle key) {
  const auto key_hash = hash_key(key, "select_filters");
  if (!key_hash) return {};
  FilterIndices indices(index.get_filter_count());
  indices.resize(index.select_filters(*key_hash, indices));
  return indices;
}

// Returns the filters that may hold all of `keys` if `requires_all`, and else any of them.
FilterIndices select_for_keys(const FilterIndex& index, nb::handle keys, bool requires_all) {
  KeyBatch batch(keys, requires_all ? "select_filters_all" : "select_filters_any");
  const std::size_t filter_count = index.get_filter_count();
  const GilRelease gil_release(batch.size() * (1 + filter_count / 512) >= kLargeKeyCount);

  // The results of the columns are combined by counting how many select each filter.
  FilterIndices indices(filter_count);
  std::vector<std::size_t> match_counts(filter_count);
  std::size_t column_count = 0;
  batch.for_each_column([&](const Column& column, std::size_t) {
    const std::size_t count = requires_all ? index.select_filters_all(column, indices)
                                           : index.select_filters_any(column, indices);
    for (const std::uint32_t filter : std::span(indices).first(count)) ++match_counts[filter];
    ++column_count;
  });
  indices.clear();
  for (std::uint32_t filter = 0; filter < filter_count; ++filter) {
    if (match_counts[filter] >= (requires_all ? column_count : 1)) indices.push_back(filter);
  }
  return indices;
}

}  // namespace

void bind_index(nb::module_& module) {
  nb::class_<FilterIndex>(
      module, "FilterIndex",
      "An immutable copy of many filters, which finds those that may hold a key in one pass.",
      nb::is_final())
      .def_static("from_filters", make_index, nb::arg("filters"),
                  "Copy `filters`, whose options must agree and whose sizes must divide the "
                  "largest.")
      .def("select_filters", select_for_key, nb::arg("key").none(),
           "Return the ascending indices of the filters that may hold `key`.")
      .def(
          "select_filters_any",
          [](const FilterIndex& self, nb::handle keys) {
            return select_for_keys(self, keys, false);
          },
          nb::arg("keys").none(), "Return the filters that may hold at least one of `keys`.")
      .def(
          "select_filters_all",
          [](const FilterIndex& self, nb::handle keys) {
            return select_for_keys(self, keys, true);
          },
          nb::arg("keys").none(), "Return the filters that may hold every one of `keys`.")
      .def("get_filter_count", &FilterIndex::get_filter_count, "Return the number of filters.")
      .def("__len__", &FilterIndex::get_filter_count)
      .def("size_bytes", &FilterIndex::size_bytes, "Return the memory of the index.")
      .def("__copy__", [](nb::handle self) { return self; })
      .def("__deepcopy__", [](nb::handle self, nb::handle) { return self; })
      .def("__reduce__",
           [](const FilterIndex&) {
             raise_error(PyExc_TypeError,
                         "a FilterIndex has no stored form: pickle its filters, and call "
                         "from_filters again");
           })
      .def("__repr__", [](const FilterIndex& self) {
        return nb::str("<bloomline.FilterIndex filter_count={} size_bytes={}>")
            .format(self.get_filter_count(), self.size_bytes());
      });
}

}  // namespace bloomline::python
