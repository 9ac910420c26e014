// A host disables Highway's best target before Bloomline's first call, which must not undo that.
// With an argument, the host also dispatches before that call.
#include <hwy/targets.h>

#include <bloomline/filter.hpp>
#include <cstdio>

namespace {

// Returns the index of the function that HWY_DYNAMIC_DISPATCH would call.
std::size_t get_dispatch_index() {
  hwy::ChosenTarget& chosen = hwy::GetChosenTarget();
  if (!chosen.IsInitialized()) chosen.Update(hwy::SupportedTargets());
  return chosen.GetIndex();
}

}  // namespace

int main(int argc, char**) {  // NOLINT(bugprone-exception-escape)
  const std::int64_t supported_targets = hwy::SupportedTargets() & HWY_TARGETS;
  const std::int64_t best_target = supported_targets & -supported_targets;
  hwy::DisableTargets(best_target);
  const std::size_t expected_index = get_dispatch_index();
  if (argc == 1) hwy::DisableTargets(best_target);  // It also resets the dispatch.

  auto filter = bloomline::Filter::for_fpr(100, 0.01);
  filter.add(1);
  if (filter.check(1) && get_dispatch_index() == expected_index) return 0;
  // NOLINTNEXTLINE(modernize-use-std-print): <print> would triple the compile time.
  std::printf("The dispatch index is %zu, expected %zu\n", get_dispatch_index(), expected_index);
  return 1;
}
