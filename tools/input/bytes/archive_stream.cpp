#include "input/bytes/archive_stream.hpp"

#include <archive.h>
#include <archive_entry.h>

#include "system/error.hpp"

namespace cli {
namespace {

using ArchiveHandle = std::unique_ptr<archive, int (*)(archive*)>;

constexpr std::int64_t kTarBlockBytes = 512;

// The formats are listed one by one: libarchive's full set includes text formats, such as mtree and
// uuencode, that would match ordinary lists.
ArchiveHandle create_handle(ContainerKind kind) {
  ArchiveHandle handle(archive_read_new(), archive_read_free);
  if (!handle) throw std::bad_alloc();
  switch (kind) {
    case ContainerKind::compressed:
      archive_read_support_filter_bzip2(handle.get());
      archive_read_support_filter_lz4(handle.get());
      archive_read_support_filter_lzip(handle.get());
      archive_read_support_filter_xz(handle.get());
      archive_read_support_filter_zstd(handle.get());
      archive_read_support_format_empty(handle.get());
      archive_read_support_format_raw(handle.get());
      break;
    case ContainerKind::tar:
      archive_read_support_format_tar(handle.get());
      archive_read_set_options(handle.get(), "tar:read_concatenated_archives");
      break;
    case ContainerKind::indexed:
      archive_read_support_format_7zip(handle.get());
      archive_read_support_format_zip_seekable(handle.get());
      break;
  }
  return handle;
}

bool open_prefix(const ArchiveHandle& handle, std::string_view prefix) {
  return archive_read_open_memory(handle.get(), prefix.data(), prefix.size()) == ARCHIVE_OK;
}

}  // namespace

std::optional<ContainerKind> detect_container(std::string_view prefix) {
  // libarchive takes a block of zeros for an empty tar archive.
  if (prefix.empty() || prefix.front() == '\0') return std::nullopt;

  // libarchive does not examine a signature until it has the whole header, which is up to 14 bytes.
  constexpr std::size_t kMinPrefixBytes = 32;
  std::string padded_prefix(prefix);
  padded_prefix.resize(std::max(prefix.size(), kMinPrefixBytes));

  // The raw format accepts any bytes, so a failure comes from a decompressor that needs more input.
  ArchiveHandle handle = create_handle(ContainerKind::compressed);
  if (!open_prefix(handle, padded_prefix) || archive_filter_count(handle.get()) > 1) {
    return ContainerKind::compressed;
  }
  if (open_prefix(create_handle(ContainerKind::tar), prefix)) return ContainerKind::tar;

  // Only the streaming zip reader recognizes a prefix. It is not used for reading, because it
  // accepts an archive that is truncated between two members.
  handle = create_handle(ContainerKind::indexed);
  archive_read_support_format_zip_streamable(handle.get());
  if (open_prefix(handle, prefix)) return ContainerKind::indexed;
  return std::nullopt;
}

template <class Operation>
std::int64_t ArchiveStream::run_callback(void* self, const Operation& operation) noexcept {
  auto& stream = *static_cast<ArchiveStream*>(self);
  try {
    return operation(stream);
  } catch (...) {
    stream.callback_exception_ = std::current_exception();
    return ARCHIVE_FATAL;
  }
}

ArchiveStream::ArchiveStream(ContainerKind kind, ByteStream& upstream,
                             FileStream* seekable_upstream, std::string name)
    : kind_(kind),
      upstream_(upstream),
      seekable_upstream_(seekable_upstream),
      name_(std::move(name)),
      buffer_(kStreamBufferBytes),
      handle_(create_handle(kind)) {
  archive_read_set_callback_data(handle_.get(), this);
  archive_read_set_read_callback(
      handle_.get(), [](archive*, void* self, const void** bytes) -> la_ssize_t {
        return run_callback(self, [&](ArchiveStream& stream) {
          *bytes = stream.buffer_.data();
          const auto count = static_cast<std::int64_t>(stream.upstream_.read_some(stream.buffer_));
          stream.supplied_byte_count_ += count;
          return count;
        });
      });
  if (seekable_upstream_ != nullptr) {
    archive_read_set_seek_callback(
        handle_.get(), [](archive*, void* self, la_int64_t offset, int whence) -> la_int64_t {
          return run_callback(self, [&](ArchiveStream& stream) {
            return stream.seekable_upstream_->seek(offset, whence);
          });
        });
  }
  require_ok(archive_read_open1(handle_.get()) == ARCHIVE_OK);
  if (kind == ContainerKind::compressed && archive_filter_count(handle_.get()) == 1) {
    throw_error("{}: cannot decompress: the input is truncated inside its header", name_);
  }
}

std::optional<std::string> ArchiveStream::open_next_member() {
  while (true) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(handle_.get(), &entry);
    // A warning here is about metadata, such as a path that the locale cannot represent.
    require_ok(status == ARCHIVE_OK || status == ARCHIVE_WARN || status == ARCHIVE_EOF);
    if (status == ARCHIVE_EOF) {
      require_complete();
      return std::nullopt;
    }
    if (archive_entry_filetype(entry) == AE_IFREG || archive_entry_size(entry) > 0) {
      if (archive_entry_filetype(entry) == AE_IFLNK) continue;
      is_member_at_end_ = false;
      const char* const path = archive_entry_pathname(entry);
      return path != nullptr ? path : "(unnamed member)";
    }
  }
}

std::size_t ArchiveStream::read_some(std::span<char> buffer) {
  if (is_member_at_end_) return 0;
  const la_ssize_t byte_count = archive_read_data(handle_.get(), buffer.data(), buffer.size());
  require_ok(byte_count >= 0);
  is_member_at_end_ = byte_count == 0;
  return static_cast<std::size_t>(byte_count);
}

void ArchiveStream::require_ok(bool succeeded) const {
  if (callback_exception_) std::rethrow_exception(callback_exception_);
  if (succeeded) return;
  const char* const cause = archive_error_string(handle_.get());
  throw_error("{}: cannot decompress: truncated, damaged or unsupported input{}{}", name_,
              cause != nullptr ? ": " : "", cause != nullptr ? cause : "");
}

// libarchive reports a normal end for two kinds of truncation.
void ArchiveStream::require_complete() {
  const std::int64_t consumed_byte_count = archive_filter_bytes(handle_.get(), -1);
  if (kind_ == ContainerKind::indexed) return;
  if (kind_ == ContainerKind::tar &&
      consumed_byte_count - archive_read_header_position(handle_.get()) < kTarBlockBytes) {
    throw_error("{}: cannot decompress: truncated tar archive: the end marker is missing", name_);
  }
  if (consumed_byte_count != supplied_byte_count_ || upstream_.read_some(buffer_) != 0) {
    throw_error("{}: cannot decompress: truncated or damaged input after byte {}", name_,
                consumed_byte_count);
  }
}

}  // namespace cli
