// How a FilterBuilder sizes and fills its Filter.
#include "bloomline/builder.hpp"
#include "builder/hash_collector.hpp"
#include "model/search.hpp"
#include "model/validation.hpp"

namespace bloomline {

Shape FilterBuilder::choose_shape(std::uint64_t key_count) const {
  return sizing_.is_bits_per_key
             ? Filter::shape_for_bits_per_key(key_count, sizing_.value, options_)
             : Filter::shape_for_fpr(key_count, sizing_.value, options_);
}

double FilterBuilder::compute_fpr() const {
  if (!sizing_.is_bits_per_key) return sizing_.value;
  return std::min(0.999, detail::compute_fpr_for_bits(
                             detail::get_format_or_throw(Kind::blocked, options_.layout),
                             options_.k, sizing_.value));
}

std::optional<std::uint64_t> FilterBuilder::count_keys_within_limit() const {
  if (state_.is_pass_all || state_.filter != nullptr) return std::nullopt;
  return state_.collector != nullptr ? state_.collector->count_within_limit() : 0;
}

// The block count is a multiple of a power of two, so that the filter folds.
Filter FilterBuilder::make_limit_filter() const {
  // A constant, because sizeof(Filter) depends on the platform.
  constexpr std::uint64_t kFilterObjectBytes = 256;
  static_assert(sizeof(Filter) <= kFilterObjectBytes);
  const std::uint64_t overhead_bytes = options_.mergeable ? 0 : kFilterObjectBytes;
  const std::uint64_t size_bytes =
      std::clamp(max_bytes_, overhead_bytes + kBlockBytes, kMaxBytes) - overhead_bytes;
  const std::uint64_t power_of_two = std::bit_floor(size_bytes);
  const std::uint64_t granularity =
      options_.mergeable
          ? power_of_two
          : std::clamp<std::uint64_t>(power_of_two / 64, kBlockBytes, 32 * kBlockBytes);
  return Filter::with_bytes(size_bytes - size_bytes % granularity, options_);
}

// Returns the filter that the builder holds once its keys are past the limit, or nothing for
// pass-all. Either switch may still be pending.
std::optional<Filter> FilterBuilder::build_limit_filter() const {
  if (state_.is_pass_all) return std::nullopt;
  Filter filter = state_.filter != nullptr ? *state_.filter : make_limit_filter();
  if (state_.collector != nullptr) state_.collector->add_to(detail::Access::get_data(filter));
  if (filter.estimate_fpr() > compute_fpr()) return std::nullopt;
  return filter;
}

Filter FilterBuilder::build_past_limit() const {
  if (std::optional<Filter> filter = build_limit_filter()) {
    const double fpr = compute_fpr();
    filter->fold_to_fpr(fpr);
    detail::FilterData data = detail::Access::get_data(*filter);
    // The capacity is the same on every CPU, which an estimate of the count may not be.
    data.sizing_target = {detail::find_capacity(data.format, data.k, data.block_count, fpr), fpr};
    data.key_kind = options_.key_kind;
    return Filter(detail::FilterStorage(data, options_.memory));
  }
  const detail::FilterData prototype =
      detail::describe_filter(detail::get_family<Kind::blocked>(), choose_shape(0), options_);
  return Filter(detail::FilterStorage::make_pass_all(prototype, options_.memory));
}

Filter FilterBuilder::build_for_fpr(std::uint64_t key_count, const Options& options,
                                    std::uint64_t min_size_bytes) const {
  const double fpr = compute_fpr();
  const bool is_exact = key_count <= detail::kMaxExactCount;
  // The first margin is about 3%, twice the standard error of the estimate, and each retry doubles
  // it. The filter's own estimate of the count is not used, because it depends on the C library.
  for (std::uint64_t divisor = 32;; divisor = std::max<std::uint64_t>(divisor / 2, 1)) {
    if (!is_exact) key_count += key_count / divisor;
    Shape shape = Filter::shape_for_fpr(key_count, fpr, options);
    shape.size_bytes = std::max(shape.size_bytes, min_size_bytes);
    Filter filter(detail::FilterFactory<Kind::blocked>::allocate(shape, options, {key_count, fpr}));
    if (state_.collector != nullptr) state_.collector->add_to(detail::Access::get_data(filter));
    if (is_exact || filter.estimate_fpr() <= fpr) return filter;
  }
}

Filter FilterBuilder::build_filter() const {
  const std::optional<std::uint64_t> key_count = count_keys_within_limit();
  if (!key_count) return build_past_limit();
  if (!sizing_.is_bits_per_key) return build_for_fpr(*key_count, options_, 0);
  Filter filter = Filter::for_bits_per_key(*key_count, sizing_.value, options_);
  if (state_.collector != nullptr) state_.collector->add_to(detail::Access::get_data(filter));
  return filter;
}

}  // namespace bloomline
