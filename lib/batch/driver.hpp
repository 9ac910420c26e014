// The batch driver of every kind of filter. It handles nulls, selections, encodings and output
// formats, and leaves the probing of flat values to its caller.
#pragma once

#include "column/chunks.hpp"

namespace bloomline::detail {

// Writes (values.count + 7) / 8 bytes to `bitmap`, with a bit for each of at most kChunkSize values
// and the unused bits zero, and returns the number of set bits. Null entries may get any bit.
using ValueProbe = FunctionRef<std::size_t(const ValueRange& values, std::uint8_t* bitmap)>;

// Does all of check_batch, check_batch_bools or select but the probing, validation included.
std::size_t check_rows(const ColumnKernels& kernels, const ColumnData& column,
                       const ResultSpan& results, ValueProbe probe);

// Writes (hashes.count + 7) / 8 bytes to `bitmap`, and returns the number of set bits.
using HashProbe = FunctionRef<std::size_t(const HashSpan& hashes, std::uint8_t* bitmap)>;

// check_rows for the filters that take the library's own hashes. It probes an array of hashes in
// place, in chunks of any length.
std::size_t check_hashed_rows(const ColumnKernels& kernels, const ColumnData& column,
                              const ResultSpan& results, HashProbe probe);

// Writes a bit for each hash of the rows that are not null. `bitmap` starts as all ones, and has
// kChunkSize / 8 bytes.
using HashUpdate = FunctionRef<void(const HashSpan& hashes, std::uint8_t* bitmap)>;

// Does all of check_and_add_batch but the updating, validation included. If `update` throws, the
// bits that it had cleared by then are written, and all later rows get a set bit.
std::size_t check_and_add_rows(const ColumnKernels& kernels, const ColumnData& column,
                               std::span<std::uint8_t> bitmap, HashUpdate update);

}  // namespace bloomline::detail
