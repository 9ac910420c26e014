#include "bloomline/c/prepared_key.h"

#include "handle.hpp"

namespace bloomline::c_api {
namespace {

static_assert(sizeof(bloomline_prepared_key) == sizeof(PreparedKey));

PreparedKey to_prepared_key(const bloomline_prepared_key& key) {
  return std::bit_cast<PreparedKey>(key);
}

}  // namespace

extern "C" {

BLOOMLINE_API bloomline_status bloomline_prepare_key(uint64_t key, const bloomline_options* options,
                                                     bloomline_prepared_key* out) {
  return store_result(__func__, out, "out", [&] {
    // The defaults need no validation, which would take longer than the preparation.
    return std::bit_cast<bloomline_prepared_key>(
        options == nullptr ? PreparedKey(key)
                           : PreparedKey(key, ValidatedOptions(options).options));
  });
}

BLOOMLINE_API bool bloomline_check_prepared(const bloomline_filter* filter,
                                            const bloomline_prepared_key* key) {
  if (filter == nullptr || key == nullptr) return true;
  const PreparedKey prepared = to_prepared_key(*key);
  const auto check_key = [&]<class T>(const T& reader) {
    if constexpr (std::same_as<T, ScalableFilter>) {
      return reader.check(detail::Access::get_data(prepared).hash);
    } else if constexpr (requires { reader.check(prepared); }) {
      return reader.check(prepared);
    } else {
      return true;
    }
  };
  return std::visit(check_key, filter->filter);
}

BLOOMLINE_API void bloomline_prefetch_prepared(const bloomline_filter* filter,
                                               const bloomline_prepared_key* key) {
  const auto prefetch_key = [key](const auto& reader) {
    if constexpr (requires { reader.prefetch(PreparedKey()); }) {
      reader.prefetch(to_prepared_key(*key));
    }
  };
  if (filter != nullptr && key != nullptr) std::visit(prefetch_key, filter->filter);
}

BLOOMLINE_API bool bloomline_check_compact(const void* bytes, size_t size,
                                           const bloomline_prepared_key* key) {
  return bytes == nullptr || key == nullptr || check_compact({bytes, size}, to_prepared_key(*key));
}

BLOOMLINE_API void bloomline_prefetch_compact(const void* bytes, size_t size,
                                              const bloomline_prepared_key* key) {
  if (bytes != nullptr && key != nullptr) prefetch_compact({bytes, size}, to_prepared_key(*key));
}

BLOOMLINE_API bloomline_status bloomline_serialize_compact(const bloomline_filter* filter,
                                                           void* buffer, size_t capacity,
                                                           size_t* size) {
  return store_result(__func__, size, "size", [&] {
    const std::span bytes = require_buffer(buffer, capacity, "buffer");
    const auto view = find_view<FilterView>(require_non_null(filter, "filter"));
    if (!view) throw_unsupported_kind(filter->kind);
    return view->serialize_compact(bytes);
  });
}

BLOOMLINE_API bloomline_status bloomline_deserialize_compact(const void* bytes, size_t size,
                                                             const bloomline_options* options,
                                                             bloomline_filter** out) {
  return create_handle(__func__, options, out, [&](const ValidatedOptions& validated) -> AnyFilter {
    if (validated.kind != Kind::blocked) throw_unsupported_kind(validated.c_kind);
    return Filter::deserialize_compact(require_bytes(bytes, size, "bytes"),
                                       validated.options.memory,
                                       validated.options.key_normalization);
  });
}

}  // extern "C"
}  // namespace bloomline::c_api
