#include "base/errors.hpp"

namespace bloomline::detail {

void throw_formatted(Code code, std::string_view format, std::format_args values) {
  throw Error(code, std::vformat(format, values));
}

}  // namespace bloomline::detail
