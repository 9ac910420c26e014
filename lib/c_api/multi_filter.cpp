#include "bloomline/c/multi_filter.h"

#include <algorithm>

#include "bloomline/filter_index.hpp"
#include "column.hpp"
#include "handle.hpp"

struct bloomline_index {                  // NOLINT(readability-identifier-naming)
  bloomline::c_api::SharedMemory memory;  // It is destroyed after `index`.
  bloomline::FilterIndex index;
};

namespace bloomline::c_api {
namespace {

using HandleSpan = std::span<const bloomline_filter* const>;

[[noreturn]] void throw_invalid_element(HandleSpan handles, std::size_t index) {
  const std::string name = "filters[" + std::to_string(index) + "]";
  throw Error(Error::Code::unsupported,
              name + " has the unsupported kind " +
                  get_kind_name(require_non_null(handles[index], name.c_str()).kind));
}

const detail::FilterData& get_filter_data(HandleSpan handles, std::size_t index) {
  if (const bloomline_filter* const handle = handles[index]) {
    using detail::Access;
    const AnyFilter* const any = &handle->filter;
    if (const auto* filter = std::get_if<FilterView>(any)) return Access::get_data(*filter);
    if (const auto* filter = std::get_if<Filter>(any)) return Access::get_data(*filter);
    if (const auto* filter = std::get_if<CountingFilterView>(any)) return Access::get_data(*filter);
    if (const auto* filter = std::get_if<CountingFilter>(any)) return Access::get_data(*filter);
  }
  throw_invalid_element(handles, index);
}

// Returns the sum of check(filters, first_index) over consecutive parts of `handles`. The library
// takes filters at a fixed stride, so each part is copied to the stack.
template <class Check>
std::size_t check_in_parts(HandleSpan handles, const Check& check) {
  constexpr std::size_t kPartSize = 128;  // A multiple of 8, so each part starts a bitmap byte.
  alignas(detail::FilterData) std::byte storage[kPartSize * sizeof(detail::FilterData)];
  auto* const filters = reinterpret_cast<detail::FilterData*>(storage);
  std::size_t hit_count = 0;
  for (std::size_t first = 0; first < handles.size(); first += kPartSize) {
    const std::size_t count = std::min(kPartSize, handles.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      std::construct_at(filters + i, get_filter_data(handles, first + i));
    }
    hit_count += check(detail::FilterList{filters, sizeof(detail::FilterData), count}, first);
  }
  return hit_count;
}

const FilterIndex& get_index(const bloomline_index* handle) {
  return require_non_null(handle, "index").index;
}

}  // namespace

extern "C" {

BLOOMLINE_API bloomline_status bloomline_check_filters(const bloomline_filter* const* filters,
                                                       size_t filter_count, uint64_t key,
                                                       uint8_t* bitmap, size_t bitmap_bytes,
                                                       size_t* hit_count) {
  return store_optional_result(__func__, hit_count, [&] {
    const HandleSpan handles = require_span(filters, filter_count, "filters");
    const std::span results = require_span(bitmap, bitmap_bytes, "bitmap");
    const std::size_t min_size = (filter_count + 7) / 8;
    if (bitmap_bytes < min_size) throw_short_output("bitmap_bytes", bitmap_bytes, min_size);
    return check_in_parts(handles, [&](const detail::FilterList& part, std::size_t first) {
      return detail::check_hash_in_filters(part, key, results.subspan(first / 8));
    });
  });
}

BLOOMLINE_API bloomline_status bloomline_check_filters_batch(const bloomline_filter* const* filters,
                                                             size_t filter_count,
                                                             const bloomline_column* keys,
                                                             uint8_t* bitmaps, size_t bitmaps_bytes,
                                                             size_t* hit_count) {
  return store_optional_result(__func__, hit_count, [&] {
    const HandleSpan handles = require_span(filters, filter_count, "filters");
    const std::span results = require_span(bitmaps, bitmaps_bytes, "bitmaps");
    const Column column = to_column(keys);
    const std::size_t stride = (column.size() + 7) / 8;
    if (stride != 0 && bitmaps_bytes / stride < filter_count) {
      throw_short_output("bitmaps_bytes", bitmaps_bytes, stride * filter_count);
    }
    return check_in_parts(handles, [&](const detail::FilterList& part, std::size_t first) {
      return detail::check_column_in_filters(part, column.data(), results.subspan(first * stride));
    });
  });
}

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
    return bloomline_index_info{get_index(index).get_filter_count(), get_index(index).size_bytes()};
  });
}

}  // extern "C"
}  // namespace bloomline::c_api
