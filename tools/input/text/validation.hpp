#pragma once

#include <optional>
#include <string_view>

#include "input/line_error.hpp"

namespace cli {

// Finds the first invalid UTF-8 sequence, or the first NUL byte unless `allows_nul` is set.
std::optional<LineError> find_invalid_text(std::string_view text, bool allows_nul);

}  // namespace cli
