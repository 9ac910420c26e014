#include "bloomline/c/parquet.h"

#include "column.hpp"
#include "handle.hpp"

struct bloomline_probe {  // NOLINT(readability-identifier-naming)
  bloomline::ParquetColumnProbe probe;
};

namespace bloomline::c_api {
extern "C" {

BLOOMLINE_API bloomline_status bloomline_probe_create(int32_t kind, const bloomline_column* keys,
                                                      bloomline_probe** out) {
  return store_result(__func__, out, "out", [&] {
    return new bloomline_probe{{get_physical_column_type(kind), to_column(keys)}};
  });
}

BLOOMLINE_API bloomline_status bloomline_probe_create_for_type(const bloomline_parquet_type* type,
                                                               const bloomline_column* keys,
                                                               bloomline_probe** out) {
  return store_result(__func__, out, "out", [&] {
    return new bloomline_probe{{to_column_type(require_non_null(type, "type")), to_column(keys)}};
  });
}

BLOOMLINE_API void bloomline_probe_free(bloomline_probe* probe) { delete probe; }

BLOOMLINE_API bloomline_status bloomline_probe_always_matches(const bloomline_probe* probe,
                                                              bool* out) {
  return store_result(__func__, out, "out",
                      [&] { return require_non_null(probe, "probe").probe.always_matches(); });
}

BLOOMLINE_API bloomline_status bloomline_check_any(const bloomline_filter* filter,
                                                   const bloomline_probe* probe, bool* out) {
  return store_result(__func__, out, "out", [&] {
    const auto view = find_view<ParquetColumnFilterView>(require_non_null(filter, "filter"));
    if (!view) {
      throw_error(Code::incompatible, "filter has kind {}, but a probe needs a Parquet filter",
                  get_kind_name(filter->kind));
    }
    return view->check_any(require_non_null(probe, "probe").probe);
  });
}

BLOOMLINE_API bloomline_status bloomline_parquet_stored_size(const void* bytes, size_t size,
                                                             size_t* out) {
  return store_result(__func__, out, "out",
                      [&] { return parquet_stored_size(require_bytes(bytes, size, "bytes")); });
}

}  // extern "C"
}  // namespace bloomline::c_api
