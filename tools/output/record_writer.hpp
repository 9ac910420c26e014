#pragma once

#include <string>
#include <vector>

#include "input/input_options.hpp"
#include "input/key_batch.hpp"
#include "system/file.hpp"
#include "system/progress.hpp"

namespace cli {

// Prints selected records on standard output, below the header of their table.
class RecordWriter {
 public:
  // Throws if standard output is one of the input files, which would grow without end.
  explicit RecordWriter(const InputOptions& options);

  [[nodiscard]] const File& get_file() const { return file_; }

  // The number of input records from which progress is shown. It would garble records that reach
  // the terminal, so a pipe, which may lead there, gets it only in a long run.
  [[nodiscard]] std::uint64_t get_min_progress_count() const {
    if (file_.is_terminal()) return Progress::kNever;
    return file_.is_pipe() ? 1'000'000 : 0;
  }

  // Prints record i if bit i of `bitmap` equals `selected_bit`. Nothing stays buffered, so no
  // result waits for more input.
  void write_records(const KeyBatch& batch, const ResultBitmap& bitmap, bool selected_bit);

 private:
  File file_;
  char terminator_;
  std::vector<char> buffer_;
};

}  // namespace cli
