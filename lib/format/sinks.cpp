// Copies the stored form of any kind of filter to a vector, a buffer or a stream.
#include <algorithm>
#include <ostream>

#include "base/errors.hpp"
#include "bloomline/detail/format_calls.hpp"

namespace bloomline::detail {

std::vector<std::byte> copy_to_vector(ByteSource source, std::size_t size) {
  std::vector<std::byte> bytes;
  bytes.reserve(size);
  source(
      [&](Bytes piece) { bytes.insert(bytes.end(), piece.data(), piece.data() + piece.size()); });
  return bytes;
}

void copy_to_buffer(ByteSource source, std::size_t size, std::span<std::byte> buffer) {
  if (buffer.size() < size) {
    throw_error(Code::invalid_argument,
                "serialize: buffer.size() is {}, but the filter requires {} bytes", buffer.size(),
                size);
  }
  std::byte* end = buffer.data();
  source([&](Bytes piece) { end = std::copy_n(piece.data(), piece.size(), end); });
}

void copy_to_stream(ByteSource source, std::size_t size, std::ostream& stream) {
  source([&](Bytes piece) {
    stream.write(reinterpret_cast<const char*>(piece.data()), std::ssize(piece));
  });
  if (!stream.flush()) {
    throw_error(Code::io, "serialize: the stream failed while writing the filter's {} bytes", size);
  }
}

}  // namespace bloomline::detail
