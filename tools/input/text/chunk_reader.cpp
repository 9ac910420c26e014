#include "input/text/chunk_reader.hpp"

#include <cassert>

#include "input/line_error.hpp"
#include "input/text/scan.hpp"

namespace cli {
namespace {

// A chunk, its line views and its hashes fit in the L2 cache together.
constexpr std::size_t kReadBytes = std::size_t{128} << 10;
static_assert(kReadBytes <= kMaxRecordBytes, "only the first line of a chunk can exceed the limit");

// Returns a buffer for the longest chunk, in which `offset` starts a cache line. The kernel copies
// three times as fast to an aligned address. Pages that no read reaches are never touched.
std::span<char> prepare_buffer(std::unique_ptr<char[]>& storage, std::size_t offset) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kBufferBytes = kMaxRecordBytes + 2 + kReadBytes + kScanBlockBytes;
  if (!storage) storage = std::make_unique_for_overwrite<char[]>(kBufferBytes + kAlignment);
  const std::size_t shift =
      -(reinterpret_cast<std::uintptr_t>(storage.get()) + offset) % kAlignment;
  return {storage.get() + shift, kBufferBytes};
}

}  // namespace

ChunkReader::ChunkReader(const InputOptions& options, BlockingHook before_blocking)
    : options_(options), sources_(open_sources(options, std::move(before_blocking))) {}

bool ChunkReader::read_chunk(Chunk& chunk) {
  chunk.text = {};
  chunk.skipped_line_count = 0;
  chunk.is_first = stream_ == nullptr;
  chunk.is_last = false;
  if (chunk.is_first && !open_next_source()) return false;
  chunk.source = source_;
  read_lines(chunk);
  skip_lines(chunk);
  if (chunk.is_last) stream_ = nullptr;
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
  decoder_ = open_decoder(source.stream, options_);
  stream_ = decoder_ ? decoder_.get() : &source.stream;
  terminator_ = options_.is_nul_separated ? '\0' : '\n';
  remaining_skip_count_ = options_.skipped_line_count;
  return true;
}

void ChunkReader::read_lines(Chunk& chunk) {
  std::size_t size = partial_line_.size();
  const std::span buffer = prepare_buffer(chunk.buffer, size);
  partial_line_.copy(buffer.data(), size);

  // A line at the limit may be followed by a CR that is not yet known to be part of a CRLF.
  bool has_terminator = false;
  while (!has_terminator && !chunk.is_last && size <= kMaxRecordBytes + 1) {
    const std::size_t byte_count = stream_->read_some(buffer.subspan(size, kReadBytes));
    chunk.is_last = byte_count == 0;
    has_terminator = std::string_view(buffer.data() + size, byte_count).contains(terminator_);
    size += byte_count;
  }
  const std::string_view text(buffer.data(), size);
  if (!options_.is_nul_separated) detect_cr_terminator(text, chunk.is_first);

  const std::string_view first_line = strip_line(text.substr(0, text.find(terminator_)), options_);
  if (first_line.size() > kMaxRecordBytes || (!chunk.is_last && !text.contains(terminator_))) {
    throw LineError(std::format(
        "the line is longer than the limit of {} bytes{}", kMaxRecordBytes,
        first_line.contains('\0') ? "; it has NUL bytes, so use -z if those separate keys" : ""));
  }
  if (chunk.is_last && !text.empty() && !text.ends_with(terminator_)) buffer[size++] = terminator_;
  chunk.terminator = terminator_;
  chunk.text = get_complete_lines({buffer.data(), size}, terminator_);
  partial_line_.assign(chunk.text.end(), size - chunk.text.size());
  assert(!chunk.is_last || partial_line_.empty());
  std::ranges::fill(buffer.subspan(chunk.text.size(), kScanBlockBytes), 0);
}

// A first chunk without LF is the whole source, or is longer than a line may be.
void ChunkReader::detect_cr_terminator(std::string_view text, bool is_first_chunk) {
  if (is_first_chunk && !text.contains('\n') && text.contains('\r')) {
    if (options_.is_binary()) {
      throw LineError("--encoding bytes expects LF or CRLF, but the lines end in CR alone");
    }
    terminator_ = '\r';
  } else if (terminator_ == '\r' && text.contains('\n')) {
    throw LineError("the lines so far end in CR alone, but an LF follows; convert the line ends");
  }
}

void ChunkReader::skip_lines(Chunk& chunk) {
  for (; remaining_skip_count_ != 0 && !chunk.text.empty(); --remaining_skip_count_) {
    chunk.text.remove_prefix(chunk.text.find(terminator_) + 1);
    ++chunk.skipped_line_count;
  }
}

}  // namespace cli
