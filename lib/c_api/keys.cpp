#include "bloomline/c/keys.h"

#include "column.hpp"
#include "handle.hpp"

namespace bloomline::c_api {
namespace {

template <class T>
concept TakesSingleKeys = requires(const T& filter) { filter.check(std::uint64_t{}); };

template <class T>
concept HasCheckAndAdd = std::same_as<T, Filter> || std::same_as<T, ScalableFilter>;

void add_keys(bloomline_filter* handle, const bloomline_column* keys,
              std::span<std::byte> scratch) {
  visit_filter(handle, [&](auto& writer) { writer.add_batch(to_column(keys), scratch); });
}

std::size_t check_keys(const bloomline_filter* handle, const bloomline_column* keys,
                       std::span<std::uint8_t> bitmap, std::span<std::byte> scratch) {
  return visit_filter<std::size_t>(handle, [&](const auto& reader) {
    return reader.check_batch(to_column(keys), bitmap, scratch);
  });
}

std::size_t select_rows(const bloomline_filter* handle, const bloomline_column* keys,
                        std::span<std::uint32_t> rows) {
  return visit_filter<std::size_t>(
      handle, [&](const auto& reader) { return reader.select(to_column(keys), rows); });
}

// Only a Filter can have concurrent writers, so a plain check is enough for the other classes.
const Filter* find_shared_filter(const bloomline_filter* handle) {
  return handle != nullptr ? std::get_if<Filter>(&handle->filter) : nullptr;
}

}  // namespace

extern "C" {

BLOOMLINE_API bloomline_status bloomline_add(bloomline_filter* filter, uint64_t key) {
  return translate_exceptions(__func__, [&] {
    visit_filter(filter, [&](TakesSingleKeys auto& writer) { writer.add(key); });
  });
}

BLOOMLINE_API bloomline_status bloomline_add_batch(bloomline_filter* filter,
                                                   const bloomline_column* keys) {
  return translate_exceptions(__func__, [&] { add_keys(filter, keys, {}); });
}

BLOOMLINE_API bloomline_status bloomline_add_batch_scratch(bloomline_filter* filter,
                                                           const bloomline_column* keys,
                                                           void* scratch, size_t scratch_bytes) {
  return translate_exceptions(
      __func__, [&] { add_keys(filter, keys, require_buffer(scratch, scratch_bytes, "scratch")); });
}

BLOOMLINE_API bool bloomline_check(const bloomline_filter* filter, uint64_t key) {
  const auto check_key = [key]<class T>(const T& reader) {
    if constexpr (TakesSingleKeys<T>) {
      return reader.check(key);
    } else {
      return true;
    }
  };
  return filter == nullptr || std::visit(check_key, filter->filter);
}

BLOOMLINE_API void bloomline_prefetch(const bloomline_filter* filter, uint64_t key) {
  const auto prefetch_key = [key](const auto& reader) {
    if constexpr (requires { reader.prefetch(key); }) reader.prefetch(key);
  };
  if (filter != nullptr) std::visit(prefetch_key, filter->filter);
}

BLOOMLINE_API bloomline_status bloomline_check_batch(const bloomline_filter* filter,
                                                     const bloomline_column* keys, uint8_t* bitmap,
                                                     size_t bitmap_bytes, size_t* hit_count) {
  return store_optional_result(__func__, hit_count, [&] {
    return check_keys(filter, keys, require_span(bitmap, bitmap_bytes, "bitmap"), {});
  });
}

BLOOMLINE_API bloomline_status bloomline_check_batch_scratch(const bloomline_filter* filter,
                                                             const bloomline_column* keys,
                                                             uint8_t* bitmap, size_t bitmap_bytes,
                                                             size_t* hit_count, void* scratch,
                                                             size_t scratch_bytes) {
  return store_optional_result(__func__, hit_count, [&] {
    return check_keys(filter, keys, require_span(bitmap, bitmap_bytes, "bitmap"),
                      require_buffer(scratch, scratch_bytes, "scratch"));
  });
}

BLOOMLINE_API bloomline_status bloomline_check_batch_bools(const bloomline_filter* filter,
                                                           const bloomline_column* keys,
                                                           bool* results, size_t result_capacity,
                                                           size_t* hit_count) {
  return store_optional_result(__func__, hit_count, [&] {
    return visit_filter<std::size_t>(filter, [&](const auto& reader) {
      return reader.check_batch_bools(to_column(keys),
                                      require_span(results, result_capacity, "results"));
    });
  });
}

BLOOMLINE_API bloomline_status bloomline_select(const bloomline_filter* filter,
                                                const bloomline_column* keys, uint32_t* rows,
                                                size_t row_capacity, size_t* hit_count) {
  return store_result(__func__, hit_count, "hit_count", [&] {
    return select_rows(filter, keys, require_span(rows, row_capacity, "rows"));
  });
}

BLOOMLINE_API bloomline_status bloomline_check_and_add(bloomline_filter* filter, uint64_t key,
                                                       bool* was_present) {
  return store_result(__func__, was_present, "was_present", [&] {
    return visit_filter<bool>(
        filter, [&](HasCheckAndAdd auto& writer) { return writer.check_and_add(key); });
  });
}

BLOOMLINE_API bloomline_status bloomline_check_and_add_batch(bloomline_filter* filter,
                                                             const bloomline_column* keys,
                                                             uint8_t* bitmap, size_t bitmap_bytes,
                                                             size_t* hit_count) {
  return store_optional_result(__func__, hit_count, [&] {
    return visit_filter<std::size_t>(filter, [&](HasCheckAndAdd auto& writer) {
      return writer.check_and_add_batch(to_column(keys),
                                        require_span(bitmap, bitmap_bytes, "bitmap"));
    });
  });
}

BLOOMLINE_API bloomline_status bloomline_remove(bloomline_filter* filter, uint64_t key,
                                                bool* removed) {
  return store_optional_result(__func__, removed, [&] {
    return visit_filter<bool>(filter, [&](CountingFilter& writer) { return writer.remove(key); });
  });
}

BLOOMLINE_API bloomline_status bloomline_remove_batch(bloomline_filter* filter,
                                                      const bloomline_column* keys,
                                                      size_t* removed_count) {
  return store_optional_result(__func__, removed_count, [&] {
    return visit_filter<std::size_t>(
        filter, [&](CountingFilter& writer) { return writer.remove_batch(to_column(keys)); });
  });
}

BLOOMLINE_API bloomline_status bloomline_add_concurrent(bloomline_filter* filter, uint64_t key) {
  return translate_exceptions(
      __func__, [&] { visit_filter(filter, [&](Filter& writer) { writer.add_concurrent(key); }); });
}

BLOOMLINE_API bloomline_status bloomline_add_batch_concurrent(bloomline_filter* filter,
                                                              const bloomline_column* keys) {
  return translate_exceptions(__func__, [&] {
    visit_filter(filter, [&](Filter& writer) { writer.add_batch_concurrent(to_column(keys)); });
  });
}

BLOOMLINE_API bloomline_status bloomline_check_and_add_concurrent(bloomline_filter* filter,
                                                                  uint64_t key, bool* was_present) {
  return store_result(__func__, was_present, "was_present", [&] {
    return visit_filter<bool>(filter,
                              [&](Filter& writer) { return writer.check_and_add_concurrent(key); });
  });
}

BLOOMLINE_API bloomline_status
bloomline_check_and_add_batch_concurrent(bloomline_filter* filter, const bloomline_column* keys,
                                         uint8_t* bitmap, size_t bitmap_bytes, size_t* hit_count) {
  return store_optional_result(__func__, hit_count, [&] {
    return visit_filter<std::size_t>(filter, [&](Filter& writer) {
      return writer.check_and_add_batch_concurrent(to_column(keys),
                                                   require_span(bitmap, bitmap_bytes, "bitmap"));
    });
  });
}

BLOOMLINE_API bool bloomline_check_concurrent(const bloomline_filter* filter, uint64_t key) {
  const Filter* const shared = find_shared_filter(filter);
  return shared != nullptr ? shared->check_concurrent(key) : bloomline_check(filter, key);
}

BLOOMLINE_API bloomline_status bloomline_check_batch_concurrent(const bloomline_filter* filter,
                                                                const bloomline_column* keys,
                                                                uint8_t* bitmap,
                                                                size_t bitmap_bytes,
                                                                size_t* hit_count) {
  return store_optional_result(__func__, hit_count, [&] {
    const std::span results = require_span(bitmap, bitmap_bytes, "bitmap");
    const Filter* const shared = find_shared_filter(filter);
    return shared != nullptr ? shared->check_batch_concurrent(to_column(keys), results)
                             : check_keys(filter, keys, results, {});
  });
}

BLOOMLINE_API bloomline_status bloomline_select_concurrent(const bloomline_filter* filter,
                                                           const bloomline_column* keys,
                                                           uint32_t* rows, size_t row_capacity,
                                                           size_t* hit_count) {
  return store_result(__func__, hit_count, "hit_count", [&] {
    const std::span results = require_span(rows, row_capacity, "rows");
    const Filter* const shared = find_shared_filter(filter);
    return shared != nullptr ? shared->select_concurrent(to_column(keys), results)
                             : select_rows(filter, keys, results);
  });
}

}  // extern "C"
}  // namespace bloomline::c_api
