#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <span>
#include <string>
#include <string_view>

namespace cli {

// The size of the buffer between two layers of streams.
inline constexpr std::size_t kStreamBufferBytes = std::size_t{64} << 10;

// `bytes` has at most 8 bytes.
inline std::uint64_t parse_little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : std::views::reverse(bytes)) {
    value = value << 8 | static_cast<std::uint8_t>(byte);
  }
  return value;
}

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
  PeekableStream(ByteStream& upstream, char terminator)
      : upstream_(upstream), terminator_(terminator) {
    refill_prefix();
  }

  // Reads enough bytes to identify a format, but does not wait for more once it has a terminator:
  // a complete line may need an answer before more input arrives.
  void refill_prefix() {
    constexpr std::size_t kPrefixBytes = 4096;
    constexpr std::size_t kMaxSignatureBytes = 32;
    storage_ = std::string(prefix_);
    // The bytes that remain after a skipped frame are compressed, so an LF in them ends no line.
    bool needs_signature = storage_.size() < kMaxSignatureBytes;
    while (storage_.size() < kPrefixBytes && (needs_signature || !storage_.contains(terminator_))) {
      const std::size_t old_size = storage_.size();
      storage_.resize(kPrefixBytes);
      storage_.resize(old_size + upstream_.read_some(std::span(storage_).subspan(old_size)));
      if (storage_.size() == old_size) break;
      needs_signature = false;
    }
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
  char terminator_;
  std::string storage_;
  std::string_view prefix_;
};

}  // namespace cli
