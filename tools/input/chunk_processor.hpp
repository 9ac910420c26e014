// Turns a chunk of text into a batch of keys, in two steps: parse_chunk() may run for several
// chunks at once, and deliver_chunk() runs in input order.
#pragma once

#include <functional>

#include "input/key_hasher.hpp"
#include "input/table/table_reader.hpp"
#include "input/text/chunk_reader.hpp"

namespace cli {

// Returns false to stop reading. The batch is valid during the call.
using BatchConsumer = std::function<bool(const KeyBatch&)>;

// The state that passes from each chunk to the next one.
struct DeliveryState {
  std::shared_ptr<const SourceInfo> source;
  std::uint64_t next_line_number = 1;  // Of the line after the delivered chunks.
  std::optional<TableReader> table_reader;
  std::optional<std::string> printed_schema;
  bool has_warned = false;
};

// Each thread has one processor.
class ChunkProcessor {
 public:
  // The arguments must outlive the processor.
  ChunkProcessor(const InputOptions& options, const KeyFormat& key_format);

  // Returns false at the end of the input.
  bool read_chunk(ChunkReader& reader);

  // Validates the text. For a list, it also splits the lines and hashes them.
  void parse_chunk();

  // Passes the records before the first invalid one to `consume`, and then throws if there is one.
  // A table is parsed here, because a quoted field may span chunks. Returns what `consume` does.
  bool deliver_chunk(DeliveryState& state, const BatchConsumer& consume);

  // Whether the chunk ends in an error, so that nothing after it should be read.
  [[nodiscard]] bool has_line_error() const { return error_.has_value(); }

 private:
  void validate_text();
  void parse_list();
  void parse_table(DeliveryState& state);
  [[nodiscard]] std::string format_diagnostic(const DeliveryState& state,
                                              const LineError& diagnostic) const;

  const InputOptions& options_;
  const KeyFormat& key_format_;
  KeyHasher hasher_;

  Chunk chunk_;
  std::uint64_t line_count_ = 0;
  std::optional<LineError> error_;
  std::vector<std::string_view> line_storage_;
  std::vector<std::string_view> uncommented_lines_;
  HashedKeys keys_;
};

}  // namespace cli
