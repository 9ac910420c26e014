// The plan of examples/join and its row group pruning, on files that Arrow C++ writes.
#include <arrow/compute/initialize.h>
#include <arrow/io/memory.h>
#include <arrow/json/from_string.h>
#include <parquet/arrow/writer.h>
#include <parquet/encryption/encryption.h>
#include <parquet/file_reader.h>
#include <parquet/statistics.h>

#include "join_plan.hpp"
#include "support.hpp"

namespace test {
namespace {

using ArrowType = std::shared_ptr<arrow::DataType>;
using Indices = std::vector<int>;

std::shared_ptr<arrow::Array> parse_array(const ArrowType& type, std::string_view json) {
  return get_value(arrow::json::ArrayFromJSONString(type, json));
}

// Names the columns key0, key1 and so on.
std::shared_ptr<arrow::RecordBatch> make_key_batch(const arrow::ArrayVector& keys) {
  arrow::FieldVector fields;
  for (const auto& array : keys) {
    fields.push_back(arrow::field(std::format("key{}", fields.size()), array->type()));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), keys.front()->length(), keys);
}

struct ProbeFileOptions {
  std::int64_t rows_per_group = 2;
  bool has_statistics = true;
  bool has_filters = true;
  bool has_int96_timestamps = false;
};

// A file with a struct of two leaves, then the keys, and then each row's index as the column "row".
struct ProbeFile {
  explicit ProbeFile(const arrow::ArrayVector& keys, const ProbeFileOptions& options = {}) {
    PARQUET_THROW_NOT_OK(arrow::compute::Initialize());
    auto batch = make_key_batch(keys);
    scan_options = {.key_names = batch->schema()->field_names(), .payload_names = {"row"}};
    const std::int64_t row_count = batch->num_rows();
    const auto point_type = arrow::struct_({{"x", arrow::int64()}, {"key0", arrow::int64()}});
    const Indices rows(std::from_range, std::views::iota(0, static_cast<int>(row_count)));
    batch = get_value(
        batch->AddColumn(0, "point", get_value(arrow::MakeArrayOfNull(point_type, row_count))));
    batch = get_value(batch->AddColumn(
        batch->num_columns(), "row",
        std::make_shared<arrow::Int32Array>(row_count, arrow::Buffer::Wrap(rows))));

    parquet::WriterProperties::Builder properties;
    if (!options.has_statistics) properties.disable_statistics();
    if (options.has_filters) {
      for (const char* const path : {"point.x", "point.key0", "key0", "key1"}) {
        properties.enable_bloom_filter(path, {.ndv = 100, .fpp = 0.001, .fold = false});
      }
    }
    parquet::ArrowWriterProperties::Builder arrow_properties;
    if (options.has_int96_timestamps) arrow_properties.enable_deprecated_int96_timestamps();
    const auto sink = get_value(arrow::io::BufferOutputStream::Create());
    PARQUET_THROW_NOT_OK(parquet::arrow::WriteTable(
        *get_value(arrow::Table::FromRecordBatches({batch})), arrow::default_memory_pool(), sink,
        options.rows_per_group, properties.enable_store_decimal_as_integer()->build(),
        arrow_properties.store_schema()->build()));
    bytes = get_value(sink->Finish())->ToString();
    footer = parquet::ReadMetaData(open());
  }

