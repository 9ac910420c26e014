#include "input/bytes/sources.hpp"

#include <filesystem>
#include <normalization.hpp>
#include <set>

#include "input/bytes/archive_stream.hpp"
#include "input/bytes/decompressors.hpp"
#include "system/error.hpp"
#include "system/signature.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;
using SourceGenerator = std::generator<const Source&>;

// Limits against decompression bombs. Lists compress by a factor of 3 to 50.
constexpr int kMaxNestingDepth = 4;
constexpr std::uint64_t kMaxExpansionRatio = 500;
constexpr std::uint64_t kExpansionAllowanceBytes = std::uint64_t{256} << 20;

// The state that all layers of one input file share.
struct InputFile {
  FileStream stream;
  const InputOptions& options;
  std::uint64_t expanded_byte_count = 0;

  // A tar archive has no index, so the contents of its hard links are read in further passes over
  // the file. This has the name of the target once for each link that has not been read.
  std::multiset<std::string>& link_targets;
  bool is_link_pass;
};

// Counts decompressed bytes against the expansion limit of their input file.
class LimitedStream : public ByteStream {
 public:
  LimitedStream(ByteStream& upstream, InputFile& input) : upstream_(upstream), input_(input) {}

  std::size_t read_some(std::span<char> buffer) override {
    const std::size_t byte_count = upstream_.read_some(buffer);
    input_.expanded_byte_count += byte_count;
    if (input_.expanded_byte_count >
        kExpansionAllowanceBytes + kMaxExpansionRatio * input_.stream.get_read_byte_count()) {
      throw_error(
          "{}: decompression exceeds the limit of {} MiB plus {} times the compressed size; if the "
          "file is trusted, decompress it into a pipe",
          input_.stream.get_name(), kExpansionAllowanceBytes >> 20, kMaxExpansionRatio);
    }
    return byte_count;
  }

 private:
  ByteStream& upstream_;
  InputFile& input_;
};

std::string get_extension(const fs::path& path) {
  std::string extension;
  bloomline::normalization::fold_case(path.extension().string(), extension);
  return extension;
}

// macOS adds these members to the archives that it creates.
bool is_metadata_member(const fs::path& path) {
  return path.filename().string().starts_with("._") || path.filename() == ".DS_Store";
}

// Office Open XML and OpenDocument files are zip archives, whose XML would be read as keys.
bool is_office_member(std::string_view path) {
  return path == "[Content_Types].xml" || path == "mimetype" || path == "_rels/.rels" ||
         path.starts_with("docProps/") || path.starts_with("xl/worksheets/");
}

File copy_to_temporary_file(ByteStream& stream) {
  File file = File::create_temporary();
  std::vector<char> buffer(kStreamBufferBytes);
  while (const std::size_t byte_count = stream.read_some(buffer)) {
    file.write_fully({buffer.data(), byte_count});
  }
  return file;
}

// GCC warns if it inlines the operator new of std::generator, but not its operator delete.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmismatched-new-delete"

// NOLINTBEGIN(misc-no-recursion): kMaxNestingDepth bounds the recursion.
SourceGenerator unpack_stream(InputFile& input, ByteStream& stream, SourceInfo info, int depth);

SourceGenerator unpack_members(InputFile& input, ArchiveStream& archive, std::string name,
                               int depth) {
  bool has_member = false;
  while (const std::optional member = archive.open_next_member()) {
    if (is_metadata_member(member->path)) continue;
    if (is_office_member(member->path)) {
      throw_error("{} is a workbook or an office document; export it as CSV", name);
    }
    has_member = true;
    SourceInfo info{.name = std::format("{}: {}", name, member->path),
                    .extension = get_extension(member->path)};
    if (member->link_target) {
      if (input.options.reads_hard_links && !input.is_link_pass) {
        input.link_targets.insert(std::format("{}: {}", name, *member->link_target));
      }
    } else if (!input.is_link_pass || input.link_targets.extract(info.name)) {
      co_yield std::ranges::elements_of(unpack_stream(input, archive, std::move(info), depth + 1));
    }
  }
  if (!has_member) throw_error("{}: the archive contains no file", name);
}

SourceGenerator unpack_stream(InputFile& input, ByteStream& stream, SourceInfo info, int depth) {
  if (depth > kMaxNestingDepth) {
    throw_error("{}: more than {} nested layers of compression and archives", info.name,
                kMaxNestingDepth);
  }
  LimitedStream limited(stream, input);
  PeekableStream peekable(depth == 0 ? stream : limited,
                          input.options.is_nul_separated ? '\0' : '\n');
  discard_skippable_frames(peekable, info.name);
  const std::string_view prefix = peekable.get_prefix();
  if (prefix.starts_with(kFilterSignature)) throw_error("{} is a filter, not a list", info.name);

  const std::unique_ptr decompressor = open_decompressor(peekable, info.name);
  const std::optional kind = decompressor ? ContainerKind::compressed : detect_container(prefix);
  if (kind == ContainerKind::compressed) {
    const std::string inner_extension = get_extension(fs::path(info.name).stem());
    if (!is_table_extension(info.extension)) info.extension = inner_extension;
  }

  if (!kind) {
    co_yield Source{.info = std::move(info), .stream = peekable};
  } else if (decompressor) {
    co_yield std::ranges::elements_of(
        unpack_stream(input, *decompressor, std::move(info), depth + 1));
  } else if (kind == ContainerKind::compressed) {
    ArchiveStream archive(*kind, peekable, nullptr, info.name);
    while (archive.open_next_member()) {
      co_yield std::ranges::elements_of(unpack_stream(input, archive, info, depth + 1));
    }
  } else if (kind == ContainerKind::tar) {
    ArchiveStream archive(*kind, peekable, nullptr, info.name);
    co_yield std::ranges::elements_of(unpack_members(input, archive, info.name, depth));
  } else {
    std::optional<FileStream> copy;
    FileStream& file = depth == 0 && input.stream.is_seekable()
                           ? input.stream
                           : copy.emplace(copy_to_temporary_file(peekable), nullptr);
    ArchiveStream archive(*kind, file, &file, info.name);
    co_yield std::ranges::elements_of(unpack_members(input, archive, info.name, depth));
    file.require_unmodified();
  }
}
// NOLINTEND(misc-no-recursion)

SourceGenerator unpack_files(const InputOptions& options, BlockingHook before_blocking) {
  for (const std::string& path : options.paths) {
    if (fs::is_fifo(path)) before_blocking();
    std::multiset<std::string> link_targets;
    while (true) {
      const std::size_t link_count = link_targets.size();
      InputFile input{.stream = {File::open_for_reading(path), before_blocking},
                      .options = options,
                      .link_targets = link_targets,
                      .is_link_pass = link_count != 0};
      SourceInfo info{.name = input.stream.get_name(), .extension = get_extension(path)};
      co_yield std::ranges::elements_of(unpack_stream(input, input.stream, std::move(info), 0));
      if (link_targets.empty()) break;
      if (!input.stream.is_seekable() || link_targets.size() == link_count) {
        throw_error(
            "{} has a hard link, which cannot be read from a pipe or a nested archive; pass the "
            "tar archive as a file, or create it with --hard-dereference",
            *link_targets.begin());
      }
      input.stream.seek(0, SEEK_SET);  // Standard input keeps its position when it is reopened.
    }
  }
}

#pragma GCC diagnostic pop

}  // namespace

// The coroutine itself has internal linkage, as the types in its frame do.
SourceGenerator open_sources(const InputOptions& options, BlockingHook before_blocking) {
  return unpack_files(options, std::move(before_blocking));
}

}  // namespace cli
