#pragma once

#include <string>
#include <vector>

#include "input/input_options.hpp"
#include "input/key_batch.hpp"
#include "system/file.hpp"

namespace cli {

// Prints selected records on standard output, below the header of their table.
class RecordWriter {
 public:
  // Throws if standard output is one of the input files, which would grow without end.
  explicit RecordWriter(const InputOptions& options);

  [[nodiscard]] const File& get_file() const { return file_; }

  // Whether a status line may be shown after `record_count` input records. It would garble records
  // that reach the terminal, so a pipe, which may lead there, gets one only in a long run.
  [[nodiscard]] bool allows_progress(std::uint64_t record_count) const {
    constexpr std::uint64_t kMinPipedRecordCount = 1'000'000;
    return !is_terminal_ && (!file_.is_pipe() || record_count >= kMinPipedRecordCount);
  }

  // Prints record i if bit i of `bitmap` equals `selected_bit`. Nothing stays buffered, so no
  // result waits for more input.
  void write_records(const KeyBatch& batch, const ResultBitmap& bitmap, bool selected_bit);

 private:
  File file_;
  bool is_terminal_;
  char terminator_;
  std::vector<char> buffer_;
};

}  // namespace cli
