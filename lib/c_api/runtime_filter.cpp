#include "bloomline/c/runtime_filter.h"

#include <algorithm>

#include "bloomline/runtime_filter_probe.hpp"
#include "builder.hpp"
#include "column.hpp"
#include "status.hpp"

// In both, `memory` is destroyed last.
struct bloomline_runtime_filter {  // NOLINT(readability-identifier-naming)
  bloomline::c_api::SharedMemory memory;
  bloomline::RuntimeFilter filter;
};

struct bloomline_runtime_probe {  // NOLINT(readability-identifier-naming)
  bloomline::c_api::SharedMemory memory;
  bloomline::RuntimeFilterProbe probe;
};

namespace bloomline::c_api {
namespace {

const RuntimeFilter& get_runtime_filter(const bloomline_runtime_filter* handle) {
  return require_non_null(handle, "filter").filter;
}

auto& get_probe(auto* handle) { return require_non_null(handle, "probe").probe; }

}  // namespace

extern "C" {

BLOOMLINE_API bloomline_status bloomline_builder_build_runtime_filter(
    const bloomline_builder* builder, bloomline_runtime_filter** out) {
  return store_result(__func__, out, "out", [&] {
    const bloomline_builder& handle = require_non_null(builder, "builder");
    return new bloomline_runtime_filter{handle.memory, handle.builder.build_runtime_filter()};
  });
}

BLOOMLINE_API void bloomline_runtime_filter_free(bloomline_runtime_filter* filter) {
  delete filter;
}

BLOOMLINE_API bloomline_status bloomline_runtime_filter_get_info(
    const bloomline_runtime_filter* filter, bloomline_runtime_filter_info* out) {
  return store_result(__func__, out, "out", [&] {
    const RuntimeFilter& source = get_runtime_filter(filter);
    const KeyBounds bounds = source.get_bounds().value_or(KeyBounds{});
    return bloomline_runtime_filter_info{.is_empty = source.is_empty(),
                                         .passes_all = source.passes_all(),
                                         .is_exact = source.is_exact(),
                                         .has_null = source.has_null(),
                                         .has_bounds = source.get_bounds().has_value(),
                                         .min_key = bounds.min_key,
                                         .max_key = bounds.max_key,
                                         .size_bytes = source.size_bytes()};
  });
}

BLOOMLINE_API bloomline_status
bloomline_runtime_filter_copy_keys(const bloomline_runtime_filter* filter, int64_t* keys,
                                   size_t capacity, size_t* key_count, bool* has_keys) {
  return store_result(__func__, has_keys, "has_keys", [&] {
    require_span(keys, capacity, "keys");
    std::size_t& count = require_non_null(key_count, "key_count");
    const auto copied = get_runtime_filter(filter).copy_keys(capacity);
    if (!copied) return false;
    std::ranges::copy(*copied, keys);
    count = copied->size();
    return true;
  });
}

BLOOMLINE_API bool bloomline_runtime_filter_check(const bloomline_runtime_filter* filter,
                                                  uint64_t key) {
  return filter == nullptr || filter->filter.check(key);
}

BLOOMLINE_API bloomline_status bloomline_runtime_filter_check_batch(
    const bloomline_runtime_filter* filter, const bloomline_column* keys, uint8_t* bitmap,
    size_t bitmap_bytes, size_t* hit_count) {
  return store_optional_result(__func__, hit_count, [&] {
    return get_runtime_filter(filter).check_batch(to_column(keys),
                                                  require_span(bitmap, bitmap_bytes, "bitmap"));
  });
}

BLOOMLINE_API bloomline_status bloomline_runtime_filter_select(
    const bloomline_runtime_filter* filter, const bloomline_column* keys, uint32_t* rows,
    size_t row_capacity, size_t* hit_count) {
  return store_result(__func__, hit_count, "hit_count", [&] {
    return get_runtime_filter(filter).select(to_column(keys),
                                             require_span(rows, row_capacity, "rows"));
  });
}

BLOOMLINE_API bool bloomline_runtime_filter_check_range(const bloomline_runtime_filter* filter,
                                                        int64_t min_key, int64_t max_key) {
  return filter == nullptr || filter->filter.check_range(min_key, max_key);
}

BLOOMLINE_API bloomline_status bloomline_runtime_filter_check_ranges(
    const bloomline_runtime_filter* filter, const bloomline_column* min_keys,
    const bloomline_column* max_keys, uint8_t* bitmap, size_t bitmap_bytes, size_t* hit_count) {
  return store_optional_result(__func__, hit_count, [&] {
    return get_runtime_filter(filter).check_ranges(to_column(min_keys), to_column(max_keys),
                                                   require_span(bitmap, bitmap_bytes, "bitmap"));
  });
}

BLOOMLINE_API bloomline_status bloomline_runtime_filter_serialize_to(
    const bloomline_runtime_filter* filter,
    bool (*write)(void* context, const void* data, size_t size), void* context) {
  return translate_exceptions(__func__, [&] {
    CallbackWriter(write, context).write_piece(get_runtime_filter(filter).serialize());
  });
}

BLOOMLINE_API bloomline_status bloomline_runtime_filter_deserialize(
    const void* bytes, size_t size, const bloomline_options* options,
    bloomline_runtime_filter** out) {
  return create_handle(__func__, options, out, [&](const ValidatedOptions& validated) {
    return RuntimeFilter::deserialize(require_bytes(bytes, size, "bytes"), validated.options.memory,
                                      validated.options.key_normalization);
  });
}

BLOOMLINE_API bloomline_status bloomline_runtime_probe_create(
    const bloomline_runtime_filter* filter, bloomline_runtime_probe** out) {
  return store_result(__func__, out, "out", [&] {
    const bloomline_runtime_filter& handle = require_non_null(filter, "filter");
    return new bloomline_runtime_probe{handle.memory, RuntimeFilterProbe(handle.filter)};
  });
}

BLOOMLINE_API void bloomline_runtime_probe_free(bloomline_runtime_probe* probe) { delete probe; }

BLOOMLINE_API bloomline_status bloomline_runtime_probe_select(bloomline_runtime_probe* probe,
                                                              const bloomline_column* keys,
                                                              uint32_t* rows, size_t row_capacity,
                                                              size_t* hit_count) {
  return store_result(__func__, hit_count, "hit_count", [&] {
    return get_probe(probe).select(to_column(keys), require_span(rows, row_capacity, "rows"));
  });
}

BLOOMLINE_API bloomline_status bloomline_runtime_probe_select_rows(
    bloomline_runtime_probe* probe, const bloomline_column* columns, size_t column_count,
    uint32_t* rows, size_t row_capacity, size_t* hit_count) {
  return store_result(__func__, hit_count, "hit_count", [&] {
    return get_probe(probe).select_rows(ColumnList(columns, column_count).get_columns(),
                                        require_span(rows, row_capacity, "rows"));
  });
}

BLOOMLINE_API bloomline_status bloomline_runtime_probe_check_batch(bloomline_runtime_probe* probe,
                                                                   const bloomline_column* keys,
                                                                   uint8_t* bitmap,
                                                                   size_t bitmap_bytes,
                                                                   size_t* hit_count) {
  return store_optional_result(__func__, hit_count, [&] {
    return get_probe(probe).check_batch(to_column(keys),
                                        require_span(bitmap, bitmap_bytes, "bitmap"));
  });
}

BLOOMLINE_API bloomline_status bloomline_runtime_probe_set_dictionary(
    bloomline_runtime_probe* probe, const bloomline_column* values) {
  return translate_exceptions(__func__,
                              [&] { get_probe(probe).set_dictionary(to_column(values)); });
}

BLOOMLINE_API bloomline_status bloomline_runtime_probe_select_by_dictionary(
    bloomline_runtime_probe* probe, const bloomline_column* indices, uint32_t* rows,
    size_t row_capacity, size_t* hit_count) {
  return store_result(__func__, hit_count, "hit_count", [&] {
    return get_probe(probe).select_by_dictionary(to_column(indices),
                                                 require_span(rows, row_capacity, "rows"));
  });
}

BLOOMLINE_API bloomline_status bloomline_runtime_probe_get_statistics(
    const bloomline_runtime_probe* probe, bloomline_probe_statistics* out) {
  return store_result(__func__, out, "out", [&] {
    const ProbeStatistics statistics = get_probe(probe).get_statistics();
    return bloomline_probe_statistics{statistics.row_count, statistics.selected_row_count,
                                      statistics.paused_row_count, statistics.is_paused};
  });
}

}  // extern "C"
}  // namespace bloomline::c_api
