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
      : kernels_(keys.kernels),
        column_(keys.column),
        format_(results.format),
        output_(results.data) {}

  // Returns where the bits of the keys from `first` on need no copy: in the results if those are a
  // bitmap, else in `buffer`.
  [[nodiscard]] std::uint8_t* choose_hit_buffer(std::size_t first, std::uint64_t* buffer) const {
    return format_ == ResultSpan::Format::bitmap ? static_cast<std::uint8_t*>(output_) + first / 8
                                                 : reinterpret_cast<std::uint8_t*>(buffer);
  }

  // Takes a bit for each of `count` keys from key `first` on, which is a multiple of 64. Row
  // indices require the chunks in order. Unless `valid` is null, it applies the null policy to
  // `hits`. `hits` is an array of 64-bit words, or else the part of the result bitmap for these
  // keys.
  void write_chunk(std::size_t first, std::size_t count, void* hits, const std::uint64_t* valid);

  [[nodiscard]] std::size_t get_hit_count() const { return hit_count_; }

 private:
  const ColumnKernels& kernels_;
  const ColumnData& column_;
  ResultSpan::Format format_;
  void* output_;
  std::size_t hit_count_ = 0;
};

}  // namespace bloomline::detail
