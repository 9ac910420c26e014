// FilterIndex. It is immutable, so its own methods take no lock.
#include <nanobind/stl/vector.h>

#include <atomic>
#include <numeric>

#include "bloomline/filter_index.hpp"
#include "classes/bindings.hpp"
#include "classes/storage_methods.hpp"
#include "keys/incomplete_rows.hpp"

namespace bloomline::python {
namespace {

using FilterIndices = std::vector<std::uint32_t>;

using SharedFilters = std::vector<const Synchronized<Filter>*>;

Synchronized<FilterIndex> copy_into_index(const SharedFilters& filters) {
  std::vector<LockRequest> requests;
  requests.reserve(filters.size());
  for (const auto* const filter : filters) requests.push_back({&filter->lock, false});
  const DetachedAccess access(std::move(requests));
  std::vector<FilterView> views;
  views.reserve(filters.size());
  for (const auto* const filter : filters) views.push_back(filter->get_readable());
  return {FilterIndex::from_filters(views)};
}

nb::object make_index(nb::handle filters) {
  // The tuple keeps the filters alive while the GIL is released.
  const nb::object owners = steal_or_throw(PySequence_Tuple(filters.ptr()));
  SharedFilters sources;
  std::size_t max_size_bytes = 0;
  for (const nb::handle item : owners) {
    if (!nb::isinstance<Synchronized<Filter>>(item)) {
      raise_error(PyExc_TypeError, "from_filters: filters[{}] must be a Filter, got {}",
                  sources.size(), item.type().attr("__name__"));
    }
    sources.push_back(nb::cast<const Synchronized<Filter>*>(item));
    max_size_bytes = std::max(max_size_bytes, sources.back()->get_size_bytes());
  }
  // An index stores a multiple of 64 filters.
  return call_interruptibly(max_size_bytes * (sources.size() + 63),
                            [owners, sources] { return nb::cast(copy_into_index(sources)); });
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

// Calls visit(indices) for disjoint subsets of the rows of `slice`, with the filters that may hold
// all keys of the subset if `requires_all`, and else any of them.
void query_slice(const FilterIndex& index, const KeySlice& slice, bool requires_all, auto visit) {
  FilterIndices indices(index.get_filter_count());
  Column keys = slice.keys;
  // An incomplete row is a subset of its own, and is left out of the column.
  std::vector<std::uint32_t> complete_rows;
  if (!slice.incomplete_rows.empty()) {
    complete_rows.resize(keys.size());
    std::ranges::iota(complete_rows, 0);
    slice.incomplete_rows.for_each([&](std::size_t row, const Column& variants) {
      complete_rows[row] = UINT32_MAX;
      visit(std::span(indices).first(select_for_variants(index, variants, indices)));
    });
    std::erase(complete_rows, UINT32_MAX);
    if (complete_rows.empty()) return;
    keys = keys.with_selection(complete_rows);
  }
  visit(std::span(indices).first(requires_all ? index.select_filters_all(keys, indices)
                                              : index.select_filters_any(keys, indices)));
}

// Returns the filters that may hold all of `keys` if `requires_all`, and else any of them.
FilterIndices select_for_keys(const FilterIndex& index, nb::handle keys, bool requires_all) {
  KeyBatch batch(keys,
                 {requires_all ? "select_filters_all" : "select_filters_any", get_key_rules(index)},
                 Nulls::miss, Variants::collect);
  const std::size_t filter_count = index.get_filter_count();

  // The results of the subsets combine by counting how many select each filter.
  std::mutex mutex;
  std::vector<std::size_t> match_counts(filter_count);
  std::size_t subset_count = 0;
  std::atomic<bool> is_decided = false;  // One subset has selected all filters, or none.
  const auto count_matches = [&](std::span<const std::uint32_t> indices) {
    const std::scoped_lock lock(mutex);
    for (const std::uint32_t filter : indices) ++match_counts[filter];
    ++subset_count;
    if (indices.size() == (requires_all ? 0 : filter_count)) is_decided = true;
  };
  const auto visit_slice = [&](const KeySlice& slice) {
    if (!is_decided) query_slice(index, slice, requires_all, count_matches);
  };
  do {
    for_each_slice(batch, Threads::all, visit_slice, 1 + filter_count / 512);
  } while (batch.read_next_part());

  FilterIndices indices;
  for (std::uint32_t filter = 0; filter < filter_count; ++filter) {
    if (match_counts[filter] >= (requires_all ? subset_count : 1)) indices.push_back(filter);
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
      .def_static("_get_stored_size",
                  [](const nb::bytes& header) {
                    return inspect({header.data(), header.size()}).serialized_size;
                  })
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
