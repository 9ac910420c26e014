#include "bloomline/c/storage.h"

#include "handle.hpp"

namespace bloomline::c_api {
namespace {

ParquetColumnFilterView open_parquet_view(const ValidatedOptions& validated, Bytes bytes) {
  return ParquetColumnFilterView::open(validated.column_type, bytes, validated.parquet_stored_size);
}

// Parquet's stored form has no checksum to verify.
bloomline_status open_view(const char* function_name, const void* bytes, std::size_t size,
                           const bloomline_options* options, bool verifies,
                           bloomline_filter** out) {
  return create_handle(function_name, options, out, [&](const ValidatedOptions& validated) {
    const Bytes stored = require_bytes(bytes, size, "bytes");
    const KeyNormalization applied = validated.options.key_normalization;
    return visit_kind(validated, [&]<class T>(std::type_identity<T>, const auto&...) {
      if constexpr (std::same_as<T, ParquetColumnFilter>) {
        return open_parquet_view(validated, stored);
      } else {
        return verifies ? T::View::open(stored, applied)
                        : T::View::open_unverified(stored, applied);
      }
    });
  });
}

}  // namespace

extern "C" {

BLOOMLINE_API bloomline_status bloomline_serialize(const bloomline_filter* filter, void* buffer,
                                                   size_t capacity) {
  return translate_exceptions(__func__, [&] {
    const std::span bytes = require_buffer(buffer, capacity, "buffer");
    visit_filter(filter, [&](const auto& reader) { reader.serialize(bytes); });
  });
}

BLOOMLINE_API bloomline_status bloomline_serialize_to(const bloomline_filter* filter,
                                                      bool (*write)(void* context, const void* data,
                                                                    size_t size),
                                                      void* context) {
  return translate_exceptions(__func__, [&] {
    CallbackWriter writer(write, context);
    const auto write_piece = [&](Bytes piece) { writer.write_piece(piece); };
    visit_filter(filter, [&](const auto& reader) { reader.serialize_to(write_piece); });
  });
}

BLOOMLINE_API bloomline_status bloomline_deserialize(const void* bytes, size_t size,
                                                     const bloomline_options* options,
                                                     bloomline_filter** out) {
  return create_handle(__func__, options, out, [&](const ValidatedOptions& validated) -> AnyFilter {
    const Bytes stored = require_bytes(bytes, size, "bytes");
    std::pmr::memory_resource* const memory = validated.options.memory;
    const KeyNormalization applied = validated.options.key_normalization;
    switch (validated.kind) {
      case Kind::blocked: return Filter::deserialize(stored, memory, applied);
      case Kind::counting: return CountingFilter::deserialize(stored, memory, applied);
      case Kind::parquet: return ParquetColumnFilter(open_parquet_view(validated, stored), memory);
      case Kind::scalable:
        return ScalableFilter::deserialize(stored, memory, validated.max_bytes, applied);
      default: throw_unsupported_kind(validated.c_kind);
    }
  });
}

BLOOMLINE_API bloomline_status bloomline_open(const void* bytes, size_t size,
                                              const bloomline_options* options,
                                              bloomline_filter** out) {
  return open_view(__func__, bytes, size, options, /*verifies=*/true, out);
}

BLOOMLINE_API bloomline_status bloomline_open_unverified(const void* bytes, size_t size,
                                                         const bloomline_options* options,
                                                         bloomline_filter** out) {
  return open_view(__func__, bytes, size, options, /*verifies=*/false, out);
}

BLOOMLINE_API bloomline_status bloomline_over_blocks(const void* blocks, size_t size,
                                                     const bloomline_options* options,
                                                     bloomline_filter** out) {
  return create_handle(__func__, options, out, [&](const ValidatedOptions& validated) -> AnyFilter {
    const Bytes bytes = require_bytes(blocks, size, "blocks");
    switch (validated.kind) {
      case Kind::blocked: return FilterView::over_blocks(bytes, validated.options);
      case Kind::counting: return CountingFilterView::over_blocks(bytes, validated.options);
      case Kind::parquet: return ParquetColumnFilterView::over_blocks(validated.column_type, bytes);
      default: throw_unsupported_kind(validated.c_kind);
    }
  });
}

BLOOMLINE_API bloomline_status bloomline_inspect(const void* bytes, size_t size,
                                                 bloomline_info* out) {
  return store_result(__func__, out, "out", [&] {
    const StoredInfo info = inspect(require_bytes(bytes, size, "bytes"));
    return to_c_info(info, to_c_kind(info.kind));
  });
}

}  // extern "C"
}  // namespace bloomline::c_api
