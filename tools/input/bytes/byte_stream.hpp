#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

namespace cli {

// The size of the buffer between two layers of streams.
inline constexpr std::size_t kStreamBufferBytes = std::size_t{64} << 10;

class ByteStream {
 public:
  ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  // Blocks until at least one byte is available. Returns 0 at the end, and on every later call.
  virtual std::size_t read_some(std::span<char> buffer) = 0;
};

// Lets the first bytes of a stream be inspected before they are read.
class PeekableStream : public ByteStream {
 public:
  // Reads enough bytes to identify a format, but does not wait for more once it has one of
  // `terminators`: a complete line may need an answer before more input arrives.
  PeekableStream(ByteStream& upstream, std::string_view terminators) : upstream_(upstream) {
    constexpr std::size_t kPrefixBytes = 4096;
    std::size_t byte_count = 0;
    do {
      const std::size_t old_size = storage_.size();
      storage_.resize(kPrefixBytes);
      byte_count = upstream.read_some(std::span(storage_).subspan(old_size));
      storage_.resize(old_size + byte_count);
    } while (byte_count != 0 && storage_.size() < kPrefixBytes &&
             storage_.find_first_of(terminators) == std::string::npos);
    prefix_ = storage_;
  }

  // The buffered bytes that have not been read or skipped.
  [[nodiscard]] std::string_view get_prefix() const { return prefix_; }
  void skip_prefix(std::size_t byte_count) { prefix_.remove_prefix(byte_count); }

  std::size_t read_some(std::span<char> buffer) override {
    if (prefix_.empty()) return upstream_.read_some(buffer);
    const std::size_t byte_count = prefix_.copy(buffer.data(), buffer.size());
    skip_prefix(byte_count);
    return byte_count;
  }

 private:
  ByteStream& upstream_;
  std::string storage_;
  std::string_view prefix_;
};

}  // namespace cli
