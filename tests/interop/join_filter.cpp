// The JoinFilter of examples/join, on files that Arrow C++ writes.
#include "join_filter.hpp"

#include <arrow/io/memory.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <parquet/arrow/writer.h>
#include <parquet/encryption/encryption.h>
#include <parquet/file_reader.h>

#include "support.hpp"

namespace test {
namespace {

std::shared_ptr<arrow::Array> parse_array(const std::shared_ptr<arrow::DataType>& type,
                                          std::string_view json) {
  return arrow::json::ArrayFromJSONString(type, json).ValueOrDie();
}

// A file of three row groups with one key each, in which a struct of two leaves precedes the key.
struct OrderFile {
  OrderFile(const std::shared_ptr<arrow::DataType>& key_type, std::string_view keys) {
    const auto point_type = arrow::struct_({{"x", arrow::int64()}, {"key", arrow::int64()}});
    const auto table = arrow::Table::Make(
        arrow::schema({{"point", point_type}, {"key", key_type}}),
        {parse_array(point_type, "[[0, 0], [0, 0], [0, 0]]"), parse_array(key_type, keys)});
    parquet::WriterProperties::Builder properties;
    for (const char* const path : {"point.x", "point.key", "key"}) {
      properties.enable_bloom_filter(path, {.ndv = 100, .fpp = 0.001, .fold = false});
    }
    const auto sink = arrow::io::BufferOutputStream::Create().ValueOrDie();
    REQUIRE(parquet::arrow::WriteTable(*table, arrow::default_memory_pool(), sink, 1,
                                       properties.build())
                .ok());
    const auto buffer = sink->Finish().ValueOrDie();
    footer = parquet::ReadMetaData(std::make_shared<arrow::io::BufferReader>(buffer));
    bytes = buffer->ToString();
  }

  [[nodiscard]] std::size_t get_filter_offset(int row_group) const {
    return static_cast<std::size_t>(
        footer->RowGroup(row_group)->ColumnChunk(2)->bloom_filter_offset().value_or(0));
  }

  [[nodiscard]] std::vector<int> select_row_groups(const std::shared_ptr<arrow::DataType>& key_type,
                                                   std::string_view keys,
                                                   const std::string& key_name = "key") const {
    return JoinFilter(*parse_array(key_type, keys)).select_row_groups(*footer, key_name, bytes);
  }

  std::shared_ptr<parquet::FileMetaData> footer;
  std::string bytes;
};

}  // namespace

TEST_SUITE_BEGIN("arrow");

TEST_CASE("JoinFilter keeps the matching row groups of any key type, after a struct column") {
  const std::vector expected = {0, 2};
  for (const auto& type : {arrow::int8(), arrow::int32(), arrow::int64(), arrow::float32()}) {
    CHECK_RANGES_EQUAL(
        OrderFile(type, "[-1, 2, 3]").select_row_groups(arrow::int64(), "[3, null, -1]"), expected);
  }
  CHECK_RANGES_EQUAL(OrderFile(arrow::uint32(), "[4000000000, 4294967295, 3]")
                         .select_row_groups(arrow::int64(), "[4000000000, -1, 3]"),
                     expected);
  CHECK_RANGES_EQUAL(OrderFile(arrow::timestamp(arrow::TimeUnit::SECOND), "[1, 2, 3]")
                         .select_row_groups(arrow::timestamp(arrow::TimeUnit::SECOND), "[1, 3]"),
                     expected);
  CHECK_RANGES_EQUAL(OrderFile(arrow::duration(arrow::TimeUnit::MILLI), "[1000, 2, 3]")
                         .select_row_groups(arrow::duration(arrow::TimeUnit::SECOND), "[1]"),
                     std::vector{0, 1, 2});
}

TEST_CASE("JoinFilter refuses a key column that is missing, nested or of another category") {
  const OrderFile file(arrow::int32(), "[1, 2, 3]");
  for (const char* const name : {"id", "point", "point.key"}) {
    CHECK_THROWS_AS((void)file.select_row_groups(arrow::int32(), "[1]", name),
                    std::invalid_argument);
  }
  CHECK_ERROR(file.select_row_groups(arrow::utf8(), R"(["1"])"), invalid_argument, "INT32");
}

TEST_CASE("JoinFilter keeps a row group whose filter is unreadable") {
  OrderFile file(arrow::int32(), "[1, 2, 3]");
  CHECK(file.select_row_groups(arrow::int32(), "[4]").empty());
  file.bytes[file.get_filter_offset(0)] = 0;
  CHECK_RANGES_EQUAL(file.select_row_groups(arrow::int32(), "[4]"), std::vector{0});
  // Half of numBytes is a valid header, which only the footer's length contradicts.
  file.bytes[file.get_filter_offset(1) + 2] /= 2;
  CHECK_RANGES_EQUAL(file.select_row_groups(arrow::int32(), "[4]"), std::vector{0, 1});
  file.bytes.resize(file.get_filter_offset(2));
  CHECK_RANGES_EQUAL(file.select_row_groups(arrow::int32(), "[4]"), std::vector{0, 1, 2});
}

// Arrow writes no encrypted filters, so this footer marks a readable one as encrypted.
TEST_CASE("JoinFilter keeps a row group whose column is encrypted") {
  const OrderFile file(arrow::int32(), "[1, 2, 3]");
  const auto select_row_groups = [&](const std::shared_ptr<parquet::WriterProperties>& properties) {
    const auto builder = parquet::FileMetaDataBuilder::Make(file.footer->schema(), properties);
    parquet::RowGroupMetaDataBuilder& row_group = *builder->AppendRowGroup();
    for (int i = 0; i < 3; ++i) {
      row_group.NextColumnChunk()->Finish(1, 0, 0, 4, 1, 1, false, false, {}, {});
    }
    row_group.Finish(3);
    const auto chunk = file.footer->RowGroup(0)->ColumnChunk(2);
    const parquet::IndexLocation location = {
        chunk->bloom_filter_offset().value_or(0),
        static_cast<int>(chunk->bloom_filter_length().value_or(0))};
    builder->SetIndexLocations(parquet::IndexKind::kBloomFilter, {{{0, 2}, location}});
    return JoinFilter(*parse_array(arrow::int32(), "[4]"))
        .select_row_groups(*builder->Finish(), "key", file.bytes);
  };
  const arrow::util::SecureString key(16, 'k');
  const auto encryption = parquet::FileEncryptionProperties::Builder(key).build();
  CHECK(select_row_groups(parquet::default_writer_properties()).empty());
  CHECK_RANGES_EQUAL(
      select_row_groups(parquet::WriterProperties::Builder().encryption(encryption)->build()),
      std::vector{0});
}

TEST_CASE("JoinFilter selects the rows that match keys of another width") {
  const auto batch = arrow::RecordBatch::Make(arrow::schema({{"key", arrow::int32()}}), 4,
                                              {parse_array(arrow::int32(), "[7, null, 8, -1]")});
  const JoinFilter filter(*parse_array(arrow::int64(), "[-1, null, 7]"));
  CHECK(filter.filter_rows(batch, "key")
            .ValueOrDie()
            ->column(0)
            ->Equals(parse_array(arrow::int32(), "[7, -1]")));
  CHECK(filter.filter_rows(batch, "id").status().IsKeyError());
}

TEST_SUITE_END();

}  // namespace test
