#include "output/record_writer.hpp"

#include <bit>
#include <cassert>
#include <cstring>

#include "input/input_files.hpp"

namespace cli {

RecordWriter::RecordWriter(const InputOptions& options)
    : file_(File::open_standard_output()), terminator_(options.is_nul_separated ? '\0' : '\n') {
  require_distinct_from_inputs(file_, options);
}

void RecordWriter::write_records(const KeyBatch& batch, const ResultBitmap& bitmap,
                                 bool selected_bit) {
  if (!batch.header.empty()) file_.write_fully(std::string(batch.header) + terminator_);
  const std::span records = batch.records;
  if (records.empty()) return;

  // The records are disjoint ranges of one buffer, in order, so their extent bounds the output.
  const auto extent = static_cast<std::size_t>(records.back().data() - records.front().data()) +
                      records.back().size();
  if (buffer_.size() <= extent) buffer_.resize(extent + 1);
  char* end = buffer_.data();
  for (std::size_t first = 0; first < records.size(); first += 64) {
    const std::uint64_t word = bitmap.get_word(first / 64);
    std::uint64_t bits = selected_bit ? word : ~word;
    if (records.size() - first < 64) bits &= (std::uint64_t{1} << (records.size() - first)) - 1;
    for (; bits != 0; bits &= bits - 1) {
      const auto record = records[first + static_cast<std::size_t>(std::countr_zero(bits))];
      std::memcpy(end, record.data(), record.size());
      end += record.size();
      *end++ = terminator_;
    }
  }
  assert(end <= buffer_.data() + extent + 1);
  file_.write_fully({buffer_.data(), end});
}

}  // namespace cli
