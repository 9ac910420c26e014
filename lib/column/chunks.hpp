// Turns a column of any encoding into chunks of flat values, and those into hashes.
#pragma once

#include <array>

#include "bloomline/detail/function_ref.hpp"
#include "kernels/kernel_table.hpp"

namespace bloomline::detail {

// Values that are their own hashes need no buffer, so their chunks can be longer.
inline constexpr std::size_t kInPlaceChunkSize = 8 * kChunkSize;

// A bit for each entry of a chunk.
using ChunkBitmap = std::array<std::uint64_t, kChunkSize / 64>;
using InPlaceChunkBitmap = std::array<std::uint64_t, kInPlaceChunkSize / 64>;
struct alignas(64) HashBuffer : std::array<std::uint64_t, kChunkSize> {};

// Throws unless every row can be read, so that no call fails half way. `call` starts the message.
// The other functions of this file require a column that has passed.
void validate_column(const char* call, const ColumnKernels& kernels, const ColumnData& column);

inline bool can_use_values_as_hashes(const ValueArray& array) {
  return array.type == ValueType::int64 || array.type == ValueType::uint64 ||
         (array.type == ValueType::time64 && array.unit == TimeUnit::nanoseconds);
}

// Whether the column is an array of hashes without nulls, which needs no validation.
inline bool is_dense_hash_column(const ColumnData& column) {
  return can_use_values_as_hashes(column.values) && column.encoding == RowEncoding::plain &&
         column.selection == nullptr && column.values.validity.bits == nullptr;
}

// Finds the values of rows, whatever the encoding.
class ChunkReader {
 public:
  ChunkReader(const ColumnKernels& kernels, const ColumnData& column);

  // Returns the values of 1 to kChunkSize keys from key `first` on, counted after the selection.
  // The range is valid until the next call.
  ValueRange read_chunk(std::size_t first, std::size_t count);

  // Likewise, but it applies only the validity of the rows of an encoded column.
  ValueRange read_indices(std::size_t first, std::size_t count);

 private:
  void read_dictionary_indices(const ValueRange& rows);
  void read_run_indices(const ValueRange& rows);

  const ColumnKernels& kernels_;
  const ColumnData& column_;
  ValueRange runs_;
  alignas(64) std::array<std::uint32_t, kChunkSize> indices_;
  ChunkBitmap valid_;
};

// Calls visit(first, values) for each chunk of at most kChunkSize keys, in order.
void for_each_chunk(const ColumnKernels& kernels, const ColumnData& column,
                    FunctionRef<void(std::size_t first, const ValueRange& values)> visit);

// Splits consecutive values into chunks of at most kChunkSize, and finds their nulls.
void for_each_value_chunk(const ColumnKernels& kernels, const ValueRange& values,
                          FunctionRef<void(const ValueRange& chunk)> visit);

// Like for_each_chunk, for a consumer that ignores order and repeats. It visits a run once, and an
// entry of a small dictionary once if any row uses it.
void for_each_used_value(const ColumnKernels& kernels, const ColumnData& column,
                         FunctionRef<void(const ValueRange& values)> visit);

// Returns the hashes of `range`: in place if possible, else in `buffer`. Null entries get
// arbitrary hashes.
HashSpan hash_range(const ColumnKernels& kernels, const ValueRange& range, HashBuffer& buffer);

// Likewise, without the null entries.
HashSpan hash_valid_values(const ColumnKernels& kernels, const ValueRange& range,
                           HashBuffer& buffer);

enum class Repeats : std::uint8_t {
  keep,    // Every row, in order.
  ignore,  // As for_each_used_value.
};

// Calls visit(hashes) for the rows that are not null, with at most kChunkSize at a time.
void for_each_hash_chunk(const ColumnKernels& kernels, const ColumnData& column, Repeats repeats,
                         FunctionRef<void(const HashSpan& hashes)> visit);

}  // namespace bloomline::detail
