#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "input/bytes/file_stream.hpp"

struct archive;

namespace cli {

// Compression and archiving are separate layers. A tar reader stops at the end marker, so with
// both in one libarchive handle, the checksum at the end of a .tar.xz would never be verified.
enum class ContainerKind : std::uint8_t {
  compressed,  // bzip2, legacy lz4, lzip, xz or zstd, as an archive of one member
  tar,
  indexed,  // zip or 7z. The index is at the end, so these need a seekable file.
};

// Asks libarchive what kind of container starts with `prefix`.
std::optional<ContainerKind> detect_container(std::string_view prefix);

struct ArchiveMember {
  std::string path;
  std::optional<std::string> link_target;  // For a hard link, the earlier member with its contents.
};

// Reads the members of a container with libarchive. Truncation and corruption throw.
class ArchiveStream : public ByteStream {
 public:
  // `seekable_upstream` is `upstream` for ContainerKind::indexed, and otherwise null.
  ArchiveStream(ContainerKind kind, ByteStream& upstream, FileStream* seekable_upstream,
                std::string name);

  // Advances to the next regular file or hard link. The result is empty after the last one.
  std::optional<ArchiveMember> open_next_member();

  // Reads the current member.
  std::size_t read_some(std::span<char> buffer) override;

 private:
  template <class Operation>
  static std::int64_t run_callback(void* self, const Operation& operation) noexcept;
  void require_ok(bool succeeded) const;
  void require_complete();

  ContainerKind kind_;
  ByteStream& upstream_;
  FileStream* seekable_upstream_;
  std::string name_;
  std::vector<char> buffer_;
  std::int64_t supplied_byte_count_ = 0;
  bool is_member_at_end_ = true;
  std::exception_ptr callback_exception_;  // An exception must not unwind through C code.
  std::unique_ptr<archive, int (*)(archive*)> handle_;
};

}  // namespace cli
