// Chooses the target. Highway's own choice is global and may be a host's, so it is left unchanged.
#include "kernels/targets.hpp"
// After targets.hpp.
#include <hwy/targets.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <atomic>
#include <cstdlib>

#include "base/errors.hpp"
#include "bloomline/target.hpp"

namespace bloomline {
namespace detail {
namespace {

struct Target {
  std::string_view name;
  std::int64_t highway_bit;
};

#define BLOOMLINE_DESCRIBE_TARGET(name, bit, choose, argument) Target{name, bit},
constexpr std::array kTargets = {BLOOMLINE_FOR_EACH_TARGET(BLOOMLINE_DESCRIBE_TARGET, )};

constexpr std::size_t kUninitialized = kTargets.size();
std::atomic<std::size_t> active_target_index{kUninitialized};

std::int64_t detect_supported_targets() {
#ifdef __x86_64__
  // Highway 1.0.3 reports AVX even where the operating system has not enabled XSAVE. This reads
  // CPUID, because __builtin_cpu_supports needs a compiler runtime that some toolchains lack.
  std::array<unsigned, 4> registers{};
  auto& [eax, ebx, ecx, edx] = registers;
  __get_cpuid(1, &eax, &ebx, &ecx, &edx);
  if ((ecx & bit_OSXSAVE) == 0) return HWY_SCALAR;
#endif
  // SupportedTargets() also sets the host's dispatch to the CPU's best target, which would undo its
  // DisableTargets. So that state, whose only member is this mask, is saved and restored.
  using Mask = std::atomic<std::int64_t>;
  static_assert(std::is_standard_layout_v<hwy::ChosenTarget> &&
                sizeof(hwy::ChosenTarget) == sizeof(Mask));
  Mask& host_mask = reinterpret_cast<Mask&>(hwy::GetChosenTarget());
  const std::int64_t saved_mask = host_mask;
  const std::int64_t supported = hwy::SupportedTargets();
  host_mask = saved_mask;
  return (supported | HWY_ENABLED_BASELINE) & HWY_TARGETS;
}

bool is_available(const Target& target) {
  static const std::int64_t supported = detect_supported_targets();
  return (supported & target.highway_bit) != 0;
}

// An empty name means the best. `source` says where the name came from.
std::size_t find_target(std::string_view name, const char* source) {
  std::string available_names;
  for (std::size_t i = 0; i < kTargets.size(); ++i) {
    if (!is_available(kTargets[i])) continue;
    if (name.empty() || name == kTargets[i].name) return i;
    available_names.append(available_names.empty() ? "" : ", ").append(kTargets[i].name);
  }
  throw_error(Code::unsupported,
              "{} is '{}', which is not supported by this CPU or build: expected one of {}", source,
              name, available_names);
}

[[gnu::noinline]] std::size_t initialize_target() {
  const char* const name = std::getenv("BLOOMLINE_TARGET");  // NOLINT(concurrency-mt-unsafe)
  std::size_t expected = kUninitialized;
  active_target_index.compare_exchange_strong(
      expected, find_target(name != nullptr ? name : "", "BLOOMLINE_TARGET"));
  return active_target_index;
}

}  // namespace

std::size_t get_target_index() {
  const std::size_t index = active_target_index.load(std::memory_order_relaxed);
  return index != kUninitialized ? index : initialize_target();
}

}  // namespace detail

std::string_view active_target() { return detail::kTargets[detail::get_target_index()].name; }

std::vector<std::string_view> available_targets() {
  std::vector<std::string_view> names;
  for (const auto& target : detail::kTargets) {
    if (detail::is_available(target)) names.push_back(target.name);
  }
  return names;
}

void force_target(std::string_view name) {
  detail::active_target_index = detail::find_target(name, "force_target: name");
}

std::string_view version() noexcept { return BLOOMLINE_VERSION; }

}  // namespace bloomline
