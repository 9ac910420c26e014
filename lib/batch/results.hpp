// The writer of results for every batch check: the null policy, the hit count and the output
// format.
#pragma once

#include "bloomline/detail/batch_calls.hpp"
#include "column/chunks.hpp"

namespace bloomline::detail {

// Returns the name of the public call that writes `results`.
const char* get_call_name(const ResultSpan& results);

// Throws unless `results` has room for `key_count` keys.
void require_result_size(const char* call, const ResultSpan& results, std::size_t key_count);

class ResultWriter {
 public:
  // `results` has passed require_result_size.
  ResultWriter(const KeyColumns& keys, const ResultSpan& results)
      : kernels_(keys.kernels), column_(keys.column), results_(results) {}

  // Takes a bit for each of `count` keys from key `first` on, which is a multiple of 64. Row
  // indices require the chunks in order. Unless `valid` is null, it applies the null policy to
  // `hits`. `hits` is an array of 64-bit words, or else the part of the result bitmap for these
  // keys.
  void write_chunk(std::size_t first, std::size_t count, void* hits, const std::uint64_t* valid);

  [[nodiscard]] std::size_t get_hit_count() const { return hit_count_; }

 private:
  const ColumnKernels& kernels_;
  const ColumnData& column_;
  ResultSpan results_;
  std::size_t hit_count_ = 0;
};

}  // namespace bloomline::detail