  [[nodiscard]] std::shared_ptr<arrow::io::BufferReader> open() const {
    return std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes));
  }

  [[nodiscard]] std::size_t get_filter_offset(int row_group) const {
    return static_cast<std::size_t>(
        footer->RowGroup(row_group)->ColumnChunk(2)->bloom_filter_offset().value_or(0));
  }

  // Checks the rows of both plans, and the row groups that Bloomline's plan reads.
  void check_join(const arrow::ArrayVector& build_keys, const Indices& expected_rows,
                  const Indices& expected_row_groups) const {
    const auto build_side = make_key_batch(build_keys);
    for (const auto filter_kind : {JoinFilterKind::acero, JoinFilterKind::bloomline}) {
      const JoinResult result = run_join(open(), scan_options, build_side, filter_kind);
      Indices rows;
      for (const auto& chunk : result.rows->GetColumnByName("row")->chunks()) {
        rows.append_range(
            std::span(chunk->data()->GetValues<int>(1), static_cast<std::size_t>(chunk->length())));
      }
      std::ranges::sort(rows);
      CHECK_RANGES_EQUAL(rows, expected_rows);
      if (filter_kind == JoinFilterKind::bloomline) {
        CHECK_RANGES_EQUAL(result.read_row_groups, expected_row_groups);
      }
    }
  }

  // Returns the row groups that remain for `build_keys`, whose type may differ from the column's.
  [[nodiscard]] Indices select_row_groups(const ArrowType& column_type,
                                          const std::shared_ptr<arrow::Array>& build_keys) const {
    const ExportedArrays keys({build_keys});
    Indices row_groups(std::from_range, std::views::iota(0, footer->num_row_groups()));
    prune_row_groups(row_groups, KeyColumn(*footer, arrow::Field("key0", column_type), bytes),
                     keys.get_columns()[0], build_join_filter(keys.get_columns()));
    return row_groups;
  }

  // Replaces the footer by one with a single row group, for metadata that Arrow never writes.
  void replace_footer(const std::shared_ptr<parquet::WriterProperties>& properties,
                      const parquet::EncodedStatistics& statistics) {
    const auto builder = parquet::FileMetaDataBuilder::Make(footer->schema(), properties);
    parquet::RowGroupMetaDataBuilder& row_group = *builder->AppendRowGroup();
    for (int i = 0; i < footer->num_columns(); ++i) {
      parquet::ColumnChunkMetaDataBuilder& chunk = *row_group.NextColumnChunk();
      if (statistics.is_set()) chunk.SetStatistics(statistics);
      chunk.Finish(1, 0, 0, 4, 1, 1, false, false, {}, {});
    }
    row_group.Finish(3);
    const auto chunk = footer->RowGroup(0)->ColumnChunk(2);
    if (const auto offset = chunk->bloom_filter_offset()) {
      const parquet::IndexLocation location = {
          *offset, static_cast<int>(chunk->bloom_filter_length().value_or(0))};
      builder->SetIndexLocations(parquet::IndexKind::kBloomFilter, {{{0, 2}, location}});
    }
    // A footer reads its writer's version only when it is parsed.
    const std::string stored = builder->Finish()->SerializeToString();
    auto stored_size = static_cast<std::uint32_t>(stored.size());
    footer = parquet::FileMetaData::Make(stored.data(), &stored_size);
  }

  ScanOptions scan_options;
  std::shared_ptr<parquet::FileMetaData> footer;
  std::string bytes;
};

}  // namespace

TEST_SUITE_BEGIN("arrow");

TEST_CASE("The join prunes integers and times by range, by Parquet filter, and by both") {
  for (const auto& type :
       {arrow::int8(), arrow::uint16(), arrow::int32(), arrow::int64(), arrow::date32(),
        arrow::time32(arrow::TimeUnit::MILLI), arrow::time64(arrow::TimeUnit::NANO),
        arrow::timestamp(arrow::TimeUnit::MILLI), arrow::timestamp(arrow::TimeUnit::NANO, "UTC")}) {
    INFO(type->ToString());
    const auto column = parse_array(type, "[1, 2, 10, 20, 30, null, null, null, 40, 50]");
    const auto keys = parse_array(type, "[2, null, 15, 30]");
    ProbeFile({column}, {.has_filters = false}).check_join({keys}, {1, 4}, {0, 1, 2, 3});
    ProbeFile({column}, {.has_statistics = false}).check_join({keys}, {1, 4}, {0, 2});
    ProbeFile({column}).check_join({keys}, {1, 4}, {0, 2});
    ProbeFile({column}, {.has_statistics = false, .has_filters = false})
        .check_join({keys}, {1, 4}, {0, 1, 2, 3, 4});
  }
}

