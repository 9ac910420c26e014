#include "bloomline/c/multi_filter.h"

#include <algorithm>
#include <array>

#include "bloomline/multi_filter.hpp"
#include "column.hpp"
#include "handle.hpp"

namespace bloomline::c_api {
namespace {

// The C++ calls take an array of one class, so views of this many handles are made on the stack.
constexpr std::size_t kMaxRunSize = 32;
// A batch of up to kMaxSmallBatchKeys has 8 KiB of stack, of which its kernel takes most.
constexpr std::size_t kSmallBatchRunSize = 12;
constexpr std::size_t kMaxSmallBatchKeys = 64;

// Calls check(views, first) for the handles from `first` on that hold an Owner or its view, if
// there are any, and returns the index after them.
template <std::size_t RunSize, class Owner, class View = Owner::View>
[[gnu::noinline]] std::size_t check_run(HandleSpan handles, std::size_t first, const auto& check) {
  alignas(View) std::byte storage[RunSize * sizeof(View)];
  auto* const views = reinterpret_cast<View*>(storage);
  std::size_t count = 0;
  for (const bloomline_filter* const handle :
       handles.subspan(first, std::min(RunSize, handles.size() - first))) {
    const AnyFilter* const filter = handle != nullptr ? &handle->filter : nullptr;
    if (const auto* const view = std::get_if<View>(filter)) {
      std::construct_at(views + count++, *view);
    } else if (const auto* const owner = std::get_if<Owner>(filter)) {
      std::construct_at(views + count++, *owner);
    } else {
      break;
    }
  }
  if (count != 0) check(std::span(views, count), first);
  return first + count;
}

// Calls check(views, first_index) for consecutive runs that cover `handles`.
template <std::size_t RunSize = kMaxRunSize>
void for_each_run(HandleSpan handles, const auto& check) {
  for (std::size_t first = 0; first < handles.size();) {
    std::size_t end = check_run<RunSize, Filter>(handles, first, check);
    if (end == first) end = check_run<RunSize, CountingFilter>(handles, first, check);
    if (end == first) throw_invalid_element(handles, first);
    first = end;
  }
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
    std::size_t total = 0;
    for_each_run(handles, [&](auto views, std::size_t first) {
      if (first % 8 == 0) {
        total += check_filters(views, key, results.subspan(first / 8));
        return;
      }
      // After a change of class, a run starts inside a byte whose later bits are zero.
      std::array<std::uint8_t, kMaxRunSize / 8> run_bits{};
      total += check_filters(views, key, run_bits);
      for (std::size_t i = 0, bit = first; i < views.size(); ++i, ++bit) {
        if (bit % 8 == 0) results[bit / 8] = 0;
        results[bit / 8] |= static_cast<std::uint8_t>(((run_bits[i / 8] >> i % 8) & 1) << bit % 8);
      }
    });
    return total;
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
    std::size_t total = 0;
    const auto check = [&](auto views, std::size_t first) {
      total += check_filters_batch(views, column, results.subspan(first * stride));
    };
    if (column.size() <= kMaxSmallBatchKeys) {
      for_each_run<kSmallBatchRunSize>(handles, check);
    } else {
      for_each_run(handles, check);
    }
    return total;
  });
}

}  // extern "C"
}  // namespace bloomline::c_api
