// Turns input paths into streams of uncompressed bytes.
#pragma once

#include <generator>

#include "input/bytes/file_stream.hpp"
#include "input/input_options.hpp"

namespace cli {

// A file or an archive member.
struct SourceInfo {
  std::string name;       // For messages.
  std::string extension;  // In lower case, ignoring a compression suffix: ".csv" for A.CSV.gz.
};

inline bool is_table_extension(std::string_view extension) {
  return extension == ".csv" || extension == ".tsv";
}

struct Source {
  SourceInfo info;
  PeekableStream& stream;
};

// Yields each file of options.paths, or each member if it is an archive. The caller reads a stream
// to its end before it advances. `options` must outlive the generator.
std::generator<const Source&> open_sources(const InputOptions& options,
                                           BlockingHook before_blocking);

}  // namespace cli
