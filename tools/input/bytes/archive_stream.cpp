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

constexpr std::string_view kSevenZipSignature = "7z\xbc\xaf\x27\x1c";

// The 7z start header has the offset and the size of the index, which ends the archive.
bool is_one_seven_zip_archive(const FileStream& file, std::uint64_t file_size) {
  constexpr std::size_t kStartHeaderBytes = 32;
  const std::string header = file.read_at(0, kStartHeaderBytes);
  return header.size() == kStartHeaderBytes &&
         file_size == kStartHeaderBytes + parse_little_endian(header.substr(12, 8)) +
                          parse_little_endian(header.substr(20, 8));
}

// A zip archive ends in the end of central directory record, which has the offset at which the
// directory ends. In ZIP64, the locator before that record has the offset of a third record.
bool is_one_zip_archive(const FileStream& file, std::uint64_t file_size) {
  constexpr std::size_t kRecordBytes = 22;
  constexpr std::size_t kLocatorBytes = 20;
  constexpr std::size_t kZip64RecordBytes = 56;
  constexpr std::size_t kMaxTailBytes = kLocatorBytes + kRecordBytes + UINT16_MAX;
  const std::uint64_t tail_offset = file_size - std::min<std::uint64_t>(file_size, kMaxTailBytes);
  const std::string tail = file.read_at(tail_offset, kMaxTailBytes);
  const std::size_t record = tail.rfind("PK\5\6");
  if (record == std::string::npos || tail.size() - record < kRecordBytes) return false;
  const auto parse_field = [&](std::size_t offset, std::size_t size) {
    return parse_little_endian(std::string_view(tail).substr(offset, size));
  };
  // A comment may follow the record, and bsdtar pads its output with zeros.
  const std::size_t end = record + kRecordBytes + parse_field(record + 20, 2);
  if (end > tail.size() || tail.find_first_not_of('\0', end) != std::string::npos) return false;
  if (const std::size_t locator = record - kLocatorBytes;
      record >= kLocatorBytes && tail.compare(locator, 4, "PK\6\7") == 0) {
    return parse_field(locator + 8, 8) + kZip64RecordBytes == tail_offset + locator;
  }
  return parse_field(record + 16, 4) + parse_field(record + 12, 4) == tail_offset + record;
}

// libarchive reads one index, and ignores all bytes outside the archive that it describes.
void require_one_indexed_archive(FileStream& file, const std::string& name) {
  const auto file_size = static_cast<std::uint64_t>(file.seek(0, SEEK_END));
  file.seek(0, SEEK_SET);
  const bool is_seven_zip = file.read_at(0, kSevenZipSignature.size()) == kSevenZipSignature;
  if (!(is_seven_zip ? is_one_seven_zip_archive : is_one_zip_archive)(file, file_size)) {
    throw_error(
        "{}: cannot decompress: the archive is truncated, or is concatenated with other data; pass "
        "the parts as separate files",
        name);
  }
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
  const ArchiveHandle handle = create_handle(ContainerKind::compressed);
  if (!open_prefix(handle, padded_prefix) || archive_filter_count(handle.get()) > 1) {
    return ContainerKind::compressed;
  }
  if (open_prefix(create_handle(ContainerKind::tar), prefix)) return ContainerKind::tar;

  // A zip archive starts with a member, the end record if it is empty, or a spanning marker.
  for (const std::string_view signature : std::initializer_list<std::string_view>{
           "PK\3\4", "PK\5\6", "PK\7\10", "PK00PK\3\4", kSevenZipSignature}) {
    if (prefix.starts_with(signature)) return ContainerKind::indexed;
  }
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
    require_one_indexed_archive(*seekable_upstream_, name_);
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

std::optional<ArchiveMember> ArchiveStream::open_next_member() {
  while (true) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(handle_.get(), &entry);
    // A warning here is about metadata, such as an unknown extended attribute.
    require_ok(status == ARCHIVE_OK || status == ARCHIVE_WARN || status == ARCHIVE_EOF);
    if (status == ARCHIVE_EOF) {
      require_complete();
      return std::nullopt;
    }
    // A directory of an incremental tar archive has contents: the names of its files.
    const auto type = archive_entry_filetype(entry);
    const bool has_contents = archive_entry_size(entry) > 0 && type != AE_IFLNK && type != AE_IFDIR;
    const char* const link_target = has_contents ? nullptr : archive_entry_hardlink(entry);
    if (type != AE_IFREG && !has_contents && link_target == nullptr) continue;

    // The name decides whether a member is a table, a list or metadata.
    const char* const path = archive_entry_pathname(entry);
    if (path == nullptr) throw_error("{}: the name of a member cannot be decoded", name_);
    is_member_at_end_ = false;
    if (link_target != nullptr) return ArchiveMember{path, link_target};
    return ArchiveMember{path, std::nullopt};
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
  throw_error("{}: cannot decompress: truncated, corrupt or unsupported input{}{}", name_,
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
    throw_error("{}: cannot decompress: truncated or corrupt input after byte {}", name_,
                consumed_byte_count);
  }
}

}  // namespace cli
