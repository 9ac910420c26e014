#include "output/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <charconv>

#include "system/error.hpp"
#include "system/unlink_guard.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;

// Returns N if `path` is /dev/fd/N or an alias of it.
std::optional<int> parse_descriptor_path(const fs::path& path) {
  std::error_code error;
  if (!fs::equivalent(path.parent_path(), "/dev/fd", error)) return std::nullopt;
  const std::string number = path.filename();
  int descriptor = -1;
  std::from_chars(number.data(), number.data() + number.size(), descriptor);
  return descriptor;
}

// Stops at a descriptor path: replacing the file behind it would discard what the shell appends to.
fs::path resolve_links(fs::path path) {
  while (!parse_descriptor_path(path) && is_symlink(path)) {
    path = path.parent_path() / read_symlink(path);
  }
  return path;
}

mode_t get_default_file_mode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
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
  if (stream_ && isatty(stream_->get_descriptor()) != 0) {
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
  std::string temporary_path = directory / ".bloomline-XXXXXX";
  const File file(mkstemp(temporary_path.data()), name_);
  const UnlinkGuard guard(temporary_path);
  write_contents(file);

  mode_t mode = get_default_file_mode();
  if (struct stat old_status{}; stat(resolved_path_.c_str(), &old_status) == 0) {
    mode = old_status.st_mode & 0777;
    // Only root may change the owner, but a member of the old group may keep that group.
    std::ignore = fchown(file.get_descriptor(), static_cast<uid_t>(-1), old_status.st_gid);
    std::ignore = fchown(file.get_descriptor(), old_status.st_uid, static_cast<gid_t>(-1));
  }
  require_success(fchmod(file.get_descriptor(), mode) == 0, name_);
  file.sync();
  require_success(rename(temporary_path.c_str(), resolved_path_.c_str()) == 0, name_);

  // The rename is durable once the directory is synced. A write-only directory cannot be opened.
  if (access(directory.c_str(), R_OK) == 0) File::open_for_reading(directory).sync();
}

}  // namespace cli
