#include "input/bytes/file_stream.hpp"

#include <unistd.h>

#include "system/error.hpp"

namespace cli {

FileStream::FileStream(File file, BlockingHook before_blocking)
    : file_(std::move(file)),
      before_blocking_(std::move(before_blocking)),
      is_seekable_(file_.is_regular() && lseek(file_.get_descriptor(), 0, SEEK_CUR) == 0) {
  // Files in /proc and /sys generate their contents on each read, and occupy no blocks.
  constexpr std::size_t kComparedBytes = 4096;
  if (file_.is_regular() && file_.get_initial_status().st_blocks != 0) {
    first_bytes_ = read_at(0, kComparedBytes);
  }
}

std::size_t FileStream::read_some(std::span<char> buffer) {
  if (is_at_end_) return 0;  // A terminal would block again.
  if (!file_.is_readable()) before_blocking_();
  const std::size_t byte_count = file_.read_some(buffer);
  read_byte_count_ += byte_count;
  is_at_end_ = byte_count == 0;
  if (is_at_end_) require_unmodified();
  return byte_count;
}

std::int64_t FileStream::seek(std::int64_t offset, int whence) {
  is_at_end_ = false;
  return file_.seek(offset, whence);
}

void FileStream::require_unmodified() const {
  if (first_bytes_.empty()) return;
  if (file_.query_status().st_size < file_.get_initial_status().st_size ||
      read_at(0, first_bytes_.size()) != first_bytes_) {
    throw_error("{}: the file was truncated or rewritten while it was being read", get_name());
  }
}

std::string FileStream::read_at(std::uint64_t offset, std::size_t byte_count) const {
  std::string bytes(byte_count, '\0');
  const ssize_t result =
      pread(file_.get_descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  require_success(result >= 0, get_name());
  bytes.resize(static_cast<std::size_t>(result));
  return bytes;
}

}  // namespace cli
