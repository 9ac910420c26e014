#pragma once

#include <functional>
#include <optional>

#include "system/file.hpp"
#include "system/file_lock.hpp"

namespace cli {

// The destination of a filter. A regular file is replaced atomically, through any symbolic links
// and with its permissions. "-", /dev/stdout, /dev/fd/N, a FIFO or a device is written as a stream.
class OutputFile {
 public:
  using ContentWriter = std::function<void(const File&)>;

  // Throws if the destination is not writable, so that the error comes before any long work.
  explicit OutputFile(std::string name);

  [[nodiscard]] const std::string& get_name() const { return name_; }
  [[nodiscard]] bool is_stream() const { return stream_.has_value(); }

  // For a filter that is read and then replaced. The file need not exist yet.
  void require_regular_file() const;

  [[nodiscard]] bool is_same_file_as(const File& file) const;

  // Whether write() would replace a file that has contents.
  [[nodiscard]] bool has_contents() const;

  // An unlinked file in the destination's directory if there is one, because the system's temporary
  // directory may be in memory.
  [[nodiscard]] File create_temporary_file() const;

  // Excludes other bloomline processes from the destination until this object is destroyed.
  // Call it before reading a file that write() will replace.
  void acquire_lock();

  // Acquires the lock, and calls `write_contents`. On return the file is durable.
  void write(const ContentWriter& write_contents);

 private:
  void replace_file(const ContentWriter& write_contents) const;

  std::string name_;
  std::filesystem::path resolved_path_;
  std::optional<File> stream_;
  std::optional<FileLock> lock_;
};

}  // namespace cli
