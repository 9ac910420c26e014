#include "system/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <random>
#include <utility>

#include "system/error.hpp"

namespace cli {
namespace {

constexpr int kNoTimeout = -1;

bool poll_descriptor(int descriptor, short events, int timeout_ms) {
  pollfd request{.fd = descriptor, .events = events, .revents = 0};
  return poll(&request, 1, timeout_ms) > 0;
}

// Retries `transfer`, a read or a write, until it makes progress. An inherited descriptor may be
// non-blocking, and clearing that flag would affect the other processes that share it.
std::size_t transfer_blocking(const File& file, short events, const auto& transfer) {
  while (true) {
    if (const ssize_t byte_count = transfer(); byte_count >= 0) {
      return static_cast<std::size_t>(byte_count);
    }
    require_success(errno == EAGAIN || errno == EINTR, file.get_name());
    poll_descriptor(file.get_descriptor(), events, kNoTimeout);
  }
}

}  // namespace

void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // Open with the opposite access mode, so that I/O on the descriptor fails with EBADF.
    if (fcntl(descriptor, F_GETFD) < 0) {
      open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
  }
}

bool is_same_file(const struct stat& first, const struct stat& second) {
  return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

File File::open_for_reading(const std::string& path) {
  if (path == "-") return {dup(STDIN_FILENO), "standard input"};
  return {open(path.c_str(), O_RDONLY), path};
}

File File::open_standard_output() { return {dup(STDOUT_FILENO), "standard output"}; }

File File::create_unique(const std::filesystem::path& directory, mode_t mode, std::string name,
                         std::string& path) {
  for (std::random_device random;;) {
    path = directory / std::format(".bloomline-{:06x}", random() % 0x1000000);
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL, mode);
    if (descriptor >= 0 || errno != EEXIST) return {descriptor, std::move(name)};
  }
}

File File::create_temporary() {
  const std::filesystem::path directory = std::filesystem::temp_directory_path();
  return create_temporary(directory, "temporary file in " + directory.string());
}

File File::create_temporary(const std::filesystem::path& directory, std::string name) {
  std::string path;
  File file = create_unique(directory, 0600, std::move(name), path);
  unlink(path.c_str());
  return file;
}

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  require_success(descriptor >= 0, name_);
  initial_status_ = query_status();
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      name_(std::move(other.name_)),
      initial_status_(other.initial_status_) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

struct stat File::query_status() const {
  struct stat status{};
  require_success(fstat(descriptor_, &status) == 0, name_);
  return status;
}

bool File::is_readable() const { return is_regular() || poll_descriptor(descriptor_, POLLIN, 0); }

std::size_t File::read_some(std::span<char> buffer) const {
  return transfer_blocking(*this, POLLIN,
                           [&] { return read(descriptor_, buffer.data(), buffer.size()); });
}

std::size_t File::read_fully(std::span<char> buffer) const {
  std::size_t total_bytes = 0;
  while (total_bytes < buffer.size()) {
    const std::size_t byte_count = read_some(buffer.subspan(total_bytes));
    if (byte_count == 0) break;
    total_bytes += byte_count;
  }
  return total_bytes;
}

void File::write_fully(std::string_view bytes) const {
  while (!bytes.empty()) {
    bytes.remove_prefix(transfer_blocking(
        *this, POLLOUT, [&] { return write(descriptor_, bytes.data(), bytes.size()); }));
  }
}

off_t File::seek(off_t offset, int whence) const {
  const off_t new_offset = lseek(descriptor_, offset, whence);
  require_success(new_offset >= 0, name_);
  return new_offset;
}

void File::sync() const {
  require_success(fsync(descriptor_) == 0 || errno == EINVAL || errno == ENOTSUP, name_);
}

}  // namespace cli
