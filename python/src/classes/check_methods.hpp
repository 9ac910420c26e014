// The methods that check keys. `Self` is a Synchronized filter.
#pragma once

#include <array>

#include "classes/common_methods.hpp"
#include "keys/incomplete_rows.hpp"

namespace bloomline::python {

// Returns whether `filter` may hold any of the `variants` of an incomplete row.
bool check_variants(const auto& filter, const Column& variants) {
  std::array<std::uint8_t, IncompleteRows::kMaxVariantCount / 8> bitmap;
  return filter.check_batch(variants, bitmap) > 0;
}

template <class Self>
bool check_key(const Self& self, nb::handle key) {
  IncompleteRows incomplete_rows;
  const auto key_hash = hash_key(key, make_context(self, "check", &incomplete_rows));
  return key_hash && self.read([&](const auto& filter) {
    bool is_present = filter.check(*key_hash);
    incomplete_rows.for_each([&](std::size_t, const Column& variants) {
      is_present = check_variants(filter, variants);
    });
    return is_present;
  });
}

template <class Self>
nb::object check_rows(const Self& self, KeyBatch& batch, const IncompleteRows& incomplete_rows) {
  const ResultArray<std::uint8_t> results(batch.size(), get_imports().bool_dtype);
  self.read(
      [&](const auto& filter) {
        batch.for_each_column([&](const Column& column, std::size_t first_row) {
          filter.check_batch_bools(column, results.elements.subspan(first_row));
        });
        incomplete_rows.for_each([&](std::size_t row, const Column& variants) {
          results.elements[row] = check_variants(filter, variants);
        });
      },
      batch.is_large());
  return results.array;
}

template <class Self>
nb::object check_keys(const Self& self, nb::handle keys, nb::handle nulls) {
  IncompleteRows incomplete_rows;
  KeyBatch batch(keys, make_context(self, "check_batch", &incomplete_rows),
                 parse_nulls(nulls, "check_batch"));
  return check_rows(self, batch, incomplete_rows);
}

template <class Self>
nb::object select_rows(const Self& self, nb::handle keys, nb::handle nulls) {
  IncompleteRows incomplete_rows;
  KeyBatch batch(keys, make_context(self, "select", &incomplete_rows),
                 parse_nulls(nulls, "select"));
  if (batch.size() > std::uint64_t{1} << 32) {
    raise_error(PyExc_ValueError, "select: keys has {} rows, but the limit is 2**32", batch.size());
  }
  if (!incomplete_rows.empty()) {
    return import_from("numpy", "flatnonzero")(check_rows(self, batch, incomplete_rows))
        .attr("astype")(get_imports().uint32_dtype);
  }
  const ResultArray<std::uint32_t> rows(batch.size(), get_imports().uint32_dtype);
  std::size_t hit_count = 0;
  self.read(
      [&](const auto& filter) {
        batch.for_each_column([&](const Column& column, std::size_t first_row) {
          const std::span unused = rows.elements.subspan(hit_count);
          const std::span hits = unused.first(filter.select(column, unused));
          if (first_row != 0) {
            for (std::uint32_t& row : hits) row += static_cast<std::uint32_t>(first_row);
          }
          hit_count += hits.size();
        });
      },
      batch.is_large());
  rows.array.attr("resize")(hit_count, nb::arg("refcheck") = false);
  return rows.array;
}

template <class Self>
void define_checking(nb::class_<Self>& cls) {
  cls.def("check", check_key<Self>, nb::arg("key").none(),
          "Return False only if `key` was never added, or is null. `key in filter` is the same.")
      .def("check_batch", check_keys<Self>, nb::arg("keys").none(), nb::kw_only(),
           nb::arg("nulls") = "miss",
           "Return an array of bool that is True for each row of `keys` that may be present.\n\n"
           "A null row is False if `nulls` is 'miss', and True if it is 'pass'.")
      .def("select", select_rows<Self>, nb::arg("keys").none(), nb::kw_only(),
           nb::arg("nulls") = "miss",
           "Return the indices of the rows for which `check_batch` is True, as a uint32 array.");
}

template <class Self>
nb::object check_and_add_keys(Self& self, nb::handle keys, nb::handle nulls) {
  KeyBatch batch(keys, make_context(self, "check_and_add_batch"),
                 parse_nulls(nulls, "check_and_add_batch"));
  const ResultArray<std::uint8_t> results(batch.size(), get_imports().bool_dtype);
  std::vector<std::uint8_t> bitmap;
  update_with_batch(self, batch, [&](auto& filter, const Column& column, std::size_t first_row) {
    bitmap.resize((column.size() + 7) / 8);
    filter.check_and_add_batch(column, bitmap);
    const std::uint8_t* const bits = bitmap.data();
    const std::span bools = results.elements.subspan(first_row, column.size());
    for (std::size_t i = 0; i < bools.size(); ++i) bools[i] = bits[i / 8] >> i % 8 & 1;
  });
  return results.array;
}

template <class Self>
void define_check_and_add(nb::class_<Self>& cls) {
  cls.def(
         "check_and_add",
         [](Self& self, nb::handle key) {
           const auto key_hash = hash_key(key, make_context(self, "check_and_add"));
           return key_hash &&
                  self.write([&](auto& filter) { return filter.check_and_add(*key_hash); });
         },
         nb::arg("key").none(), "Add `key`, and return whether it checked present before.")
      .def("check_and_add_batch", check_and_add_keys<Self>, nb::arg("keys").none(), nb::kw_only(),
           nb::arg("nulls") = "miss",
           "Call `check_and_add` on each row of `keys` in order, and return an array of bool.\n\n"
           "A repeat within `keys` is True. A null row is not added, and is treated as in "
           "`check_batch`.");
}

}  // namespace bloomline::python
