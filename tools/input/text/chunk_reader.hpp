#pragma once

#include <memory>
#include <optional>

#include "input/bytes/sources.hpp"
#include "input/text/decoding.hpp"
#include "input/text/lines.hpp"

namespace cli {

// Complete lines of one source, decoded but not yet validated. A chunk is reused for many reads.
struct Chunk {
  std::unique_ptr<char[]> buffer;  // Holds `text`, and at least kScanBlockBytes more.
  std::string_view text;           // Empty, or ends in `terminator`.
  char terminator = '\n';
  std::uint64_t skipped_line_count = 0;  // The lines before `text` that --skip-lines removed.
  std::shared_ptr<const SourceInfo> source;
  bool is_first = false;  // Of its source.
  bool is_last = false;
};

// Reads all inputs as a sequence of chunks, in constant memory.
class ChunkReader {
 public:
  // `options` must outlive the reader.
  ChunkReader(const InputOptions& options, BlockingHook before_blocking);

  // Returns false after the last chunk. It blocks only while it has no complete line. If it throws
  // LineError, chunk.source and chunk.is_first are set.
  bool read_chunk(Chunk& chunk);

 private:
  bool open_next_source();
  void read_lines(Chunk& chunk);
  void detect_cr_terminator(std::string_view text, bool is_first_chunk);
  void skip_lines(Chunk& chunk);

  const InputOptions& options_;
  std::generator<const Source&> sources_;
  std::optional<std::ranges::iterator_t<std::generator<const Source&>>> source_iterator_;
  std::shared_ptr<const SourceInfo> source_;
  std::unique_ptr<ByteStream> decoder_;
  ByteStream* stream_ = nullptr;  // The decoder if there is one. Null between two sources.
  std::string partial_line_;
  char terminator_ = '\n';
  std::uint64_t remaining_skip_count_ = 0;
};

}  // namespace cli
