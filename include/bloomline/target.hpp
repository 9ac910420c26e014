// A target is an instruction set that has its own kernels: avx512vbmi, avx512, avx2, neon or
// scalar. All give the same bytes and results. These calls are thread safe, and the names that they
// return live as long as the program.
#pragma once

#include <string_view>
#include <vector>

#include "bloomline/detail/cpp_standard.hpp"
#include "bloomline/detail/export.h"

namespace bloomline {

/// Returns the target of the filters and views that are made from now on: the CPU's best, unless
/// `force_target` or the environment variable `BLOOMLINE_TARGET` names another. If the variable
/// names one that this CPU or build does not support, this throws `unsupported`, and so does making
/// a filter or view.
///
/// Highway detects the CPU once, at the first call that needs a target. A target that the host has
/// disabled with `hwy::DisableTargets` by then is unavailable to Bloomline too, if the two share
/// one copy of Highway. Later calls of it have no effect here. The host's own choice is never
/// changed.
[[nodiscard]] BLOOMLINE_API std::string_view active_target();

/// Returns the targets that this build can run on this CPU, best first.
[[nodiscard]] BLOOMLINE_API std::vector<std::string_view> available_targets();

/// Sets the active target, for tests and benchmarks. Existing filters and their copies keep theirs.
/// Throws `unsupported`, with the available targets, if `name` is not among them.
BLOOMLINE_API void force_target(std::string_view name);

/// Returns the library's version, as "major.minor.patch".
[[nodiscard]] BLOOMLINE_API std::string_view version() noexcept;

}  // namespace bloomline
