// Bloomline's Parquet filters, read by the filter class of Arrow C++.
#include <arrow/io/memory.h>
#include <parquet/bloom_filter.h>
#include <parquet/properties.h>

#include "support.hpp"

namespace test {

TEST_SUITE_BEGIN("arrow");

TEST_CASE_TEMPLATE("Arrow gives Bloomline's answers on a Bloomline filter", K, std::int32_t,
                   std::int64_t, float, double, std::string) {
  using T = std::conditional_t<std::is_class_v<K>, std::string_view, K>;
  Random random(1);
  const auto keys = make_random_keys<K>(random, 3000);
  auto filter = ParquetFilter<T>::for_fpr(keys.size(), 0.1);
  filter.add_batch(keys);
  const auto stored = filter.serialize();
  arrow::io::BufferReader stream(arrow::Buffer::Wrap(stored));
  const auto arrow_filter =
      parquet::BlockSplitBloomFilter::Deserialize(parquet::ReaderProperties(), &stream);
  const auto check_with_arrow = [&](const K& key) {
    return arrow_filter.FindHash(arrow_filter.Hash(static_cast<T>(key)));
  };
  CHECK(std::ranges::all_of(keys, check_with_arrow));
  for (const K& key : make_random_keys<K>(random, 3000)) {
    if constexpr (std::floating_point<K>) {
      // Arrow's class probes only the bits that it is given.
      if (key == 0 || std::isnan(key)) continue;
    }
    CHECK(filter.check(key) == check_with_arrow(key));
  }
}

TEST_CASE("an INT96 is hashed as its 12 bytes") {
  Random random(2);
  const auto bytes = make_random_keys<std::uint8_t>(random, 12'000);
  parquet::BlockSplitBloomFilter arrow_filter;
  arrow_filter.Init(2048);
  for (std::size_t offset = 0; offset < bytes.size(); offset += 12) {
    parquet::Int96 value{};
    std::memcpy(&value, &bytes[offset], 12);
    arrow_filter.InsertHash(arrow_filter.Hash(&value));
  }
  const auto sink = arrow::io::BufferOutputStream::Create().ValueOrDie();
  arrow_filter.WriteTo(sink.get());
  auto filter = ParquetColumnFilter::with_bytes({ParquetPhysicalType::int96}, 2048);
  filter.add_batch(Column::fixed_width(bytes, 12));
  CHECK_BYTES_EQUAL(filter.serialize(), sink->Finish().ValueOrDie()->span_as<std::uint8_t>());
}

TEST_SUITE_END();

}  // namespace test
