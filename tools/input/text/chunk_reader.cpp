#include "input/text/chunk_reader.hpp"

#include "input/line_error.hpp"

namespace cli {
namespace {

// A chunk, its line views and its hashes fit in the L2 cache together.
constexpr std::size_t kReadBytes = std::size_t{128} << 10;
static_assert(kReadBytes <= kMaxRecordBytes, "only the first line of a chunk can exceed the limit");

// Returns a buffer for the longest chunk, in which `offset` starts a cache line. The kernel copies
// three times as fast to an aligned address. Pages that no read reaches are never touched.
std::span<char> prepare_buffer(std::unique_ptr<char[]>& storage, std::size_t offset) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kBufferBytes = kMaxRecordBytes + 2 + kReadBytes + kPaddingBytes;
  if (!storage) storage = std::make_unique_for_overwrite<char[]>(kBufferBytes + kAlignment);
  const std::size_t shift =
      -(reinterpret_cast<std::uintptr_t>(storage.get()) + offset) % kAlignment;
  return {storage.get() + shift, kBufferBytes};
}

}  // namespace

ChunkReader::ChunkReader(const InputOptions& options, BlockingHook before_blocking)
    : options_(options),
      syntax_(options),
      sources_(open_sources(options, std::move(before_blocking))) {}

bool ChunkReader::read_chunk(Chunk& chunk) {
  chunk.text = {};
  chunk.is_first = stream_ == nullptr;
  chunk.is_last = false;
  if (chunk.is_first && !open_next_source()) return false;
  chunk.source = source_;
  read_lines(chunk);
  if (chunk.is_last) stream_.reset();
  return true;
}

bool ChunkReader::open_next_source() {
  if (source_iterator_) {
    ++*source_iterator_;
  } else {
    source_iterator_.emplace(sources_.begin());
  }
  if (*source_iterator_ == sources_.end()) return false;
  const Source& source = **source_iterator_;
  source_ = std::make_shared<SourceInfo>(source.info);
  stream_ = std::make_unique<DecodingStream>(source.stream, options_);
  follows_cr_ = false;
  return true;
}

void ChunkReader::read_lines(Chunk& chunk) {
  std::size_t size = partial_line_.size();
  const std::span buffer = prepare_buffer(chunk.buffer, size);
  partial_line_.copy(buffer.data(), size);

  // A line at the limit may be followed by a CR that is not yet known to be part of a CRLF.
  std::size_t complete_size = 0;
  while (complete_size == 0 && !chunk.is_last && size <= kMaxRecordBytes + 1) {
    const std::size_t byte_count = stream_->read_some(buffer.subspan(size, kReadBytes));
    chunk.is_last = byte_count == 0;
    const std::string_view lines = syntax_.get_complete_lines({buffer.data() + size, byte_count});
    if (!lines.empty()) complete_size = size + lines.size();
    size += byte_count;
  }

  const std::string_view first_line = syntax_.get_first_line({buffer.data(), size});
  if (syntax_.strips_trailing_cr() && chunk.is_first && complete_size == 0 &&
      first_line.contains('\r')) {
    throw LineError("--encoding bytes expects LF or CRLF, but the lines end in CR alone");
  }
  if (first_line.size() > kMaxRecordBytes) {
    throw LineError(std::format(
        "the line is longer than the limit of {} bytes{}", kMaxRecordBytes,
        first_line.contains('\0') ? "; it has NUL bytes, so use -z if those separate keys" : ""));
  }
  if (chunk.is_last && size != 0) {
    buffer[size++] = syntax_.get_terminator();
    complete_size = size;
  }
  partial_line_.assign(buffer.data() + complete_size, size - complete_size);

  std::ranges::fill(buffer.subspan(complete_size, kPaddingBytes), 0);
  chunk.text = buffer.first(complete_size);
  if (chunk.text.empty()) return;
  const bool completes_crlf = follows_cr_ && chunk.text.front() == '\n';
  follows_cr_ = chunk.text.back() == '\r';
  if (completes_crlf) chunk.text = chunk.text.subspan(1);
}

}  // namespace cli
