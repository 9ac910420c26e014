#include "bloomline/c/filter_index.h"

#include "bloomline/filter_index.hpp"
#include "column.hpp"
#include "handle.hpp"

struct bloomline_index {                  // NOLINT(readability-identifier-naming)
  bloomline::c_api::SharedMemory memory;  // It is destroyed after `index`.
  bloomline::FilterIndex index;
};

namespace bloomline::c_api {
namespace {

const FilterIndex& get_index(const bloomline_index* handle) {
  return require_non_null(handle, "index").index;
}

}  // namespace

extern "C" {

BLOOMLINE_API bloomline_status bloomline_index_create(const bloomline_filter* const* filters,
                                                      size_t filter_count,
                                                      const bloomline_allocator* allocator,
                                                      bloomline_index** out) {
  return store_result(__func__, out, "out", [&] {
    const HandleSpan handles = require_span(filters, filter_count, "filters");
    std::vector<FilterView> views;
    views.reserve(filter_count);
    for (std::size_t i = 0; i < filter_count; ++i) {
      const auto view = handles[i] != nullptr ? find_view<FilterView>(*handles[i]) : std::nullopt;
      if (!view) throw_invalid_element(handles, i);
      views.push_back(*view);
    }
    const SharedMemory memory = allocator != nullptr ? make_memory_resource(*allocator) : nullptr;
    return new bloomline_index{memory, FilterIndex::from_filters(views, memory.get())};
  });
}

BLOOMLINE_API bloomline_status bloomline_index_open(const void* bytes, size_t size,
                                                    const bloomline_options* options,
                                                    bloomline_index** out) {
  return create_handle(__func__, options, out, [&](const ValidatedOptions& validated) {
    return FilterIndex::open(require_bytes(bytes, size, "bytes"),
                             validated.options.key_normalization);
  });
}

BLOOMLINE_API bloomline_status bloomline_index_open_unverified(const void* bytes, size_t size,
                                                               const bloomline_options* options,
                                                               bloomline_index** out) {
  return create_handle(__func__, options, out, [&](const ValidatedOptions& validated) {
    return FilterIndex::open_unverified(require_bytes(bytes, size, "bytes"),
                                        validated.options.key_normalization);
  });
}

BLOOMLINE_API bloomline_status bloomline_index_deserialize(const void* bytes, size_t size,
                                                           const bloomline_options* options,
                                                           bloomline_index** out) {
  return create_handle(__func__, options, out, [&](const ValidatedOptions& validated) {
    return FilterIndex::deserialize(require_bytes(bytes, size, "bytes"), validated.options.memory,
                                    validated.options.key_normalization);
  });
}

BLOOMLINE_API bloomline_status bloomline_index_serialize(const bloomline_index* index, void* buffer,
                                                         size_t capacity) {
  return translate_exceptions(
      __func__, [&] { get_index(index).serialize(require_buffer(buffer, capacity, "buffer")); });
}

BLOOMLINE_API bloomline_status bloomline_index_serialize_to(
    const bloomline_index* index, bool (*write)(void* context, const void* data, size_t size),
    void* context) {
  return translate_exceptions(__func__, [&] {
    CallbackWriter writer(write, context);
    get_index(index).serialize_to([&](Bytes piece) { writer.write_piece(piece); });
  });
}

BLOOMLINE_API void bloomline_index_free(bloomline_index* index) { delete index; }

BLOOMLINE_API bloomline_status bloomline_index_select_filters(const bloomline_index* index,
                                                              uint64_t key,
                                                              uint32_t* filter_indices,
                                                              size_t capacity,
                                                              size_t* match_count) {
  return store_result(__func__, match_count, "match_count", [&] {
    return get_index(index).select_filters(
        key, require_span(filter_indices, capacity, "filter_indices"));
  });
}

BLOOMLINE_API bloomline_status bloomline_index_select_filters_any(const bloomline_index* index,
                                                                  const bloomline_column* keys,
                                                                  uint32_t* filter_indices,
                                                                  size_t capacity,
                                                                  size_t* match_count) {
  return store_result(__func__, match_count, "match_count", [&] {
    return get_index(index).select_filters_any(
        to_column(keys), require_span(filter_indices, capacity, "filter_indices"));
  });
}

BLOOMLINE_API bloomline_status bloomline_index_select_filters_all(const bloomline_index* index,
                                                                  const bloomline_column* keys,
                                                                  uint32_t* filter_indices,
                                                                  size_t capacity,
                                                                  size_t* match_count) {
  return store_result(__func__, match_count, "match_count", [&] {
    return get_index(index).select_filters_all(
        to_column(keys), require_span(filter_indices, capacity, "filter_indices"));
  });
}

BLOOMLINE_API bloomline_status bloomline_index_get_info(const bloomline_index* index,
                                                        bloomline_index_info* out) {
  return store_result(__func__, out, "out", [&] {
    return bloomline_index_info{get_index(index).get_filter_count(), get_index(index).size_bytes(),
                                get_index(index).serialized_size()};
  });
}

}  // extern "C"
}  // namespace bloomline::c_api
