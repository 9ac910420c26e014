// The stored form of a Parquet filter: crafted headers, and the files of apache/parquet-testing.
#include <fstream>

#include "support.hpp"

namespace test {
namespace {

using ByteArrayFilter = ParquetFilter<std::string_view>;
using std::string_literals::operator""s;

// Returns a Thrift header. `num_bytes` is a zigzag varint, and `algorithm` the body of a union.
std::string make_parquet_header(std::initializer_list<unsigned char> num_bytes,
                                const std::string& algorithm = "\x1c\0\0"s,
                                const std::string& extra_fields = "") {
  return "\x15" + std::string(num_bytes.begin(), num_bytes.end()) + "\x1c" + algorithm +
         "\x1c\x1c\0\0\x1c\x1c\0\0"s + extra_fields + '\0';
}

// Opens `header` with one full block after it.
ByteArrayFilter read_with_one_block(const std::string& header) {
  return ByteArrayFilter::deserialize(header + std::string(32, '\xff'));
}

std::string read_parquet_fixture(const std::string& name) {
  std::ifstream file(settings.parquet_directory + "/" + name, std::ios::binary);
  REQUIRE_MESSAGE(file.good(), "cannot read ", name, ": pass --parquet-files=DIRECTORY");
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

TEST_SUITE_BEGIN("api");

TEST_CASE("unknown fields of a Parquet header are skipped") {
  const auto expected = read_with_one_block(make_parquet_header({0x40}));
  // A bool, a double, a string, a list of two structs, a map, and a field with a long ID.
  const std::string fields =
      "\x11\x17xxxxxxxx\x18\x02hi\x19\x2c\x15\x02\0\0\x1b\x01\x51\x02\x01\x06\xd0\x0f\x7f"s;
  CHECK(read_with_one_block(make_parquet_header({0x40}, "\x1c\x15\x02\0\0"s, fields)) == expected);
  const auto read_nested = [](std::size_t depth) {
    const std::string structs = std::string(depth, '\x1c') + std::string(depth, '\0');
    return read_with_one_block(make_parquet_header({0x40}, "\x1c\0\0"s, structs));
  };
  CHECK(read_nested(32) == expected);
  CHECK_ERROR(read_nested(33), corrupt, "deeper than 32");
  CHECK(ByteArrayFilter::deserialize(make_parquet_header({0x40}) + std::string(32, '\xff') +
                                     "the rest of the file") == expected);
}

TEST_CASE("an invalid Parquet header throws an error that names its cause") {
  const std::string header = make_parquet_header({0x40});
  const auto read_with_byte = [&](std::size_t index, char byte) {
    return read_with_one_block(std::string(header).replace(index, 1, 1, byte));
  };
  CHECK_ERROR(read_with_byte(3, 0x2c), unsupported, "unknown algorithm 2");
  CHECK_ERROR(read_with_byte(7, 0x3c), unsupported, "unknown hash 3");
  CHECK_ERROR(read_with_byte(11, 0x2c), unsupported, "unknown compression 2");
  CHECK_ERROR(read_with_byte(0, 0x16), corrupt, "numBytes has the wrong type");
  CHECK_ERROR(read_with_byte(1, 0x3e), corrupt, "numBytes is 31", "at least 32");
  CHECK_ERROR(read_with_byte(1, 0x3f), corrupt, "numBytes is -32");
  CHECK_ERROR(read_with_one_block(make_parquet_header({0x80, 0x80, 0x80, 0x80, 0x04})), corrupt,
              "numBytes is 536870912, but 32 bytes follow");
  CHECK_ERROR(read_with_one_block(make_parquet_header({0x40}, "\0"s)), corrupt,
              "algorithm is empty");
  CHECK_ERROR(read_with_one_block("\x15\x40\0"s), corrupt, "algorithm is missing");
}

TEST_CASE("only parquet_stored_size reports a short prefix as truncated") {
  const std::string header = make_parquet_header({0x40});
  const std::string stored = header + std::string(32, '\xff');
  for (std::size_t size = 0; size < stored.size(); ++size) {
    const Bytes prefix(stored.data(), size);
    CHECK_ERROR(ByteArrayFilter::View::open(prefix), corrupt, "truncated");
    if (size < header.size()) {
      CHECK_ERROR(parquet_stored_size(prefix), truncated, "header");
    } else {
      CHECK(parquet_stored_size(prefix) == stored.size());
    }
  }
  CHECK_ERROR(parquet_stored_size("\x16\x40"s), corrupt, "wrong type");
}

TEST_CASE("the footer's length detects a corrupt numBytes") {
  std::vector<std::byte> file = ByteArrayFilter::with_bytes(2048).serialize();
  const std::size_t stored_size = file.size();
  file.resize(10'000);
  CHECK(ByteArrayFilter::View::open(file, stored_size).size_bytes() == 2048);
  file[2] = std::byte{0x10};
  CHECK_ERROR(ByteArrayFilter::View::open(file, stored_size), corrupt, "numBytes is 1024", "2064");
  file[2] = std::byte{0x40};
  CHECK_ERROR(ByteArrayFilter::View::open(file, stored_size), corrupt, "numBytes is 4096", "2064");
}

TEST_CASE("a numBytes that is not a multiple of 32 uses the whole blocks, as parquet-java does") {
  auto filter = ParquetFilter<std::int64_t>::with_bytes(1562 * 32, {.any_size = true});
  const auto keys = make_sequence(0, 1000);
  filter.add_batch(keys);
  std::string stored = make_parquet_header({0xa0, 0x8d, 0x06});  // 50,000
  stored.append(reinterpret_cast<const char*>(filter.blocks().data()), filter.size_bytes());
  CHECK_ERROR(ParquetFilterView<std::int64_t>::open(stored), corrupt, "numBytes is 50000");
  stored.append(16, '\0');
  CHECK(parquet_stored_size(stored) == stored.size());
  const auto view = ParquetFilterView<std::int64_t>::open(stored, stored.size());
  CHECK(view == filter);
  CHECK(count_hits(view, keys) == keys.size());
}

TEST_SUITE_END();

// CTest lists this suite as disabled unless BLOOMLINE_PARQUET_FILES is set.
TEST_SUITE_BEGIN("parquet-files");

TEST_CASE("the stored filters of apache/parquet-testing") {
  auto filter = ByteArrayFilter::with_bytes(1024);
  filter.add_batch(std::array<std::string_view, 4>{"hello", "parquet", "bloom", "filter"});
  CHECK_BYTES_EQUAL(filter.serialize(), read_parquet_fixture("bloom_filter.xxhash.bin"));
  CHECK_ERROR(ByteArrayFilter::deserialize(read_parquet_fixture("bloom_filter.bin")), corrupt,
              "Murmur3");
}

TEST_CASE("the Parquet files of apache/parquet-testing") {
  const std::vector<std::string> words = {
      "Hello", "This is",   "a",         "test",  "How",  "are you",  "doing ",
      "today", "the quick", "brown fox", "jumps", "over", "the lazy", "dog"};
  for (const auto& [name, offset, size] :
       {std::tuple{"stats", 192U, 1024U}, {"with_length", 253U, 2048U}}) {
    const std::string file =
        read_parquet_fixture("data_index_bloom_encoding_"s + name + ".parquet");
    const auto view = ByteArrayFilter::View::open(Bytes(file).subspan(offset));
    CHECK(count_hits(view, words) == words.size());
    CHECK_FALSE(view.check("NOT_EXISTS"));
    auto rebuilt = ByteArrayFilter::with_bytes(size);
    rebuilt.add_batch(words);
    CHECK_BYTES_EQUAL(rebuilt.serialize(),
                      file.substr(offset, parquet_stored_size(file.substr(offset, 19))));
  }
}

TEST_SUITE_END();

}  // namespace test
