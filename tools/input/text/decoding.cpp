#include "input/text/decoding.hpp"

#include <iconv.h>

#include <array>

#include "input/bytes/transform_stream.hpp"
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

class IconvDecoder : public TransformStream {
 public:
  IconvDecoder(ByteStream& upstream, std::string encoding, bool is_inferred_utf16)
      : TransformStream(upstream),
        encoding_(std::move(encoding)),
        converter_(open_converter(encoding_)),
        is_inferred_utf16_(is_inferred_utf16) {}
  ~IconvDecoder() override { iconv_close(converter_); }

 private:
  void transform_bytes(std::span<char>& input, std::span<char>& output) override {
    if (!input.empty()) last_byte_ = input.back();
    char* next_input = input.data();
    char* next_output = output.data();
    std::size_t input_size = input.size();
    std::size_t output_size = output.size();
    const std::size_t result =
        iconv(converter_, &next_input, &input_size, &next_output, &output_size);
    if (result == SIZE_MAX && errno == EILSEQ && output_size == output.size()) {
      throw LineError(std::format(
          "invalid {} at byte value 0x{:02x}; name the encoding with --encoding, or use "
          "--encoding bytes",
          encoding_, static_cast<unsigned char>(*next_input)));
    }
    input = input.last(input_size);
    output = output.last(output_size);
  }

  void finish_output(std::span<const char> input, std::span<char>& output) override {
    // 8-bit text that was appended to UTF-16 decodes to valid code points, but ends in an LF byte.
    if (is_inferred_utf16_ && last_byte_ == '\n') {
      throw LineError(
          "8-bit text follows UTF-16 text; pass the parts as separate files, or use --encoding "
          "UTF-16 if the whole file is UTF-16");
    }
    if (!input.empty()) {
      throw LineError(std::format("truncated input: it ends inside a {} character", encoding_));
    }
    // Converters that compose characters, such as CP1255, hold the last one until a null input.
    std::span<char> null_input;
    transform_bytes(null_input, output);
  }

  std::string encoding_;
  iconv_t converter_;
  bool is_inferred_utf16_;
  char last_byte_ = 0;
};

}  // namespace

void validate_encoding(const InputOptions& options) {
  if (!options.encoding.empty() && !options.is_binary()) {
    iconv_close(open_converter(options.encoding));
  }
}

std::unique_ptr<ByteStream> open_decoder(PeekableStream& upstream, const InputOptions& options) {
  std::string encoding = options.is_binary() ? "" : options.encoding;
  for (const ByteOrderMark& mark : kByteOrderMarks) {
    if (options.is_binary() && !mark.encoding.empty()) break;
    if (upstream.get_prefix().starts_with(mark.bytes)) {
      upstream.skip_prefix(mark.bytes.size());
      encoding = mark.encoding;
      break;
    }
  }
  if (encoding.empty()) return nullptr;
  return std::make_unique<IconvDecoder>(upstream, encoding,
                                        options.encoding.empty() && encoding == "UTF-16LE");
}

}  // namespace cli
