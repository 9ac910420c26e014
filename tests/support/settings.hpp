// The command line options that main.cpp parses, and the loop over targets that they restrict.
#pragma once

#include <bloomline/bloomline.hpp>

#include "assertions.hpp"

namespace test {

struct Settings {
  std::string target;             // --target=NAME
  std::string parquet_directory;  // --parquet-files=DIRECTORY
  std::uint64_t seed = 1;         // --seed=NUMBER
  std::uint64_t scale = 1;        // --scale=NUMBER
};
inline Settings settings;

// Calls `body` with each available target active, or only with the one that --target names.
inline void for_each_target(detail::FunctionRef<void()> body) {
  const std::string_view original_target = active_target();
  for (const std::string_view target : available_targets()) {
    if (!settings.target.empty() && target != settings.target) continue;
    force_target(target);
    CAPTURE(target);
    body();
  }
  force_target(original_target);
}

}  // namespace test
