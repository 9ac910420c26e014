// The formats for which libarchive would lose keys. Its gzip filter verifies neither the CRC nor
// the length. Its lz4 filter ends at an empty frame, and ignores four bytes of trailing data.
#pragma once

#include <memory>

#include "input/bytes/byte_stream.hpp"

namespace cli {

// Returns the decompressed stream if `upstream` starts with a gzip member or an lz4 frame, and
// otherwise null. It reads all concatenated members or frames.
std::unique_ptr<ByteStream> open_decompressor(PeekableStream& upstream, const std::string& name);

// Discards leading skippable frames. zstd and lz4 share them, so they identify neither format.
void discard_skippable_frames(PeekableStream& stream, const std::string& name);

}  // namespace cli
