// The batch driver of every kind of filter. It validates the keys, takes their chunks from a
// ChunkSource, has its caller probe each, and gives the bits to a ResultWriter.
#pragma once

#include "batch/results.hpp"
#include "column/chunks.hpp"

namespace bloomline::detail {

// Writes a bit for each key of `chunk` to exactly (count + 7) / 8 bytes of `bitmap`, with the
// unused bits zero. A null key may get any bit. The chunk may hold the values of an encoding
// instead of rows.
using ChunkProbe = FunctionRef<void(ChunkSource& chunk, std::uint8_t* bitmap)>;

// Throws unless `keys` can be read, and `results` can take their results.
void validate_check(const char* call, const KeyColumns& keys, const ResultSpan& results);

// Does all of check_batch, check_batch_bools or select but the probing, and returns the number of
// hits. `in_place_size` is the `max_size` of its ChunkSource.
std::size_t check_rows(const KeyColumns& keys, const ResultSpan& results, ChunkProbe probe,
                       std::size_t in_place_size = kChunkSize);

// check_rows for a probe(const HashSpan& hashes, std::uint8_t* bitmap) of the library's own hashes,
// which takes up to kChunkSize of them, or kInPlaceChunkSize if they are in place.
std::size_t check_hashed_rows(const KeyColumns& keys, const ResultSpan& results,
                              const auto& probe) {
  const auto hash_and_probe = [&](ChunkSource& chunk, std::uint8_t* bitmap) {
    probe(chunk.hash_keys(), bitmap);
  };
  return check_rows(keys, results, hash_and_probe, kInPlaceChunkSize);
}

// Writes the result of each row of a dictionary column from `table`, which has a bit for each value
// in whole words, and at least one word. check_rows over the values gives such a table. It reads
// no value, so the column need only have passed validate_rows.
void look_up_rows(const KeyColumns& keys, const std::uint64_t* table, ResultWriter& writer,
                  std::size_t max_chunk_size = kChunkSize);

// Adds at most kChunkSize hashes, and clears the bit of each that was absent. `bitmap` starts as
// all ones, and the bits past the hashes are ignored.
using HashUpdate = FunctionRef<void(const HashSpan& hashes, std::uint8_t* bitmap)>;

// Does all of check_and_add_batch but the updating. If `update` throws, the bits that it had
// cleared are written, and all later keys get a set bit. `call` starts an error message.
std::size_t check_and_add_rows(const KeyColumns& keys, std::span<std::uint8_t> bitmap,
                               HashUpdate update, const char* call = "check_and_add_batch");

}  // namespace bloomline::detail
