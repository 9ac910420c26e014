#pragma once

#include <cstdint>
#include <functional>

#include "input/bytes/byte_stream.hpp"
#include "system/file.hpp"

namespace cli {

// Called before an operation that may block indefinitely. It throws to cancel the operation.
using BlockingHook = std::function<void()>;

class FileStream : public ByteStream {
 public:
  FileStream(File file, BlockingHook before_blocking);

  // Throws at the end of the file if require_unmodified() does.
  std::size_t read_some(std::span<char> buffer) override;

  // Whether this is a regular file that was opened at offset 0.
  [[nodiscard]] bool is_seekable() const { return is_seekable_; }
  std::int64_t seek(std::int64_t offset, int whence);

  [[nodiscard]] const std::string& get_name() const { return file_.get_name(); }
  [[nodiscard]] std::uint64_t get_read_byte_count() const { return read_byte_count_; }

  // Throws if the file was truncated or rewritten since it was opened, as by log rotation: the
  // bytes read would be part of one version, or a mix of two. Appending is allowed.
  void require_unmodified() const;

  // Returns up to `byte_count` bytes from `offset` on, and does not move the read position.
  [[nodiscard]] std::string read_at(std::uint64_t offset, std::size_t byte_count) const;

 private:
  File file_;
  BlockingHook before_blocking_;
  bool is_seekable_;
  bool is_at_end_ = false;
  std::uint64_t read_byte_count_ = 0;
  std::string first_bytes_;
};

}  // namespace cli
