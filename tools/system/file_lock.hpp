#pragma once

#include <filesystem>

#include "system/file.hpp"
#include "system/termination.hpp"

namespace cli {

// An exclusive advisory lock on a path, held until destruction. It locks a separate file in the
// same directory, because the path itself may not exist yet, and is replaced by rename.
class FileLock {
 public:
  // Blocks while another process holds the lock.
  explicit FileLock(const std::filesystem::path& path);

 private:
  File lock_file_;
  UnlinkGuard unlink_guard_;  // Declared last, so that it unlinks while the lock is still held.
};

}  // namespace cli
