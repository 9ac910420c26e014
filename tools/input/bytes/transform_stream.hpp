#pragma once

#include <cassert>
#include <cstring>
#include <vector>

#include "input/bytes/byte_stream.hpp"

namespace cli {

// The buffering loop around a streaming decoder, such as zlib or iconv. Invariant: it reads from
// upstream only when the decoder has no output left, so no decoded line waits for more input.
class TransformStream : public ByteStream {
 public:
  explicit TransformStream(ByteStream& upstream)
      : upstream_(upstream), storage_(kStreamBufferBytes), input_(storage_.data(), 0) {}

  std::size_t read_some(std::span<char> buffer) final {
    std::span<char> output = buffer;
    while (output.size() == buffer.size()) {
      const std::size_t input_size = input_.size();
      transform_bytes(input_, output);
      const bool has_advanced = input_.size() != input_size || output.size() != buffer.size();
      if (!has_advanced && !refill_input()) {
        finish_output(input_, output);
        break;
      }
    }
    return buffer.size() - output.size();
  }

 private:
  // Advances both spans past the bytes that it reads and writes. `input` may be empty.
  virtual void transform_bytes(std::span<char>& input, std::span<char>& output) = 0;

  // Runs at the end of the input, with the bytes that were not read. Throws if it is truncated.
  virtual void finish_output(std::span<const char> input, std::span<char>& output) = 0;

  bool refill_input() {
    assert(input_.size() < storage_.size());
    std::memmove(storage_.data(), input_.data(), input_.size());
    const std::size_t read_count = upstream_.read_some(std::span(storage_).subspan(input_.size()));
    input_ = std::span(storage_).first(input_.size() + read_count);
    return read_count != 0;
  }

  ByteStream& upstream_;
  std::vector<char> storage_;
  std::span<char> input_;  // The unread part of `storage_`.
};

}  // namespace cli
