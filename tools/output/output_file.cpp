#include "output/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <ranges>

#ifdef __linux__
#include <linux/limits.h>
#include <sys/xattr.h>
#endif

#include "input/numbers.hpp"
#include "system/error.hpp"
#include "system/termination.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;

// Returns N if `path` is /dev/fd/N or an alias of it.
std::optional<int> parse_descriptor_path(const fs::path& path) {
  std::error_code error;
  if (!fs::equivalent(path.parent_path(), "/dev/fd", error)) return std::nullopt;
  return parse_number<int>(path.filename().string()).value_or(-1);
}

// Stops at a descriptor path: replacing the file behind it would discard what the shell appends to.
fs::path resolve_links(fs::path path) {
  while (!parse_descriptor_path(path) && is_symlink(path)) {
    path = path.parent_path() / read_symlink(path);
  }
  return path;
}

// Linux stores an ACL as an extended attribute. The group bits of the mode are then the ACL's mask,
// so the mode alone would grant them to the group. Other attributes may need privileges.
void copy_extended_attributes([[maybe_unused]] const fs::path& source,
                              [[maybe_unused]] const File& destination) {
#ifdef __linux__
  const std::string acl_name = "system.posix_acl_access";
  const int descriptor = destination.get_descriptor();
  fremovexattr(descriptor, acl_name.c_str());  // Inherited from the directory's default ACL.

  std::string names(XATTR_LIST_MAX, '\0');
  const ssize_t names_size = listxattr(source.c_str(), names.data(), names.size());
  require_success(names_size >= 0 || errno == ENOTSUP, destination.get_name());
  names.resize(static_cast<std::size_t>(std::max<ssize_t>(names_size - 1, 0)));
  std::string value(XATTR_SIZE_MAX, '\0');
  for (const auto name_bytes : std::views::split(names, '\0')) {
    const std::string name(std::from_range, name_bytes);
    // The other attributes of this namespace are capabilities, and digests of the old contents.
    if (name.starts_with("security.") && name != "security.selinux") continue;
    const ssize_t size = getxattr(source.c_str(), name.c_str(), value.data(), value.size());
    const bool is_copied = size >= 0 && fsetxattr(descriptor, name.c_str(), value.data(),
                                                  static_cast<std::size_t>(size), 0) == 0;
    require_success(is_copied || name != acl_name, destination.get_name());
  }
#endif
}

void copy_permissions(const fs::path& source, const File& destination) {
  const int descriptor = destination.get_descriptor();
  struct stat status{};
  require_success(stat(source.c_str(), &status) == 0, destination.get_name());
  // Only root may change the owner, but a member of the old group may keep that group.
  std::ignore = fchown(descriptor, static_cast<uid_t>(-1), status.st_gid);
  std::ignore = fchown(descriptor, status.st_uid, static_cast<gid_t>(-1));
  copy_extended_attributes(source, destination);
  require_success(fchmod(descriptor, status.st_mode & 0777) == 0, destination.get_name());
}

}  // namespace

OutputFile::OutputFile(std::string name) : name_(std::move(name)) {
  if (name_ == "-") {
    stream_.emplace(File::open_standard_output());
  } else {
    if (!fs::path(name_).has_filename()) throw_error("output path {:?} has no file name", name_);
    struct stat status{};
    const bool exists = stat(name_.c_str(), &status) == 0;
    require_success(exists || errno == ENOENT, name_);
    resolved_path_ = resolve_links(fs::absolute(name_));
    if (const std::optional descriptor = parse_descriptor_path(resolved_path_)) {
      stream_.emplace(dup(*descriptor), name_);
    } else if (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)) {
      stream_.emplace(open(name_.c_str(), O_WRONLY | O_NOCTTY), name_);
    } else {
      if (exists && !S_ISREG(status.st_mode)) throw_error("{} is not a regular file", name_);
      require_success(!exists || access(name_.c_str(), W_OK) == 0, name_);
      require_success(access(resolved_path_.parent_path().c_str(), W_OK | X_OK) == 0, name_);
    }
  }
  if (stream_ && stream_->is_terminal()) {
    throw_error("{} is a terminal, and a filter is binary; redirect it", stream_->get_name());
  }
}

void OutputFile::require_regular_file() const {
  if (is_stream()) throw_error("{} is not a regular file, so it cannot be updated", name_);
}

bool OutputFile::is_same_file_as(const File& file) const {
  struct stat status{};
  return stat(name_.c_str(), &status) == 0 && is_same_file(status, file.get_initial_status());
}

bool OutputFile::has_contents() const {
  return !is_stream() && exists(resolved_path_) && file_size(resolved_path_) != 0;
}

File OutputFile::create_temporary_file() const {
  if (is_stream()) return File::create_temporary();
  return File::create_temporary(resolved_path_.parent_path(), "temporary file beside " + name_);
}

void OutputFile::acquire_lock() {
  if (!is_stream() && !lock_) lock_.emplace(resolved_path_);
}

void OutputFile::write(const ContentWriter& write_contents) {
  if (stream_) {
    write_contents(*stream_);
  } else {
    acquire_lock();
    replace_file(write_contents);
  }
}

void OutputFile::replace_file(const ContentWriter& write_contents) const {
  const fs::path directory = resolved_path_.parent_path();
  const bool is_replacement = exists(resolved_path_);
  std::string temporary_path;
  std::optional<TerminationLock> creation_lock(std::in_place);  // Until the file has its guard.
  const File file =
      File::create_unique(directory, is_replacement ? 0600 : 0666, name_, temporary_path);
  const UnlinkGuard guard(temporary_path);
  creation_lock.reset();
  write_contents(file);
  if (is_replacement) copy_permissions(resolved_path_, file);
  file.sync();

  const TerminationLock lock;  // A signal that has already arrived cancels the replacement.
  require_success(rename(temporary_path.c_str(), resolved_path_.c_str()) == 0, name_);

  // The rename is durable once the directory is synced. A write-only directory cannot be opened.
  if (access(directory.c_str(), R_OK) == 0) File::open_for_reading(directory).sync();
}

}  // namespace cli
