#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <string>

#include "input/input_options.hpp"
#include "system/error.hpp"
#include "system/file.hpp"

namespace cli {

// Throws if the input is missing or unreadable. It does not open the path, which would block on a
// FIFO.
inline struct stat query_input_status(const std::string& path) {
  struct stat status{};
  if (path == "-") {
    require_success(fstat(STDIN_FILENO, &status) == 0, "standard input");
  } else {
    require_success(stat(path.c_str(), &status) == 0 && access(path.c_str(), R_OK) == 0, path);
  }
  return status;
}

// Throws if `output` is a regular file that is also an input.
inline void require_distinct_from_inputs(const File& output, const InputOptions& options) {
  if (!output.is_regular()) return;
  for (const std::string& path : options.paths) {
    if (is_same_file(query_input_status(path), output.get_initial_status())) {
      throw_error("input {} is also the output, so its contents would be lost", path);
    }
  }
}

}  // namespace cli
