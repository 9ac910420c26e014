// The entry point of the input layer, which every subcommand reads through:
//
//   bytes/  files, decompression and archives
//   text/   decoding, validation and lines
//   table/  the records and the key column of a CSV file
//   here    key normalization and hashing, on two threads
#pragma once

#include <functional>

#include "input/input_options.hpp"
#include "input/key_batch.hpp"
#include "system/progress.hpp"

namespace cli {

// Calls `consume` for each batch of options.paths until it returns false. The calls are in input
// order and never overlap, but may come from either thread. An invalid record throws once the
// records before it have been consumed. Returns the number of records.
std::uint64_t read_key_batches(const InputOptions& options, const KeyFormat& key_format,
                               Progress progress,
                               const std::function<bool(const KeyBatch&)>& consume);

}  // namespace cli
