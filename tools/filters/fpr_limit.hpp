// The limit on the FPR of a filter that `add` or `merge` writes.
#pragma once

#include <optional>
#include <string_view>

#include "system/error.hpp"

namespace cli {

// Throws if the FPR of `filter` exceeds `max_fpr`, or by default if the library finds the filter
// over capacity. A kind that grows has no default limit. The message ends in `remedy`.
void require_fpr_within_limit(const auto& filter, std::optional<double> max_fpr,
                              std::string_view remedy) {
  const auto throw_if = [&](bool is_exceeded, const std::string& limit) {
    if (!is_exceeded) return;
    throw_error("the FPR would be {:.3g}, above {}. {}, or raise the limit with --fpr",
                filter.estimate_fpr(), limit, remedy);
  };
  if (max_fpr) {
    throw_if(filter.estimate_fpr() > *max_fpr, std::format("--fpr {}", *max_fpr));
  } else if constexpr (requires { filter.is_over_capacity(); }) {
    if (const std::optional target = filter.get_sizing_target()) {
      throw_if(filter.is_over_capacity(),
               std::format("twice the sizing target (FPR {:.3g} at {} keys)", target->fpr,
                           target->key_count));
    } else {
      throw_if(filter.estimate_fpr() > 0.5, "the default limit of 0.5");
    }
  }
}

}  // namespace cli
