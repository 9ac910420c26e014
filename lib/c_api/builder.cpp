#include "builder.hpp"

#include "column.hpp"
#include "handle.hpp"

namespace bloomline::c_api {
namespace {

auto& get_builder(auto* handle) { return require_non_null(handle, "builder").builder; }

// Sets `*out` to a new handle of make_builder(options).
bloomline_status create_builder(const char* function_name, const bloomline_options* c_options,
                                bloomline_builder** out, const auto& make_builder) {
  return create_handle(function_name, c_options, out, [&](const ValidatedOptions& validated) {
    if (validated.kind != Kind::blocked) throw_unsupported_kind(validated.c_kind);
    return make_builder(validated);
  });
}

}  // namespace

extern "C" {

BLOOMLINE_API bloomline_status bloomline_builder_create(double fpr,
                                                        const bloomline_options* options,
                                                        bloomline_builder** out) {
  return create_builder(__func__, options, out, [&](const ValidatedOptions& validated) {
    return FilterBuilder(fpr, validated.options, validated.max_bytes);
  });
}

BLOOMLINE_API bloomline_status bloomline_builder_for_bits_per_key(double bits_per_key,
                                                                  const bloomline_options* options,
                                                                  bloomline_builder** out) {
  return create_builder(__func__, options, out, [&](const ValidatedOptions& validated) {
    return FilterBuilder::for_bits_per_key(bits_per_key, validated.options, validated.max_bytes);
  });
}

BLOOMLINE_API bloomline_status bloomline_builder_deserialize(const void* bytes, size_t size,
                                                             const bloomline_options* options,
                                                             bloomline_builder** out) {
  return create_builder(__func__, options, out, [&](const ValidatedOptions& validated) {
    return FilterBuilder::deserialize(require_bytes(bytes, size, "bytes"), validated.options.memory,
                                      validated.options.key_normalization);
  });
}

BLOOMLINE_API bloomline_status bloomline_builder_serialize_to(
    const bloomline_builder* builder, bool (*write)(void* context, const void* data, size_t size),
    void* context) {
  return translate_exceptions(__func__, [&] {
    CallbackWriter(write, context).write_piece(get_builder(builder).serialize());
  });
}

BLOOMLINE_API bloomline_status bloomline_builder_copy(const bloomline_builder* builder,
                                                      bloomline_builder** out) {
  return store_result(__func__, out, "out",
                      [&] { return new bloomline_builder(require_non_null(builder, "builder")); });
}

BLOOMLINE_API void bloomline_builder_free(bloomline_builder* builder) { delete builder; }

BLOOMLINE_API bloomline_status bloomline_builder_add(bloomline_builder* builder, uint64_t key) {
  // A 128-bit integer has the same hash, and a runtime filter does not report it as a bound.
  return translate_exceptions(__func__, [&] { get_builder(builder).add(__uint128_t{key}); });
}

BLOOMLINE_API bloomline_status bloomline_builder_add_batch(bloomline_builder* builder,
                                                           const bloomline_column* keys) {
  return translate_exceptions(__func__, [&] { get_builder(builder).add_batch(to_column(keys)); });
}

BLOOMLINE_API bloomline_status bloomline_builder_add_rows(bloomline_builder* builder,
                                                          const bloomline_column* columns,
                                                          size_t column_count) {
  return translate_exceptions(__func__, [&] {
    get_builder(builder).add_rows(ColumnList(columns, column_count).get_columns());
  });
}

BLOOMLINE_API bloomline_status bloomline_builder_merge(bloomline_builder* builder,
                                                       const bloomline_builder* other) {
  return translate_exceptions(
      __func__, [&] { get_builder(builder).merge(require_non_null(other, "other").builder); });
}

BLOOMLINE_API bloomline_status bloomline_builder_build_filter(const bloomline_builder* builder,
                                                              bloomline_filter** out) {
  return store_result(__func__, out, "out", [&] {
    const bloomline_builder& handle = require_non_null(builder, "builder");
    return new bloomline_filter{handle.memory, handle.builder.build_filter(), BLOOMLINE_BLOCKED};
  });
}

BLOOMLINE_API bloomline_status bloomline_builder_give_up(bloomline_builder* builder) {
  return translate_exceptions(__func__, [&] { get_builder(builder).give_up(); });
}

BLOOMLINE_API bloomline_status bloomline_builder_clear(bloomline_builder* builder) {
  return translate_exceptions(__func__, [&] { get_builder(builder).clear(); });
}

BLOOMLINE_API bloomline_status bloomline_builder_get_info(const bloomline_builder* builder,
                                                          bloomline_builder_info* out) {
  return store_result(__func__, out, "out", [&] {
    const FilterBuilder& source = get_builder(builder);
    return bloomline_builder_info{source.estimate_count(), source.get_memory_bytes(),
                                  source.passes_all()};
  });
}

}  // extern "C"
}  // namespace bloomline::c_api
