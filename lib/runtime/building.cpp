// Chooses the form of a RuntimeFilter from a builder's keys.
#include "bloomline/builder.hpp"
#include "builder/hash_collector.hpp"
#include "runtime/runtime_data.hpp"

namespace bloomline {
namespace {

// The register-blocked layout takes at most 30% more memory from this FPR on. It is faster only
// while the filter is in the cache.
constexpr double kMinRegisterBlockedFpr = 0.01;
constexpr std::uint64_t kMaxRegisterBlockedKeyCount = 4'000'000;

// A smaller filter is no faster, and this size leaves a few keys almost no false positive.
constexpr std::uint64_t kMinRuntimeFilterBytes = 8 << 10;

}  // namespace

RuntimeFilter FilterBuilder::build_runtime_filter() const {
  const auto data = detail::make_runtime_data(compute_summary(), options_, compute_fpr());
  const std::optional<std::uint64_t> key_count = count_keys_within_limit();
  if (key_count == 0U) return RuntimeFilter(data);  // An empty filter has no form.
  if (state_.collector != nullptr && state_.collector->is_dense(data->summary.bounds, key_count)) {
    state_.collector->add_to(data->bitmap.emplace(data->summary.bounds, options_.memory));
  } else if (!key_count) {
    if (Filter filter = build_past_limit(); !filter.passes_all()) data->filter = std::move(filter);
  } else {
    Options options = options_;
    options.k = 0;
    options.mergeable = false;
    options.layout =
        data->fpr >= kMinRegisterBlockedFpr && *key_count <= kMaxRegisterBlockedKeyCount
            ? Layout::register_blocked
            : Layout::cache_line;
    data->filter = build_for_fpr(*key_count, options, kMinRuntimeFilterBytes);
    if (*key_count <= detail::kMaxListedKeyCount) {
      data->sorted_hashes = state_.collector->copy_sorted_hashes();
    }
  }
  return RuntimeFilter(data);
}

}  // namespace bloomline
