#include "bloomline/c/builder.h"

#include <algorithm>

#include "bloomline/builder.hpp"
#include "column.hpp"
#include "handle.hpp"

struct bloomline_builder {                // NOLINT(readability-identifier-naming)
  bloomline::c_api::SharedMemory memory;  // It is destroyed after `builder`.
  bloomline::FilterBuilder builder;
};

namespace bloomline::c_api {
namespace {

auto& get_builder(auto* handle) { return require_non_null(handle, "builder").builder; }

}  // namespace

extern "C" {

BLOOMLINE_API bloomline_status bloomline_builder_create(double fpr,
                                                        const bloomline_options* options,
                                                        bloomline_builder** out) {
  return store_result(__func__, out, "out", [&] {
    ValidatedOptions validated(options);
    if (validated.kind != Kind::blocked) throw_unsupported_kind(validated.c_kind);
    const SharedMemory memory = make_memory_resource(validated.allocator);
    validated.options.memory = memory.get();
    return new bloomline_builder{memory,
                                 FilterBuilder(fpr, validated.options, validated.max_bytes)};
  });
}

BLOOMLINE_API bloomline_status bloomline_builder_copy(const bloomline_builder* builder,
                                                      bloomline_builder** out) {
  return store_result(__func__, out, "out",
                      [&] { return new bloomline_builder(require_non_null(builder, "builder")); });
}

BLOOMLINE_API void bloomline_builder_free(bloomline_builder* builder) { delete builder; }

BLOOMLINE_API bloomline_status bloomline_builder_add(bloomline_builder* builder, uint64_t key) {
  return translate_exceptions(__func__, [&] { get_builder(builder).add(key); });
}

BLOOMLINE_API bloomline_status bloomline_builder_add_batch(bloomline_builder* builder,
                                                           const bloomline_column* keys) {
  return translate_exceptions(__func__, [&] { get_builder(builder).add_batch(to_column(keys)); });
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
    return new bloomline_filter{handle.memory, BLOOMLINE_BLOCKED, handle.builder.build_filter()};
  });
}

BLOOMLINE_API bloomline_status bloomline_builder_copy_hashes(const bloomline_builder* builder,
                                                             uint64_t* hashes, size_t capacity,
                                                             size_t* hash_count) {
  return store_result(__func__, hash_count, "hash_count", [&] {
    require_span(hashes, capacity, "hashes");
    const std::vector<std::uint64_t> copied = get_builder(builder).copy_hashes();
    if (hashes != nullptr) {
      if (capacity < copied.size()) throw_short_output("capacity", capacity, copied.size());
      std::ranges::copy(copied, hashes);
    }
    return copied.size();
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
