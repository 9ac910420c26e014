// Writes the results of a batch check in the caller's format.
#pragma once

#include "column/chunks.hpp"

namespace bloomline::detail {

// Returns the name of the public call that writes `results`.
const char* get_call_name(const ResultSpan& results);

// Throws unless `results` has room for `key_count` keys.
void require_result_size(const char* call, const ResultSpan& results, std::size_t key_count);

class ResultWriter {
 public:
  ResultWriter(const ColumnKernels& kernels, const ColumnData& column, const ResultSpan& results)
      : kernels_(kernels), column_(column), results_(results) {}

  // Takes the results of the next `count` keys, of which `hit_count` are set. Every `count` but
  // the last is a multiple of 64. Unless `valid` is null, it applies the null policy to `hits`.
  void write_chunk(std::uint64_t* hits, std::size_t count, std::size_t hit_count,
                   const std::uint64_t* valid);

  [[nodiscard]] std::size_t get_hit_count() const { return hit_count_; }

 private:
  const ColumnKernels& kernels_;
  const ColumnData& column_;
  const ResultSpan& results_;
  std::size_t key_count_ = 0;
  std::size_t hit_count_ = 0;
};

}  // namespace bloomline::detail
