// The stored form: Parquet's BloomFilterHeader in Thrift's compact protocol, and then the bitset.
#include "parquet/header.hpp"

#include <cassert>
#include <utility>

#include "base/errors.hpp"
#include "bloomline/detail/parquet_calls.hpp"

namespace bloomline {
namespace detail::parquet {
namespace {

// Unknown fields are skipped to this depth of nesting.
constexpr int kMaxThriftDepth = 32;

enum class ThriftType : std::uint8_t {
  stop,
  bool_true,
  bool_false,
  int8,
  int16,
  int32,
  int64,
  float64,
  binary,
  list,
  set,
  map,
  structure,
  uuid,
};

struct ThriftField {
  ThriftType type = ThriftType::stop;
  std::int64_t id = 0;
};

template <class... Values>
[[noreturn]] void throw_corrupt_header(std::format_string<Values...> format, Values... values) {
  throw_error(Code::corrupt, "corrupt Parquet filter header: {}",
              std::vformat(format.get(), std::make_format_args(values...)));
}

// A recursive-descent reader. Every value consumes at least one byte, so it runs in linear time.
class ThriftReader {
 public:
  // Reading past the end of `bytes` throws an Error of `end_code`.
  ThriftReader(Bytes bytes, Code end_code) : bytes_(bytes), end_code_(end_code) {}

  [[nodiscard]] std::size_t get_position() const { return position_; }

  std::int32_t read_int32() {
    const std::uint64_t zigzag = read_varint();
    if (zigzag > UINT32_MAX) throw_corrupt_header("the varint {} exceeds 32 bits", zigzag);
    return static_cast<std::int32_t>((zigzag >> 1) ^ (0 - (zigzag & 1)));
  }

  // Advances `field` to the next field of a struct, and returns false at the end of the struct.
  bool read_field(ThriftField& field) {
    const unsigned header = read_byte();
    if (header == 0) return false;
    const unsigned id_delta = header >> 4;
    field = {static_cast<ThriftType>(header & 15),
             id_delta != 0 ? field.id + id_delta : read_int32()};
    return true;
  }

  // The value of a boolean field is in its header, whereas a boolean element takes a byte.
  void skip_field(ThriftType type, int depth) {  // NOLINT(misc-no-recursion)
    if (type != ThriftType::bool_true && type != ThriftType::bool_false) skip_value(type, depth);
  }

 private:
  void skip_bytes(std::uint64_t count) {
    assert(position_ <= bytes_.size());
    if (count > bytes_.size() - position_) {
      throw_error(end_code_,
                  "truncated Parquet filter: the header continues past the {} bytes given",
                  bytes_.size());
    }
    position_ += static_cast<std::size_t>(count);
  }

  unsigned read_byte() {
    skip_bytes(1);
    return std::to_integer<unsigned>(bytes_[position_ - 1]);
  }

  std::uint64_t read_varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = read_byte();
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw_corrupt_header("a varint has more than 10 bytes");
  }

  void skip_value(ThriftType type, int depth) {  // NOLINT(misc-no-recursion)
    using enum ThriftType;
    if (depth > kMaxThriftDepth) {
      throw_corrupt_header("fields are nested deeper than {}", kMaxThriftDepth);
    }
    switch (type) {
      case bool_true:
      case bool_false:
      case int8: skip_bytes(1); break;
      case int16:
      case int32:
      case int64: read_varint(); break;
      case float64: skip_bytes(8); break;
      case uuid: skip_bytes(16); break;
      case binary: skip_bytes(read_varint()); break;
      case list:
      case set: {
        const unsigned header = read_byte();
        std::uint64_t count = header >> 4 == 15 ? read_varint() : header >> 4;
        for (; count > 0; --count) skip_value(static_cast<ThriftType>(header & 15), depth + 1);
        break;
      }
      case map: {
        std::uint64_t count = read_varint();
        for (const unsigned types = count != 0 ? read_byte() : 0; count > 0; --count) {
          skip_value(static_cast<ThriftType>(types >> 4), depth + 1);
          skip_value(static_cast<ThriftType>(types & 15), depth + 1);
        }
        break;
      }
      case structure:
        for (ThriftField field; read_field(field);) skip_field(field.type, depth + 1);
        break;
      default: throw_corrupt_header("unknown Thrift type {}", std::to_underlying(type));
    }
  }

