#include "system/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "system/error.hpp"

namespace cli {
namespace {

std::string get_lock_path(const std::filesystem::path& path) {
  // Truncation keeps the name below NAME_MAX. Two paths that then share a lock are still safe.
  return path.parent_path() / (".bloomline-lock-" + path.filename().string().substr(0, 200));
}

File acquire_lock(const std::filesystem::path& path) {
  const std::string lock_path = get_lock_path(path);
  while (true) {
    // NFS locks need write access, which the lock file of another user may not grant.
    int descriptor = open(lock_path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW, 0666);
    if (descriptor < 0 && errno == EACCES) {
      descriptor = open(lock_path.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW, 0666);
    }
    File file(descriptor, lock_path);
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK && isatty(STDERR_FILENO) != 0) {
        print_warning("waiting for the lock on {}", path.string());
      }
      require_success(flock(descriptor, LOCK_EX) == 0, lock_path);
    }
    // The previous holder unlinks the file. A lock on an unlinked file excludes nobody.
    struct stat status{};
    if (stat(lock_path.c_str(), &status) == 0 && is_same_file(status, file.get_initial_status())) {
      return file;
    }
  }
}

}  // namespace

FileLock::FileLock(const std::filesystem::path& path)
    : lock_file_(acquire_lock(path)), unlink_guard_(lock_file_.get_name()) {}

}  // namespace cli
