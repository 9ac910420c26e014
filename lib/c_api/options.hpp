// Validates the C option structs, and converts them to their C++ counterparts.
#pragma once

#include <memory>
#include <optional>

#include "bloomline/c/options.h"
#include "bloomline/options.hpp"
#include "bloomline/parquet_type.hpp"
#include "status.hpp"

namespace bloomline::c_api {

// Shared, because copies and built filters outlive the handle that they came from. Null means the
// system allocator.
using SharedMemory = std::shared_ptr<std::pmr::memory_resource>;

SharedMemory make_memory_resource(const bloomline_allocator& allocator);

Kind to_kind(std::int32_t c_kind);
// `kind` is not Kind::parquet, which has several constants.
std::int32_t to_c_kind(Kind kind);
const char* get_kind_name(std::int32_t c_kind);
[[noreturn]] void throw_unsupported_kind(std::int32_t c_kind);

Layout to_layout(std::int32_t layout, const char* name);
TimeUnit to_time_unit(std::int32_t unit, const char* name);
ParquetColumnType to_column_type(const bloomline_parquet_type& type);

// Throws `unsupported` unless `c_kind` is one of the five kinds that take physical values.
ParquetColumnType get_physical_column_type(std::int32_t c_kind);

struct ValidatedOptions {
  // `c_options` may be null. The memory resource is left unset.
  explicit ValidatedOptions(const bloomline_options* c_options);

  std::int32_t c_kind;
  Kind kind;
  Options options;
  bloomline_allocator allocator;
  std::uint64_t max_bytes;
  bool any_size;
  ParquetColumnType column_type;
  std::optional<std::size_t> parquet_stored_size;
};

// Sets `*out` to a new handle of make_value(validated), whose options have the caller's allocator.
// A Handle has a memory resource, a value and, if it is a filter, a kind.
template <class Handle>
bloomline_status create_handle(const char* function_name, const bloomline_options* c_options,
                               Handle** out, const auto& make_value) {
  return store_result(function_name, out, "out", [&] {
    ValidatedOptions validated(c_options);
    const SharedMemory memory = make_memory_resource(validated.allocator);
    validated.options.memory = memory.get();
    if constexpr (requires { &Handle::kind; }) {
      return new Handle{memory, make_value(validated), validated.c_kind};
    } else {
      return new Handle{memory, make_value(validated)};
    }
  });
}

}  // namespace bloomline::c_api
