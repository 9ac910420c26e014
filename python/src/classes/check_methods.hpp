// The methods that check keys. `Self` is a Synchronized filter.
#pragma once

#include <array>
#include <cstring>
#include <limits>

#include "classes/capacity_warning.hpp"
#include "classes/common_methods.hpp"
#include "classes/selected_rows.hpp"
#include "keys/column_values.hpp"
#include "keys/incomplete_rows.hpp"

namespace bloomline::python {

// Calls check(bitmap), which writes a bit for each element of `bools`, and copies the bits there.
void check_as_bools(std::span<std::uint8_t> bools, auto check) {
  std::vector<std::uint8_t> bitmap((bools.size() + 7) / 8);
  check(std::span(bitmap));
  for (std::size_t first = 0; first < bools.size(); first += 8) {
    // Byte i keeps bit i of its copy of the bits, and the sum carries that to the byte's top bit.
    constexpr std::uint64_t kLowBits = 0x0101010101010101;
    const std::uint64_t bits = bitmap[first / 8] * kLowBits & 0x8040201008040201;
    const std::uint64_t bytes = (bits + 0x7f * kLowBits) >> 7 & kLowBits;
    if (first + 8 <= bools.size()) {
      std::memcpy(&bools[first], &bytes, 8);
    } else {
      std::memcpy(&bools[first], &bytes, bools.size() - first);
    }
  }
}

// Returns whether `filter` may hold any of the `variants` of an incomplete row.
bool check_variants(const auto& filter, const Column& variants, Nulls nulls = Nulls::miss) {
  // add_rows records a row with a null only in has_null.
  if constexpr (requires { filter.has_null(); }) {
    if (nulls == Nulls::pass && filter.has_null()) return true;
  }
  std::array<std::uint8_t, IncompleteRows::kMaxVariantCount / 8> bitmap;
  return variants.size() == 0 || filter.check_batch(variants, bitmap) > 0;
}

void check_column(const auto& filter, const Column& column, std::span<std::uint8_t> bools) {
  if constexpr (requires { filter.check_batch_bools(column, bools); }) {
    filter.check_batch_bools(column, bools);
  } else {
    check_as_bools(bools,
                   [&](std::span<std::uint8_t> bitmap) { filter.check_batch(column, bitmap); });
  }
}

template <class Self>
bool check_key(const Self& self, nb::handle key) {
  IncompleteRows incomplete_rows;
  const auto key_hash = hash_key(key, make_context(self, "check", &incomplete_rows));
  return key_hash && self.read([&](const auto& filter) {
    bool is_present = filter.check(key_hash->value);
    incomplete_rows.for_each([&](std::size_t, const Column& variants) {
      is_present = check_variants(filter, variants);
    });
    return is_present;
  });
}

// With Nulls::pass, a null and a NaN match each other, since pandas turns each into the other.
// Returns whether one of the two passes, and `slice` may have the other.
bool should_pass_missing_keys(const auto& filter, const KeyBatch& batch, const KeySlice& slice) {
  if (batch.get_nulls() != Nulls::pass) return false;
  if constexpr (requires { filter.has_null(); }) {
    if (!filter.has_null()) return filter.check(std::numeric_limits<double>::quiet_NaN());
  }
  return batch.has_opaque_hashes() || may_have_nan(slice.keys);
}

void check_slice(const auto& filter, const KeyBatch& batch, const KeySlice& slice,
                 std::span<std::uint8_t> results) {
  check_column(filter, slice.keys, results);
  slice.incomplete_rows.for_each([&](std::size_t row, const Column& variants) {
    results[row] = check_variants(filter, variants, batch.get_nulls());
  });
  if (!should_pass_missing_keys(filter, batch, slice)) return;
  std::vector<std::uint64_t> hashes(results.size());
  hash_batch({slice.keys}, hashes);
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    if (IncompleteRows::is_missing(hashes[row])) results[row] = 1;
  }
}

