// The filter handle, and the dispatch of a call to the C++ class that it holds.
#pragma once

#include <variant>

#include "bloomline/c/filter.h"
#include "bloomline/counting.hpp"
#include "bloomline/filter.hpp"
#include "bloomline/parquet_column.hpp"
#include "bloomline/scalable.hpp"
#include "options.hpp"
#include "status.hpp"

namespace bloomline::c_api {

using AnyFilter = std::variant<Filter, FilterView, CountingFilter, CountingFilterView,
                               ParquetColumnFilter, ParquetColumnFilterView, ScalableFilter>;

}  // namespace bloomline::c_api

struct bloomline_filter {                 // NOLINT(readability-identifier-naming)
  bloomline::c_api::SharedMemory memory;  // It is destroyed after `filter`.
  bloomline::c_api::AnyFilter filter;
  std::int32_t kind;
};

namespace bloomline::c_api {

template <class T>
concept IsView = std::same_as<T, FilterView> || std::same_as<T, CountingFilterView> ||
                 std::same_as<T, ParquetColumnFilterView>;

// Returns a view of the filter in `handle`, or nothing if it is of another class.
template <IsView View>
std::optional<View> find_view(const bloomline_filter& handle) {
  return std::visit(
      []<class T>(const T& filter) -> std::optional<View> {
        if constexpr (std::convertible_to<const T&, View>) {
          return filter;
        } else {
          return std::nullopt;
        }
      },
      handle.filter);
}

using HandleSpan = std::span<const bloomline_filter* const>;

[[noreturn]] inline void throw_invalid_element(HandleSpan handles, std::size_t index) {
  if (handles[index] == nullptr) throw_error(Code::invalid_argument, "filters[{}] is null", index);
  throw_error(Code::unsupported, "filters[{}] has the unsupported kind {}", index,
              get_kind_name(handles[index]->kind));
}

// Returns call(filter) for the filter in `handle`. The constraints of `call` say which classes
// support it, and the others throw `unsupported`. So does a view, unless Handle is const.
template <class Result = void, class Handle>
Result visit_filter(Handle* handle, const auto& call) {
  return std::visit(
      [&]<class T>(T& filter) -> Result {
        if constexpr (!std::is_const_v<Handle> && IsView<T>) {
          throw_error(Code::unsupported,
                      "filter is a read-only view; bloomline_copy makes a writable filter from it");
        } else if constexpr (requires { call(filter); }) {
          return call(filter);
        } else {
          throw_unsupported_kind(handle->kind);
        }
      },
      require_non_null(handle, "filter").filter);
}

// Returns call(std::type_identity<T>(), options, column_type...) for the class T of a fixed size
// that `validated` names. Only a Parquet filter has a column type. Other kinds throw `unsupported`.
template <class Result = AnyFilter>
Result visit_kind(const ValidatedOptions& validated, const auto& call) {
  switch (validated.kind) {
    case Kind::blocked: return call(std::type_identity<Filter>(), validated.options);
    case Kind::counting: return call(std::type_identity<CountingFilter>(), validated.options);
    case Kind::parquet:
      return call(std::type_identity<ParquetColumnFilter>(),
                  ParquetOptions{validated.any_size, validated.options.memory},
                  validated.column_type);
    default: throw_unsupported_kind(validated.c_kind);
  }
}

// Leaves `blocks` and `passes_all` unset.
bloomline_info to_c_info(const StoredInfo& info, std::int32_t c_kind);

}  // namespace bloomline::c_api