  Bytes bytes_;
  Code end_code_;
  std::size_t position_ = 0;
};

// Fields 1 to 4, and the one member that the specification gives each union.
constexpr std::array kHeaderFieldNames = {"numBytes", "algorithm", "hash", "compression"};
constexpr std::array kUnionMemberNames = {"", "BLOCK", "XXHASH", "UNCOMPRESSED"};

void read_union(ThriftReader& reader, std::size_t field_index) {
  assert(field_index >= 1 && field_index < kHeaderFieldNames.size());
  const char* const name = kHeaderFieldNames[field_index];
  ThriftField member;
  if (!reader.read_field(member)) throw_corrupt_header("{} is empty", name);
  if (member.id != 1) {
    throw_error(Code::unsupported, "the Parquet filter has unknown {} {}: expected 1 ({})", name,
                member.id, kUnionMemberNames[field_index]);
  }
  if (member.type != ThriftType::structure) throw_corrupt_header("{} has the wrong type", name);
  reader.skip_field(member.type, 2);
  if (reader.read_field(member)) throw_corrupt_header("{} has two values", name);
}

struct StoredExtent {
  std::size_t header_size;
  std::size_t bitset_size;
};

StoredExtent read_header(Bytes bytes, Code end_code) {
  ThriftReader reader(bytes, end_code);
  std::array<bool, kHeaderFieldNames.size()> is_present{};
  std::int32_t bitset_size = 0;
  for (ThriftField field; reader.read_field(field);) {
    if (field.id < 1 || field.id > std::ssize(kHeaderFieldNames)) {
      reader.skip_field(field.type, 1);
      continue;
    }
    const auto index = static_cast<std::size_t>(field.id - 1);
    const char* const name = kHeaderFieldNames[index];
    if (std::exchange(is_present[index], true)) throw_corrupt_header("{} occurs twice", name);
    if (field.type != (index == 0 ? ThriftType::int32 : ThriftType::structure)) {
      throw_corrupt_header("{} has the wrong type", name);
    }
    if (index == 0) {
      bitset_size = reader.read_int32();
    } else {
      read_union(reader, index);
    }
  }
  if (reader.get_position() == 1) {
    throw_corrupt_header("it is empty, as at a wrong offset or in the obsolete Murmur3 form");
  }
  for (std::size_t i = 0; i < is_present.size(); ++i) {
    if (!is_present[i]) throw_corrupt_header("{} is missing", kHeaderFieldNames[i]);
  }
  if (std::cmp_less(bitset_size, kSplitBlockBytes)) {
    throw_corrupt_header("numBytes is {}: expected at least {}", bitset_size, kSplitBlockBytes);
  }
  return {reader.get_position(), static_cast<std::size_t>(bitset_size)};
}

}  // namespace

EncodedHeader encode_header(std::size_t bitset_size) noexcept {
  assert(bitset_size <= INT32_MAX);
  // A field's first byte is the delta from the previous field ID, and its type.
  constexpr unsigned kNextInt32 = 0x10 | std::to_underlying(ThriftType::int32);
  constexpr unsigned kNextStruct = 0x10 | std::to_underlying(ThriftType::structure);
  constexpr unsigned kStop = 0;
  EncodedHeader header;
  const auto append = [&](std::size_t byte) {
    header.bytes[header.size++] = static_cast<std::uint8_t>(byte);
  };
  append(kNextInt32);
  auto zigzag = static_cast<std::uint32_t>(2 * bitset_size);
  for (; zigzag >= 0x80; zigzag >>= 7) append(zigzag | 0x80);
  append(zigzag);
  for (std::size_t field = 1; field < kHeaderFieldNames.size(); ++field) {
    for (const unsigned byte : {kNextStruct, kNextStruct, kStop, kStop}) append(byte);
  }
  append(kStop);
  return header;
}

FilterData open_stored(const ParquetColumnType& type, Bytes bytes,
                       std::optional<std::size_t> stored_size) {
  const auto [header_size, bitset_size] = read_header(bytes, Code::corrupt);
  if (stored_size && *stored_size != header_size + bitset_size) {
    throw_corrupt_header(
        "numBytes is {}, which makes {} bytes with the header, but stored_size is {}", bitset_size,
        header_size + bitset_size, *stored_size);
  }
  if (bytes.size() - header_size < bitset_size) {
    throw_error(Code::corrupt,
                "truncated Parquet filter: numBytes is {}, but {} bytes follow the header",
                bitset_size, bytes.size() - header_size);
  }
  // parquet-java writes any size that its user sets as the maximum, and uses only whole blocks.
  return view_blocks(type,
                     bytes.subspan(header_size, bitset_size - bitset_size % kSplitBlockBytes));
}

std::size_t get_serialized_size(const FilterData& filter) noexcept {
  return encode_header(filter.get_size_bytes()).size + filter.get_size_bytes();
}

void write_serialized(const FilterData& filter, ByteSink sink) {
  const EncodedHeader header = encode_header(filter.get_size_bytes());
  sink(Bytes(header.bytes.data(), header.size));
  sink(Bytes(filter.blocks, filter.get_size_bytes()));
}

}  // namespace detail::parquet

std::size_t parquet_stored_size(Bytes prefix) {
  const auto [header_size, bitset_size] =
      detail::parquet::read_header(prefix, Error::Code::truncated);
  return header_size + bitset_size;
}

}  // namespace bloomline
