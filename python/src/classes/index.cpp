// FilterIndex. It is immutable, so its own methods take no lock.
#include <nanobind/stl/vector.h>

#include "bloomline/filter_index.hpp"
#include "classes/bindings.hpp"
#include "classes/storage_methods.hpp"
#include "keys/incomplete_rows.hpp"

namespace bloomline::python {
namespace {

using FilterIndices = std::vector<std::uint32_t>;

Synchronized<FilterIndex> make_index(nb::handle filters) {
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
  return {FilterIndex::from_filters(views)};
}

// Selects the filters that may hold an incomplete row. A row without `variants` is in all of them.
std::size_t select_for_variants(const FilterIndex& index, const Column& variants,
                                FilterIndices& indices) {
  return variants.size() == 0 ? index.select_filters_all(variants, indices)
                              : index.select_filters_any(variants, indices);
}

FilterIndices select_for_key(const FilterIndex& index, nb::handle key) {
  IncompleteRows incomplete_rows;
  const auto key_hash = hash_key(key, {"select_filters", get_key_rules(index), &incomplete_rows});
  if (!key_hash) return {};
  FilterIndices indices(index.get_filter_count());
  std::size_t count = index.select_filters(key_hash->value, indices);
  incomplete_rows.for_each([&](std::size_t, const Column& variants) {
    count = select_for_variants(index, variants, indices);
  });
  indices.resize(count);
  return indices;
}

// Returns the filters that may hold all of `keys` if `requires_all`, and else any of them.
FilterIndices select_for_keys(const FilterIndex& index, nb::handle keys, bool requires_all) {
  IncompleteRows incomplete_rows;
  KeyBatch batch(keys, {requires_all ? "select_filters_all" : "select_filters_any",
                        get_key_rules(index), &incomplete_rows});
  const std::size_t filter_count = index.get_filter_count();
  const GilRelease gil_release(batch.size() * (1 + filter_count / 512) >= kLargeKeyCount);

  // The batch is queried in parts, whose results combine by counting how many select each filter.
  FilterIndices indices(filter_count);
  std::vector<std::size_t> match_counts(filter_count);
  std::size_t part_count = 0;
  const auto count_matches = [&](std::size_t count) {
    for (const std::uint32_t filter : std::span(indices).first(count)) ++match_counts[filter];
    ++part_count;
  };
  const auto query_part = [&](const Column& part) {
    count_matches(requires_all ? index.select_filters_all(part, indices)
                               : index.select_filters_any(part, indices));
  };
  // An incomplete row is a part of its own, and is left out of its column.
  std::vector<bool> is_incomplete(incomplete_rows.empty() ? 0 : batch.size());
  incomplete_rows.for_each([&](std::size_t row, const Column& variants) {
    is_incomplete[row] = true;
    count_matches(select_for_variants(index, variants, indices));
  });
  batch.for_each_column([&](const Column& column, std::size_t first_row) {
    if (incomplete_rows.empty()) {
      query_part(column);
      return;
    }
    std::vector<std::uint32_t> complete_rows;
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (!is_incomplete[first_row + row]) complete_rows.push_back(static_cast<std::uint32_t>(row));
    }
    if (!complete_rows.empty()) query_part(column.with_selection(complete_rows));
  });
  indices.clear();
  for (std::uint32_t filter = 0; filter < filter_count; ++filter) {
    if (match_counts[filter] >= (requires_all ? part_count : 1)) indices.push_back(filter);
  }
  return indices;
}

}  // namespace

void bind_index(nb::module_& module) {
  using Self = Synchronized<FilterIndex>;
  nb::class_<Self> cls(
      module, "FilterIndex",
      "An immutable copy of many filters, which finds those that may hold a key in one pass.",
      nb::is_final());
  cls.def_static("from_filters", make_index, nb::arg("filters"),
                 "Copy `filters`, whose options must agree and whose sizes must divide the "
                 "largest.")
      .def(
          "select_filters",
          [](const Self& self, nb::handle key) { return select_for_key(self.value, key); },
          nb::arg("key").none(), "Return the ascending indices of the filters that may hold `key`.")
      .def(
          "select_filters_any",
          [](const Self& self, nb::handle keys) {
            return select_for_keys(self.value, keys, false);
          },
          nb::arg("keys").none(), "Return the filters that may hold at least one of `keys`.")
      .def(
          "select_filters_all",
          [](const Self& self, nb::handle keys) { return select_for_keys(self.value, keys, true); },
          nb::arg("keys").none(), "Return the filters that may hold every one of `keys`.")
      .def("__repr__", [](const Self& self) {
        return nb::str("<bloomline.FilterIndex filter_count={} size_bytes={}>")
            .format(self.value.get_filter_count(), self.value.size_bytes());
      });
  for (const char* name : {"get_filter_count", "__len__"}) {
    define_getter(cls, name, &FilterIndex::get_filter_count, "Return the number of filters.");
  }
  define_getter(cls, "size_bytes", &FilterIndex::size_bytes, "Return the memory of the index.");
  define_key_rules(cls);
  define_immutable_copy(cls);
  define_storage(cls);
  define_deserialize(cls);
}

}  // namespace bloomline::python
