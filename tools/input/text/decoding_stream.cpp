#include "input/text/decoding_stream.hpp"

#include <array>
#include <cstring>

#include "input/line_error.hpp"
#include "input/text/lines.hpp"
#include "system/error.hpp"

namespace cli {
namespace {

using namespace std::string_view_literals;

struct ByteOrderMark {
  std::string_view bytes;
  std::string_view encoding;  // Empty for UTF-8.
};

// UTF-32LE precedes UTF-16LE, whose BOM is a prefix of its own.
constexpr std::array<ByteOrderMark, 5> kByteOrderMarks = {{
    {kUtf8Bom, ""},
    {"\xff\xfe\0\0"sv, "UTF-32LE"},
    {"\0\0\xfe\xff"sv, "UTF-32BE"},
    {"\xff\xfe", "UTF-16LE"},
    {"\xfe\xff", "UTF-16BE"},
}};

iconv_t open_converter(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw_error("--encoding {:?} is unknown: expected bytes, or a name from `iconv -l`", encoding);
  }
  return converter;
}

}  // namespace

void validate_encoding(const InputOptions& options) {
  if (!options.encoding.empty() && !options.is_binary()) {
    iconv_close(open_converter(options.encoding));
  }
}

DecodingStream::DecodingStream(PeekableStream& upstream, const InputOptions& options)
    : upstream_(upstream),
      encoding_(options.is_binary() ? "" : options.encoding),
      converter_(nullptr, iconv_close) {
  for (const ByteOrderMark& mark : kByteOrderMarks) {
    if (options.is_binary() && !mark.encoding.empty()) break;
    if (upstream.get_prefix().starts_with(mark.bytes)) {
      upstream.skip_prefix(mark.bytes.size());
      is_inferred_utf16_ = encoding_.empty() && mark.encoding == "UTF-16LE";
      encoding_ = mark.encoding;
      break;
    }
  }
  if (encoding_.empty()) return;
  converter_.reset(open_converter(encoding_));
  encoded_.resize(kStreamBufferBytes);
  unconverted_ = std::span(encoded_).first(0);
}

std::size_t DecodingStream::read_some(std::span<char> buffer) {
  if (!converter_) return upstream_.read_some(buffer);
  char* output = buffer.data();
  std::size_t output_size = buffer.size();
  do {
    char* input = unconverted_.data();
    std::size_t input_size = unconverted_.size();
    const bool is_invalid =
        iconv(converter_.get(), &input, &input_size, &output, &output_size) == SIZE_MAX &&
        errno == EILSEQ;
    unconverted_ = {input, input_size};
    if (output != buffer.data()) return buffer.size() - output_size;
    if (is_invalid) {
      throw LineError(std::format(
          "invalid {} at byte value 0x{:02x}; name the encoding with --encoding, or use "
          "--encoding bytes",
          encoding_, static_cast<unsigned char>(*input)));
    }
  } while (refill_buffer());

  // 8-bit text that was appended to UTF-16 decodes to valid code points, but ends in an LF byte.
  if (is_inferred_utf16_ && last_byte_ == '\n') {
    throw LineError(
        "8-bit text follows UTF-16 text; pass the parts as separate files, or use --encoding "
        "UTF-16 if the whole file is UTF-16");
  }
  if (!unconverted_.empty()) {
    throw LineError(std::format("truncated input: it ends inside a {} character", encoding_));
  }
  // Converters that compose characters, such as CP1255, hold the last one until they are flushed.
  iconv(converter_.get(), nullptr, nullptr, &output, &output_size);
  return buffer.size() - output_size;
}

bool DecodingStream::refill_buffer() {
  const std::size_t kept_count = unconverted_.size();
  std::memmove(encoded_.data(), unconverted_.data(), kept_count);
  const std::size_t read_count = upstream_.read_some(std::span(encoded_).subspan(kept_count));
  unconverted_ = std::span(encoded_).first(kept_count + read_count);
  if (read_count != 0) last_byte_ = unconverted_.back();
  return read_count != 0;
}

}  // namespace cli