TEST_CASE("The join compares the ranges of unsigned keys as unsigned") {
  for (const auto& [type, large_key] : {std::pair{arrow::uint32(), "4000000000"},
                                        std::pair{arrow::uint64(), "18000000000000000000"}}) {
    const ProbeFile file({parse_array(type, std::format("[1, {0}, 2, 3, {0}, {0}]", large_key))},
                         {.has_filters = false});
    file.check_join({parse_array(type, std::format("[{}]", large_key))}, {1, 4, 5}, {0, 2});
    file.check_join({parse_array(type, "[3]")}, {3}, {0, 1});
  }
}

TEST_CASE("The join prunes floats, decimals and strings only by Parquet filter") {
  const auto check_type = [](const ArrowType& type, const char* column, const char* keys) {
    INFO(type->ToString());
    const auto build_keys = parse_array(type, keys);
    ProbeFile({parse_array(type, column)}).check_join({build_keys}, {1}, {0});
    ProbeFile({parse_array(type, column)}, {.has_filters = false})
        .check_join({build_keys}, {1}, {0, 1});
  };
  check_type(arrow::float64(), "[1.5, 2, 3, null]", "[2, null]");
  check_type(arrow::decimal64(15, 2), R"(["1.50", "2.00", "3.00", null])", R"(["2.00", null])");
  check_type(arrow::utf8(), R"(["a", "é", "", null])", R"(["é", null])");
}

TEST_CASE("The join keeps a NaN, which statistics omit") {
  ProbeFile({parse_array(arrow::float64(), "[1, NaN, 2, 3]")})
      .check_join({parse_array(arrow::float64(), "[NaN]")}, {1}, {0, 1});
}

TEST_CASE("The join reads every row group of durations and of INT96 timestamps") {
  for (const auto& type :
       {arrow::duration(arrow::TimeUnit::MILLI), arrow::timestamp(arrow::TimeUnit::NANO)}) {
    ProbeFile({parse_array(type, "[1, 2, 3, 4]")}, {.has_int96_timestamps = true})
        .check_join({parse_array(type, "[2]")}, {1}, {0, 1});
  }
}

TEST_CASE("The join selects rows by a dictionary of strings") {
  ProbeFile file({parse_array(arrow::utf8(), R"(["a", "b", null, "a", "c", "b"])")});
  file.scan_options.has_dictionary_keys = true;
  file.check_join({parse_array(arrow::utf8(), R"(["a", null])")}, {0, 3}, {0, 1});
  file.check_join({parse_array(arrow::utf8(), R"(["a", "b"])")}, {0, 1, 3, 5}, {0, 1, 2});
}

TEST_CASE("The join prunes by each column of a composite key") {
  const arrow::ArrayVector columns = {
      parse_array(arrow::int32(), "[1, 1, 1, 1, 9, 9, 2, null]"),
      parse_array(arrow::utf8(), R"(["a", "b", "z", "z", "a", "a", "b", "a"])")};
  const arrow::ArrayVector keys = {parse_array(arrow::int32(), "[1, 2, null]"),
                                   parse_array(arrow::utf8(), R"(["a", "b", "a"])")};
  ProbeFile(columns).check_join(keys, {0, 6}, {0, 3});
  ProbeFile(columns, {.has_filters = false}).check_join(keys, {0, 6}, {0, 1, 3});
}

TEST_CASE("The join reads no row group for a build side without keys") {
  const ProbeFile file({parse_array(arrow::int32(), "[1, null, 3]")},
                       {.has_statistics = false, .has_filters = false});
  file.check_join({parse_array(arrow::int32(), "[]")}, {}, {});
  file.check_join({parse_array(arrow::int32(), "[null]")}, {}, {});
}

