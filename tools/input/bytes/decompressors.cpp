#include "input/bytes/decompressors.hpp"

#include <lz4frame.h>
#include <zlib.h>

#include <array>

#include "input/bytes/transform_stream.hpp"
#include "system/error.hpp"

namespace cli {
namespace {

// A sequence of frames, which gzip calls members.
class Decompressor : public TransformStream {
 public:
  Decompressor(ByteStream& upstream, std::string name)
      : TransformStream(upstream), name_(std::move(name)) {}

 protected:
  [[noreturn]] void throw_decoder_error(std::string_view cause) const {
    throw_error("{}: cannot decompress: {}", name_, cause);
  }

 private:
  // As transform_bytes(). Returns whether the frame is incomplete.
  virtual bool decode_frame(std::span<char>& input, std::span<char>& output, bool is_started) = 0;

  void transform_bytes(std::span<char>& input, std::span<char>& output) final {
    if (is_inside_frame_ || !input.empty()) {
      is_inside_frame_ = decode_frame(input, output, is_inside_frame_);
    }
  }

  void finish_output(std::span<const char>, std::span<char>&) final {
    if (is_inside_frame_) throw_decoder_error("truncated input");
  }

  std::string name_;
  bool is_inside_frame_ = false;
};

class GzipDecompressor : public Decompressor {
 public:
  GzipDecompressor(ByteStream& upstream, std::string name)
      : Decompressor(upstream, std::move(name)) {
    constexpr int kGzipWindowBits = MAX_WBITS + 16;  // 16 selects the gzip header and trailer.
    if (inflateInit2(&inflater_, kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecompressor() override { inflateEnd(&inflater_); }

 private:
  bool decode_frame(std::span<char>& input, std::span<char>& output, bool is_started) override {
    // gzip accepts zero padding after a member, which block devices and tar add.
    if (!is_started && input.front() == 0) {
      input = input.subspan(1);
      return false;
    }
    inflater_.next_in = reinterpret_cast<Bytef*>(input.data());
    inflater_.avail_in = static_cast<uInt>(input.size());
    inflater_.next_out = reinterpret_cast<Bytef*>(output.data());
    inflater_.avail_out = static_cast<uInt>(output.size());
    const int status = inflate(&inflater_, Z_NO_FLUSH);
    input = input.last(inflater_.avail_in);
    output = output.last(inflater_.avail_out);
    if (status == Z_STREAM_END) {
      inflateReset(&inflater_);
    } else if (status != Z_OK && status != Z_BUF_ERROR) {
      throw_decoder_error(std::format("corrupt gzip input: {}",
                                      inflater_.msg != nullptr ? inflater_.msg : zError(status)));
    }
    return status != Z_STREAM_END;
  }

  z_stream inflater_{};
};

class Lz4Decompressor : public Decompressor {
 public:
  Lz4Decompressor(ByteStream& upstream, std::string name)
      : Decompressor(upstream, std::move(name)) {
    if (LZ4F_createDecompressionContext(&context_, LZ4F_VERSION) != 0) throw std::bad_alloc();
  }
  ~Lz4Decompressor() override { LZ4F_freeDecompressionContext(context_); }

 private:
  bool decode_frame(std::span<char>& input, std::span<char>& output, bool) override {
    std::size_t read_count = input.size();
    std::size_t written_count = output.size();
    const std::size_t result = LZ4F_decompress(context_, output.data(), &written_count,
                                               input.data(), &read_count, nullptr);
    if (LZ4F_isError(result) != 0) {
      throw_decoder_error(std::format("corrupt lz4 input: {}", LZ4F_getErrorName(result)));
    }
    input = input.subspan(read_count);
    output = output.subspan(written_count);
    return result != 0;
  }

  LZ4F_dctx* context_ = nullptr;
};

}  // namespace

std::unique_ptr<ByteStream> open_decompressor(PeekableStream& upstream, const std::string& name) {
  if (upstream.get_prefix().starts_with("\x1f\x8b")) {
    return std::make_unique<GzipDecompressor>(upstream, name);
  }
  if (upstream.get_prefix().starts_with("\x04\x22\x4d\x18")) {
    return std::make_unique<Lz4Decompressor>(upstream, name);
  }
  return nullptr;
}

void discard_skippable_frames(PeekableStream& stream, const std::string& name) {
  // A frame is a magic number from 0x184d2a50 to 0x184d2a5f, a 32-bit length, and its data.
  const auto starts_with_frame = [](std::string_view prefix) {
    return prefix.size() >= 4 && (prefix[0] & 0xf0) == 0x50 &&
           prefix.substr(1, 3) == "\x2a\x4d\x18";
  };
  while (starts_with_frame(stream.get_prefix())) {
    std::array<char, 4096> buffer{};
    const auto read_bytes = [&](std::size_t byte_count) {
      for (std::span unfilled = std::span(buffer).first(byte_count); !unfilled.empty();) {
        const std::size_t read_count = stream.read_some(unfilled);
        if (read_count == 0) throw_error("{}: cannot decompress: truncated skippable frame", name);
        unfilled = unfilled.subspan(read_count);
      }
      return std::string_view(buffer.data(), byte_count);
    };
    for (std::uint64_t size = parse_little_endian(read_bytes(8).substr(4)); size != 0;) {
      size -= read_bytes(std::min<std::uint64_t>(size, buffer.size())).size();
    }
    stream.refill_prefix();
  }
}

}  // namespace cli
