// A file descriptor. Every failure throws an exception that names the file and the cause.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace cli {

// Occupies each closed standard descriptor, so that a file opened later cannot get its number.
void reserve_standard_descriptors();

bool is_same_file(const struct stat& first, const struct stat& second);

class File {
 public:
  // The path "-" is standard input.
  static File open_for_reading(const std::string& path);
  static File open_standard_output();

  // A new file in `directory`, open for reading and writing, whose path is stored in `path`. Unlike
  // mkstemp, it takes a mode, to which the kernel applies the umask or the default ACL.
  static File create_unique(const std::filesystem::path& directory, mode_t mode, std::string name,
                            std::string& path);

  // An unlinked file in `directory`, or else in $TMPDIR, open for reading and writing.
  static File create_temporary(const std::filesystem::path& directory, std::string name);
  static File create_temporary();

  // Owns `descriptor`. Throws for errno if it is negative.
  File(int descriptor, std::string name);
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  [[nodiscard]] int get_descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& get_name() const { return name_; }

  // The status at the time of opening, and the status now.
  [[nodiscard]] const struct stat& get_initial_status() const { return initial_status_; }
  [[nodiscard]] struct stat query_status() const;
  [[nodiscard]] bool is_regular() const { return S_ISREG(initial_status_.st_mode); }
  [[nodiscard]] bool is_terminal() const { return isatty(descriptor_) != 0; }
  [[nodiscard]] bool is_pipe() const {
    return S_ISFIFO(initial_status_.st_mode) || S_ISSOCK(initial_status_.st_mode);
  }

  // Whether read_some() would return without blocking.
  [[nodiscard]] bool is_readable() const;

  // Blocks until at least one byte is available. Returns 0 at the end of the file.
  [[nodiscard]] std::size_t read_some(std::span<char> buffer) const;

  // Returns less than buffer.size() only at the end of the file.
  [[nodiscard]] std::size_t read_fully(std::span<char> buffer) const;

  void write_fully(std::string_view bytes) const;

  // As lseek. Returns the new offset.
  off_t seek(off_t offset, int whence) const;  // NOLINT(modernize-use-nodiscard)

  // Flushes the file to the storage device, if its type supports that.
  void sync() const;

 private:
  int descriptor_;
  std::string name_;
  struct stat initial_status_{};
};

}  // namespace cli
