// The extension module bloomline._native: its free functions and its exceptions.
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <system_error>

#include "arguments.hpp"
#include "bloomline/error.hpp"
#include "bloomline/target.hpp"
#include "classes/bindings.hpp"
#include "keys/key.hpp"
#include "threads/slice_loop.hpp"

namespace bloomline::python {
namespace {

PyObject* get_exception_type(Error::Code code) {
  switch (code) {
    case Error::Code::io: return PyExc_OSError;
    case Error::Code::limit_exceeded: return PyExc_MemoryError;
    case Error::Code::incompatible: return get_imports().incompatible_error.ptr();
    case Error::Code::corrupt:
    case Error::Code::truncated: return get_imports().corrupt_error.ptr();
    case Error::Code::invalid_argument:
    case Error::Code::unsupported: break;
  }
  return PyExc_ValueError;
}

// Returns the message of `error`, with the option that it recommends in Python's syntax.
std::string translate_message(const Error& error) {
  constexpr std::string_view kOption = "{.mergeable = true}";
  std::string message = error.what();
  if (const std::size_t index = message.find(kOption); index != std::string::npos) {
    message.replace(index, kOption.size(), "mergeable=True");
  }
  return message;
}

void translate_exception(const std::exception_ptr& exception, void*) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    PyErr_SetString(get_exception_type(error.code()), translate_message(error).c_str());
  } catch (const std::system_error& error) {
    errno = error.code().value();
    PyErr_SetFromErrno(PyExc_OSError);
  }
}

KeyContext make_hash_context(const char* call, nb::handle key_normalization) {
  return {call, {.normalization = parse_key_normalization(key_normalization, call)}};
}

std::uint64_t hash_single_key(nb::handle key, nb::handle key_normalization) {
  const auto key_hash = hash_key(key, make_hash_context("hash", key_normalization));
  return key_hash ? key_hash->value : kNullHash;
}

// Returns the hash of each row, and kNullHash for a null. It calls visit(slice) with each slice.
nb::object make_hash_array(KeyBatch& batch, Threads threads, auto visit) {
  return concatenate_parts(batch, [&] {
    const ResultArray<std::uint64_t> hashes(batch.size(), get_imports().uint64_dtype);
    for_each_slice(batch, threads, [&](const KeySlice& slice) {
      hash_batch({slice.keys}, slice.get_rows(hashes.elements));
      visit(slice);
    });
    return hashes.array;
  });
}

nb::object hash_keys(nb::handle keys, nb::handle key_normalization) {
  KeyBatch batch(keys, make_hash_context("hash_batch", key_normalization));
  return make_hash_array(batch, Threads::all, [](const KeySlice&) {});
}

// Reads `keys` as check_batch does, for bloomline.spark.ShardedFilter. Returns the hash of each
// row, the hashes of the variants of incomplete rows, the row of each variant, and the rows that
// have too many variants.
nb::tuple hash_with_variants(nb::handle keys, nb::handle key_kind, nb::handle key_normalization) {
  KeyContext context = make_hash_context("check_batch", key_normalization);
  context.rules.kind = parse_key_kind(key_kind, context.call);
  KeyBatch batch(keys, context, Nulls::miss, Variants::collect);
  std::vector<std::uint64_t> variant_hashes;
  std::vector<std::size_t> variant_rows;
  std::vector<std::size_t> present_rows;
  const nb::object hashes = make_hash_array(batch, Threads::one, [&](const KeySlice& slice) {
    slice.incomplete_rows.for_each([&](std::size_t slice_row, const Column& variants) {
      const std::size_t row = batch.get_first_row() + slice.first_row + slice_row;
      if (variants.size() == 0) present_rows.push_back(row);
      variant_rows.resize(variant_rows.size() + variants.size(), row);
      variant_hashes.resize(variant_rows.size());
      hash_batch({variants}, std::span(variant_hashes).last(variants.size()));
    });
  });
  return nb::make_tuple(hashes, variant_hashes, variant_rows, present_rows);
}

void bind_functions(nb::module_& module) {
  module.attr("__version__") = version();
  module.attr("NULL_HASH") = kNullHash;
  module.def("hash", hash_single_key, nb::arg("key").none(), nb::kw_only(),
             nb::arg("key_normalization") = nb::none(),
             "Return the 64-bit hash of `key` in every filter with `key_normalization`, or "
             "NULL_HASH for a null.");
  module.def("hash_batch", hash_keys, nb::arg("keys").none(), nb::kw_only(),
             nb::arg("key_normalization") = nb::none(),
             "Return `hash` of each row of `keys`, as a uint64 array.");
  module.def("hash_with_variants", hash_with_variants, nb::arg("keys").none(), nb::arg("key_kind"),
             nb::arg("key_normalization"));
  module.def("active_target", active_target,
             "Return the instruction set that new filters use, such as 'avx2'.");
}

void initialize_module(nb::module_& module) {
  // A filter that a daemon thread holds at exit is no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_exception);
  initialize_imports();
  initialize_datetime_api();
  bind_functions(module);
  bind_filters(module);
  bind_runtime_filter(module);
  bind_builder(module);
  bind_index(module);
  add_signatures(module);
  bind_parquet(module);
}

}  // namespace
}  // namespace bloomline::python

NB_MODULE(_native, module) { bloomline::python::initialize_module(module); }
