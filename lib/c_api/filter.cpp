#include "handle.hpp"

namespace bloomline::c_api {
namespace {

template <class T>
concept HasMerge = requires(T& filter) { filter.merge(filter); };

template <class T>
concept HasIntersect = requires(T& filter) { filter.intersect(filter); };

template <class T>
concept HasFold = requires(T& filter) { filter.fold_to_fpr(0.5); };

// Returns `other` as a view of the class of `handle`.
template <class View>
View require_same_class(const bloomline_filter& handle, const bloomline_filter* other) {
  const std::optional<View> view = find_view<View>(require_non_null(other, "other"));
  if (!view) {
    throw_error(Code::incompatible, "other has kind {}, but filter has kind {}",
                get_kind_name(other->kind), get_kind_name(handle.kind));
  }
  return *view;
}

template <class T>
AnyFilter copy_filter(const T& filter, std::pmr::memory_resource* memory) {
  if constexpr (std::same_as<T, FilterView>) {
    return Filter(filter, memory);
  } else if constexpr (std::same_as<T, CountingFilterView>) {
    return CountingFilter(filter, memory);
  } else if constexpr (std::same_as<T, ParquetColumnFilterView>) {
    return ParquetColumnFilter(filter, memory);
  } else {
    return filter;
  }
}

template <class T>
bloomline_info describe_filter(const T& filter, std::int32_t c_kind) {
  StoredInfo properties;
  properties.shape.size_bytes = filter.size_bytes();
  properties.serialized_size = filter.serialized_size();
  properties.sizing_target = filter.get_sizing_target();
  if constexpr (requires { filter.seed(); }) {
    properties.shape.layout = filter.get_layout();
    properties.seed = filter.seed();
    properties.key_kind = filter.key_kind();
    properties.key_normalization = filter.get_key_normalization();
  }
  bloomline_info info = to_c_info(properties, c_kind);
  if constexpr (!std::same_as<T, ScalableFilter>) {
    info.shape.k = filter.k();
    info.blocks = filter.blocks().data();
    info.passes_all = filter.passes_all();
  }
  return info;
}

bloomline_shape to_c_shape(Shape shape) {
  return {shape.size_bytes, shape.k, static_cast<std::int32_t>(shape.layout)};
}

}  // namespace

bloomline_info to_c_info(const StoredInfo& info, std::int32_t c_kind) {
  const SizingTarget target = info.sizing_target.value_or(SizingTarget{});
  return {.kind = c_kind,
          .key_kind = static_cast<std::int32_t>(info.key_kind),
          .shape = to_c_shape(info.shape),
          .seed = info.seed,
          .serialized_size = info.serialized_size,
          .blocks = nullptr,
          .passes_all = false,
          .key_normalization = {info.key_normalization.ignore_case, info.key_normalization.trim},
          .format_version = info.format_version,
          .sizing_target = {target.key_count, target.fpr}};
}

extern "C" {

BLOOMLINE_API bloomline_status bloomline_for_fpr(uint64_t key_count, double fpr,
                                                 const bloomline_options* options,
                                                 bloomline_filter** out) {
  return create_handle(__func__, options, out, [&](const ValidatedOptions& validated) -> AnyFilter {
    if (validated.kind == Kind::scalable) {
      return ScalableFilter::for_fpr(key_count, fpr, validated.options, validated.max_bytes);
    }
    return visit_kind(validated, [&]<class T>(std::type_identity<T>, const auto& kind_options,
                                              const auto&... type) {
      return T::for_fpr(type..., key_count, fpr, kind_options);
    });
  });
}

BLOOMLINE_API bloomline_status bloomline_for_bits_per_key(uint64_t key_count, double bits_per_key,
                                                          const bloomline_options* options,
                                                          bloomline_filter** out) {
  return create_handle(__func__, options, out, [&](const ValidatedOptions& validated) {
    return visit_kind(validated, [&]<class T>(std::type_identity<T>, const auto& kind_options,
                                              const auto&... type) {
      return T::for_bits_per_key(type..., key_count, bits_per_key, kind_options);
    });
  });
}

BLOOMLINE_API bloomline_status bloomline_with_bytes(uint64_t size_bytes,
                                                    const bloomline_options* options,
                                                    bloomline_filter** out) {
  return create_handle(__func__, options, out, [&](const ValidatedOptions& validated) {
    return visit_kind(validated, [&]<class T>(std::type_identity<T>, const auto& kind_options,
                                              const auto&... type) {
      return T::with_bytes(type..., size_bytes, kind_options);
    });
  });
}

BLOOMLINE_API bloomline_status bloomline_pass_all(bloomline_filter** out) {
  return create_handle(__func__, nullptr, out,
                       [](const ValidatedOptions&) -> AnyFilter { return Filter::pass_all(); });
}

BLOOMLINE_API bloomline_status bloomline_copy(const bloomline_filter* filter,
                                              bloomline_filter** out) {
  return store_result(__func__, out, "out", [&] {
    const bloomline_filter& handle = require_non_null(filter, "filter");
    const auto copy = [&](const auto& source) { return copy_filter(source, handle.memory.get()); };
    return new bloomline_filter{handle.memory, std::visit(copy, handle.filter), handle.kind};
  });
}

BLOOMLINE_API void bloomline_free(bloomline_filter* filter) { delete filter; }

BLOOMLINE_API bloomline_status bloomline_shape_for_fpr(uint64_t key_count, double fpr,
                                                       const bloomline_options* options,
                                                       bloomline_shape* out) {
  return store_result(__func__, out, "out", [&] {
    return to_c_shape(visit_kind<Shape>(
        ValidatedOptions(options),
        [&]<class T>(std::type_identity<T>, const auto& kind_options, const auto&...) {
          return T::shape_for_fpr(key_count, fpr, kind_options);
        }));
  });
}

BLOOMLINE_API bloomline_status bloomline_model_fpr(int32_t kind, bloomline_shape shape,
                                                   uint64_t key_count, double* out) {
  return store_result(__func__, out, "out", [&] {
    const Shape converted{shape.size_bytes, shape.k, to_layout(shape.layout, "shape.layout")};
    switch (to_kind(kind)) {
      case Kind::blocked: return Filter::model_fpr(converted, key_count);
      case Kind::counting: return CountingFilter::model_fpr(converted, key_count);
      case Kind::parquet: return ParquetColumnFilter::model_fpr(converted, key_count);
      default: throw_unsupported_kind(kind);
    }
  });
}

BLOOMLINE_API bloomline_status bloomline_clear(bloomline_filter* filter) {
  return translate_exceptions(__func__,
                              [&] { visit_filter(filter, [](auto& writer) { writer.clear(); }); });
}

BLOOMLINE_API bloomline_status bloomline_merge(bloomline_filter* filter,
                                               const bloomline_filter* other) {
  return translate_exceptions(__func__, [&] {
    visit_filter(filter, [&]<HasMerge T>(T& writer) {
      writer.merge(require_same_class<typename T::View>(*filter, other));
    });
  });
}

BLOOMLINE_API bloomline_status bloomline_intersect(bloomline_filter* filter,
                                                   const bloomline_filter* other) {
  return translate_exceptions(__func__, [&] {
    visit_filter(filter, [&]<HasIntersect T>(T& writer) {
      writer.intersect(require_same_class<typename T::View>(*filter, other));
    });
  });
}

BLOOMLINE_API bloomline_status bloomline_fold_to_fpr(bloomline_filter* filter, double fpr) {
  return translate_exceptions(__func__, [&] {
    visit_filter(filter, [&](HasFold auto& writer) { writer.fold_to_fpr(fpr); });
  });
}

BLOOMLINE_API bloomline_status bloomline_get_info(const bloomline_filter* filter,
                                                  bloomline_info* out) {
  return store_result(__func__, out, "out", [&] {
    return visit_filter<bloomline_info>(
        filter, [&](const auto& reader) { return describe_filter(reader, filter->kind); });
  });
}

BLOOMLINE_API bloomline_status bloomline_equal(const bloomline_filter* left,
                                               const bloomline_filter* right, bool* out) {
  return store_result(__func__, out, "out", [&] {
    const bloomline_filter& other = require_non_null(right, "right");
    const auto equals_other = [&]<class T>(const T& filter) {
      if constexpr (std::same_as<T, ScalableFilter>) {
        return std::holds_alternative<T>(other.filter) && filter == std::get<T>(other.filter);
      } else if constexpr (IsView<T>) {
        return find_view<T>(other) == filter;
      } else {
        return find_view<typename T::View>(other) == typename T::View(filter);
      }
    };
    return std::visit(equals_other, require_non_null(left, "left").filter);
  });
}

BLOOMLINE_API bloomline_status bloomline_estimate_count(const bloomline_filter* filter,
                                                        uint64_t* out) {
  return store_result(__func__, out, "out", [&] {
    return visit_filter<std::uint64_t>(filter,
                                       [](const auto& reader) { return reader.estimate_count(); });
  });
}

BLOOMLINE_API bloomline_status bloomline_estimate_fpr(const bloomline_filter* filter, double* out) {
  return store_result(__func__, out, "out", [&] {
    return visit_filter<double>(filter, [](const auto& reader) { return reader.estimate_fpr(); });
  });
}

BLOOMLINE_API bloomline_status bloomline_is_over_capacity(const bloomline_filter* filter,
                                                          bool* out) {
  return store_result(__func__, out, "out", [&] {
    return visit_filter<bool>(filter, []<class T>(const T& reader) {
      if constexpr (std::same_as<T, ScalableFilter>) {
        return false;
      } else {
        return reader.is_over_capacity();
      }
    });
  });
}

BLOOMLINE_API bloomline_status bloomline_stuck_counters(const bloomline_filter* filter,
                                                        uint64_t* out) {
  return store_result(__func__, out, "out", [&] {
    return visit_filter<std::uint64_t>(
        filter, [](const CountingFilterView& view) { return view.stuck_counters(); });
  });
}

BLOOMLINE_API bloomline_status bloomline_get_overflow_bytes(const bloomline_filter* filter,
                                                            size_t* out) {
  return store_result(__func__, out, "out", [&] {
    if (std::holds_alternative<CountingFilterView>(require_non_null(filter, "filter").filter)) {
      return std::size_t{0};
    }
    return visit_filter<std::size_t>(
        filter, [](const CountingFilter& reader) { return reader.get_overflow_bytes(); });
  });
}

BLOOMLINE_API bloomline_status bloomline_get_stage_count(const bloomline_filter* filter,
                                                         size_t* out) {
  return store_result(__func__, out, "out", [&] {
    return visit_filter<std::size_t>(
        filter, [](const ScalableFilter& reader) { return reader.get_stage_count(); });
  });
}

}  // extern "C"
}  // namespace bloomline::c_api