// Writes the rows of `slice` for which check_slice gives true to `rows`, and returns how many.
std::size_t select_in_slice(const auto& filter, const KeyBatch& batch, const KeySlice& slice,
                            std::span<std::uint32_t> rows) {
  if (slice.incomplete_rows.empty() && !should_pass_missing_keys(filter, batch, slice)) {
    return filter.select(slice.keys, rows);
  }
  std::vector<std::uint8_t> results(rows.size());
  check_slice(filter, batch, slice, results);
  std::size_t hit_count = 0;
  for (std::uint32_t row = 0; row < results.size(); ++row) {
    rows[hit_count] = row;
    hit_count += results[row];
  }
  return hit_count;
}

// Calls visit(filter, slice) for the slices of the current part of `batch`, under one lock.
template <class Self>
void read_with_slices(const Self& self, const KeyBatch& batch, auto visit) {
  for (SliceLoop loop(batch, Threads::all); loop.has_rows();) {
    self.read(
        [&](const auto& filter) { loop.run([&](const KeySlice& slice) { visit(filter, slice); }); },
        loop.is_large());
  }
}

template <class Self>
nb::object check_keys(const Self& self, nb::handle keys, nb::handle nulls) {
  KeyBatch batch(keys, make_context(self, "check_batch"), parse_nulls(nulls, "check_batch"),
                 Variants::collect);
  return concatenate_parts(batch, [&] {
    const ResultArray<std::uint8_t> results(batch.size(), get_imports().bool_dtype);
    read_with_slices(self, batch, [&](const auto& filter, const KeySlice& slice) {
      check_slice(filter, batch, slice, slice.get_rows(results.elements));
    });
    return results.array;
  });
}

template <class Self>
nb::object select_rows(const Self& self, nb::handle keys, nb::handle nulls) {
  KeyBatch batch(keys, make_context(self, "select"), parse_nulls(nulls, "select"),
                 Variants::collect);
  return concatenate_parts(batch, [&] {
    SelectedRows rows(batch);
    read_with_slices(self, batch, [&](const auto& filter, const KeySlice& slice) {
      rows.add_slice(slice, [&](std::span<std::uint32_t> hits) {
        return select_in_slice(filter, batch, slice, hits);
      });
    });
    return rows.finish();
  });
}

template <class Self>
void define_checking(nb::class_<Self>& cls, const char* check_batch_docstring) {
  cls.def("check", check_key<Self>, nb::arg("key").none(),
          "Return False only if `key` was never added, or is null. `key in filter` is the same.")
      .def("check_batch", check_keys<Self>, nb::arg("keys").none(), nb::kw_only(),
           nb::arg("nulls") = "miss", check_batch_docstring)
      .def("select", select_rows<Self>, nb::arg("keys").none(), nb::kw_only(),
           nb::arg("nulls") = "miss",
           "Return the indices of the rows for which `check_batch` is True, as a uint32 array.");
}

template <class Self>
nb::object check_and_add_keys(Self& self, nb::handle keys, nb::handle nulls) {
  KeyBatch batch(keys, make_context(self, "check_and_add_batch"),
                 parse_nulls(nulls, "check_and_add_batch"));
  return concatenate_parts(batch, [&] {
    const ResultArray<std::uint8_t> results(batch.size(), get_imports().bool_dtype);
    update_with_slices(self, batch, [&](auto& filter, const KeySlice& slice) {
      check_as_bools(slice.get_rows(results.elements), [&](std::span<std::uint8_t> bitmap) {
        filter.check_and_add_batch(slice.keys, bitmap);
      });
    });
    warn_if_over_capacity(self, batch);
    return results.array;
  });
}

template <class Self>
void define_check_and_add(nb::class_<Self>& cls) {
  cls.def(
         "check_and_add",
         [](Self& self, nb::handle key) {
           const auto key_hash = hash_key(key, make_context(self, "check_and_add"));
           return key_hash &&
                  self.write([&](auto& filter) { return filter.check_and_add(key_hash->value); });
         },
         nb::arg("key").none(), "Add `key`, and return whether it checked present before.")
      .def("check_and_add_batch", check_and_add_keys<Self>, nb::arg("keys").none(), nb::kw_only(),
           nb::arg("nulls") = "miss",
           "Call `check_and_add` on each row of `keys` in order, and return an array of bool.\n\n"
           "A repeat within `keys` is True. A null row is not added, and is treated as in "
           "`check_batch`.");
}

}  // namespace bloomline::python
