#pragma once

#include <string_view>

namespace cli {

// The first bytes of a stored filter in every format version, also of a corrupt or truncated one.
inline constexpr std::string_view kFilterSignature = "\211BLOOM\r\n";

}  // namespace cli
