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

  // A status line would garble records that reach the terminal, also through a pipe.
  [[nodiscard]] bool allows_progress() const { return file_.is_regular(); }

  // Prints record i if bit i of `bitmap` equals `selected_bit`. Nothing stays buffered, so no
  // result waits for more input.
  void write_records(const KeyBatch& batch, const ResultBitmap& bitmap, bool selected_bit);

 private:
  File file_;
  char terminator_;
  std::string last_header_;
  std::vector<char> buffer_;
};

}  // namespace cli
