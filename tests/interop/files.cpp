// The filters in the files of write_files.py, for every logical type.
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <parquet/file_reader.h>

#include "join_filter.hpp"
#include "support.hpp"

namespace test {
namespace {

std::shared_ptr<arrow::io::BufferReader> read_generated_file(const std::string& name) {
  const auto file = arrow::io::ReadableFile::Open(settings.parquet_directory + "/" + name);
  REQUIRE_MESSAGE(file.ok(), file.status().ToString());
  const auto bytes = (*file)->Read((*file)->GetSize().ValueOrDie()).ValueOrDie();
  return std::make_shared<arrow::io::BufferReader>(bytes);
}

// The file holds the first half of `keys`.
void check_stored_filter(const parquet::ColumnChunkMetaData& chunk, const ParquetColumnType& type,
                         Bytes file, const arrow::Array& keys, bool is_always_maybe) {
  REQUIRE(chunk.bloom_filter_offset());
  const Bytes rest =
      file.subspan(static_cast<std::size_t>(chunk.bloom_filter_offset().value_or(0)));
  const auto view = ParquetColumnFilterView::open(type, rest, chunk.bloom_filter_length());
  const ExportedArray present(*keys.Slice(0, keys.length() / 2));
  const ExportedArray absent(*keys.Slice(keys.length() / 2));
  const std::size_t key_count = present.get_column().size();
  CHECK(count_hits(view, present.get_column()) == key_count);
  CHECK(ParquetColumnProbe(type, absent.get_column()).always_matches() == is_always_maybe);
  if (is_always_maybe) return;
  CHECK(count_hits(view, absent.get_column()) < key_count / 10);
  // Equal bytes show that the writer's own reader accepts Bloomline's filter.
  auto rebuilt = ParquetColumnFilter::with_bytes(type, view.size_bytes());
  rebuilt.add_batch(present.get_column());
  CHECK_BYTES_EQUAL(rebuilt.serialize(), rest.first(parquet_stored_size(rest)));
}

}  // namespace

TEST_SUITE_BEGIN("files");

TEST_CASE("the filters of pyarrow and DuckDB hold the keys that the writer was given") {
  for (const std::string name :
       {"pyarrow", "pyarrow_integer_decimals", "pyarrow_micros", "pyarrow_int96", "duckdb"}) {
    CAPTURE(name);
    const auto file = read_generated_file(name + ".parquet");
    const auto footer = parquet::ReadMetaData(file);
    const auto key_reader =
        arrow::ipc::RecordBatchFileReader::Open(read_generated_file(name + ".arrow")).ValueOrDie();
    const auto keys = key_reader->ReadRecordBatch(0).ValueOrDie();
    REQUIRE(footer->num_columns() == keys->num_columns());
    REQUIRE(footer->num_row_groups() == 1);
    for (int index = 0; index < keys->num_columns(); ++index) {
      const std::string& column_name = keys->column_name(index);
      CAPTURE(column_name);
      check_stored_filter(*footer->RowGroup(0)->ColumnChunk(index),
                          describe_column(*footer->schema()->Column(index)),
                          file->buffer()->span_as<std::uint8_t>(), *keys->column(index),
                          column_name.starts_with("maybe"));
    }
  }
}

TEST_SUITE_END();

}  // namespace test
