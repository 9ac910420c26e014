// The limit on the FPR of a filter that `add` or `merge` writes.
#pragma once

#include <bloomline/options.hpp>
#include <optional>
#include <string_view>

#include "system/error.hpp"

namespace cli {

// Throws if `fpr` exceeds `max_fpr`, which defaults to twice the FPR of `target`. The message ends
// in `remedy`.
inline void require_fpr_within_limit(double fpr, std::optional<double> max_fpr,
                                     std::optional<bloomline::SizingTarget> target,
                                     std::string_view remedy) {
  constexpr double kMaxFprWithoutTarget = 0.5;
  if (fpr <= max_fpr.value_or(target ? 2 * target->fpr : kMaxFprWithoutTarget)) return;
  std::string limit = std::format("the default limit of {}", kMaxFprWithoutTarget);
  if (max_fpr) {
    limit = std::format("--fpr {}", *max_fpr);
  } else if (target) {
    limit = std::format("twice the sizing target (FPR {:.3g} at {} keys)", target->fpr,
                        target->key_count);
  }
  throw_error("the FPR would be {:.3g}, above {}. {}, or raise the limit with --fpr", fpr, limit,
              remedy);
}

}  // namespace cli
