#pragma once

#include <memory>

#include "input/bytes/byte_stream.hpp"
#include "input/input_options.hpp"

namespace cli {

// Throws unless options.encoding is empty, "bytes" or a name that iconv knows.
void validate_encoding(const InputOptions& options);

// Drops a leading BOM, which takes precedence over options.encoding. Returns the stream converted
// to UTF-8, or null for UTF-8 and "bytes". It throws LineError for an invalid sequence, once it has
// returned the text before it.
std::unique_ptr<ByteStream> open_decoder(PeekableStream& upstream, const InputOptions& options);

}  // namespace cli