TEST_CASE("The join gives the same rows while its probes pause and resume") {
  const Indices values(std::from_range, std::views::iota(0, 200'000));
  // Every row of the first quarter matches, and then one in 100.
  const Indices keys(std::from_range, values | std::views::filter([](int value) {
                                        return value < 50'000 || value % 100 == 0;
                                      }));
  const auto wrap_array = [](const Indices& integers) {
    return std::make_shared<arrow::Int32Array>(std::ssize(integers), arrow::Buffer::Wrap(integers));
  };
  ProbeFile({wrap_array(values)}, {.rows_per_group = 5000})
      .check_join({wrap_array(keys)}, keys, Indices(std::from_range, std::views::iota(0, 40)));
}

TEST_CASE("The join returns the selected rows of a payload of any type, with its nulls") {
  // The row groups have several pages, of which some have no nulls and some have only nulls.
  Random random(1);
  arrow::Int32Builder key_builder;
  arrow::Int64Builder value_builder;
  for (int row = 0; row < 100'000; ++row) {
    const bool is_null = row >= 30'000 && (row >= 80'000 || random() % 3 == 0);
    PARQUET_THROW_NOT_OK(key_builder.Append(static_cast<int>(random() % 10)));
    PARQUET_THROW_NOT_OK(is_null ? value_builder.AppendNull()
                                 : value_builder.Append(static_cast<int>(random() % 100)));
  }
  const auto keys = get_value(key_builder.Finish());
  const auto values = get_value(value_builder.Finish());
  const auto build_side = make_key_batch({parse_array(arrow::int32(), "[3]")});
  const auto join_payload = [&](const ProbeFile& file, JoinFilterKind filter_kind) {
    const auto table =
        run_join(file.open(), {{"key0"}, {"key1", "row"}}, build_side, filter_kind).rows;
    const auto order = get_value(arrow::compute::SortIndices(*table->GetColumnByName("row")));
    return get_value(arrow::compute::Take(table, order)).table();
  };
  for (const auto& type : {arrow::int8(), arrow::uint32(), arrow::int64(), arrow::float64(),
                           arrow::utf8(), arrow::decimal64(5, 2), arrow::decimal64(15, 2),
                           arrow::timestamp(arrow::TimeUnit::SECOND)}) {
    INFO(type->ToString());
    // Arrow casts an integer only to a decimal that holds the integer's whole range.
    const auto payload =
        arrow::is_decimal(type->id()) ? values->View(type) : arrow::compute::Cast(*values, type);
    const ProbeFile file({keys, get_value(payload)},
                         {.rows_per_group = 60'000, .has_filters = false});
    const auto expected = join_payload(file, JoinFilterKind::acero);
    CHECK(expected->num_rows() > 9000);
    CHECK(join_payload(file, JoinFilterKind::bloomline)->Equals(*expected));
  }
}

TEST_CASE("The join throws for a key column that is missing, nested or of another type") {
  const ProbeFile file({parse_array(arrow::int32(), "[1, 2, 3]")});
  const auto join_keys = [&](const char* key_name, const ArrowType& type, const char* keys) {
    return run_join(file.open(), {.key_names = {key_name}, .payload_names = {}},
                    make_key_batch({parse_array(type, keys)}), JoinFilterKind::bloomline);
  };
  for (const char* const name : {"id", "point", "point.key0"}) {
    CHECK_THROWS_AS(join_keys(name, arrow::int32(), "[1]"), std::invalid_argument);
  }
  CHECK_ERROR(join_keys("key0", arrow::utf8(), R"(["1"])"), invalid_argument, "INT32");
  CHECK_THROWS_AS(join_keys("key0", arrow::int64(), "[1]"), parquet::ParquetStatusException);
}

TEST_CASE("The join throws for a corrupt page") {
  ProbeFile file({parse_array(arrow::int32(), "[1, 2, 3]")});
  const auto offset = file.footer->RowGroup(1)->ColumnChunk(2)->data_page_offset();
  file.bytes[static_cast<std::size_t>(offset)] = 0;
  CHECK_THROWS_AS(file.check_join({parse_array(arrow::int32(), "[3]")}, {2}, {1}),
                  parquet::ParquetStatusException);
}

TEST_CASE("Pruning compares keys of another width or unit by value") {
  const auto seconds = arrow::timestamp(arrow::TimeUnit::SECOND);
  for (const bool has_filters : {false, true}) {
    const ProbeFileOptions options = {.rows_per_group = 1, .has_filters = has_filters};
    CHECK_RANGES_EQUAL(
        ProbeFile({parse_array(arrow::uint32(), "[4000000000, 4294967295, 3]")}, options)
            .select_row_groups(arrow::uint32(), parse_array(arrow::int64(), "[4000000000, -1, 3]")),
        Indices{0, 2});
    // Parquet stores seconds as milliseconds.
    CHECK_RANGES_EQUAL(ProbeFile({parse_array(seconds, "[1, 2, 3]")}, options)
                           .select_row_groups(seconds, parse_array(seconds, "[1, 3]")),
                       Indices{0, 2});
  }
}

TEST_CASE("Pruning keeps a row group whose filter is unreadable") {
  ProbeFile file({parse_array(arrow::int32(), "[1, 9, 2, 9, 3, 9]")});
  const auto keys = parse_array(arrow::int32(), "[4]");
  CHECK(file.select_row_groups(keys->type(), keys).empty());
  file.bytes[file.get_filter_offset(0)] = 0;
  CHECK_RANGES_EQUAL(file.select_row_groups(keys->type(), keys), Indices{0});
  // Half of numBytes is a valid header, which only the footer's length contradicts.
  file.bytes[file.get_filter_offset(1) + 2] /= 2;
  CHECK_RANGES_EQUAL(file.select_row_groups(keys->type(), keys), Indices{0, 1});
  file.bytes.resize(file.get_filter_offset(2));
  CHECK_RANGES_EQUAL(file.select_row_groups(keys->type(), keys), Indices{0, 1, 2});
}

TEST_CASE("Pruning keeps a row group whose statistics are incomplete or in the wrong order") {
  const auto is_pruned = [](const std::string& writer, const parquet::EncodedStatistics& bounds) {
    ProbeFile file({parse_array(arrow::uint32(), "[1]")}, {.has_filters = false});
    file.replace_footer(parquet::WriterProperties::Builder().created_by(writer)->build(), bounds);
    return file.select_row_groups(arrow::uint32(), parse_array(arrow::uint32(), "[9]")).empty();
  };
  using Bounds = parquet::EncodedStatistics;
  const std::string one = {1, 0, 0, 0};
  const std::string two = {2, 0, 0, 0};
  const std::string writer = "parquet-mr version 1.15.0";
  CHECK(is_pruned(writer, Bounds().set_min(one).set_max(two)));
  CHECK_FALSE(is_pruned(writer, Bounds().set_min(two).set_max(one)));
  CHECK_FALSE(is_pruned(writer, Bounds().set_min(one)));
  CHECK_FALSE(is_pruned(writer, Bounds().set_max(two)));
  CHECK_FALSE(is_pruned(writer, Bounds().set_min(one).set_max(two.substr(0, 2))));
  // Before version 1.10, this writer compared unsigned integers as signed.
  CHECK_FALSE(is_pruned("parquet-mr version 1.9.0", Bounds().set_min(one).set_max(two)));
}

// Arrow writes no encrypted filters, so this footer marks a readable one as encrypted.
TEST_CASE("Pruning keeps a row group whose column is encrypted") {
  const auto is_pruned = [](const std::shared_ptr<parquet::WriterProperties>& properties) {
    ProbeFile file({parse_array(arrow::int32(), "[1]")});
    file.replace_footer(properties, {});
    return file.select_row_groups(arrow::int32(), parse_array(arrow::int32(), "[4]")).empty();
  };
  const arrow::util::SecureString key(16, 'k');
  const auto encryption = parquet::FileEncryptionProperties::Builder(key).build();
  CHECK(is_pruned(parquet::default_writer_properties()));
  CHECK_FALSE(is_pruned(parquet::WriterProperties::Builder().encryption(encryption)->build()));
}

TEST_SUITE_END();

}  // namespace test
