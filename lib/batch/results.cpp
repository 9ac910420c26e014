#include "batch/results.hpp"

#include "base/bits.hpp"
#include "base/errors.hpp"
#include "column/encodings.hpp"

namespace bloomline::detail {

const char* get_call_name(const ResultSpan& results) {
  static constexpr std::array kNames = {"check_batch", "check_batch_bools", "select"};
  return kNames[static_cast<std::size_t>(results.format)];
}

void require_result_size(const char* call, const ResultSpan& results, std::size_t key_count) {
  using enum ResultSpan::Format;
  if (results.format == bitmap) {
    if (results.size >= ceil_div(key_count, 8)) return;
    throw_error(Code::invalid_argument, "{}: bitmap.size() is {}, but {} keys require {} bytes",
                call, results.size, key_count, ceil_div(key_count, 8));
  }
  constexpr std::uint64_t kMaxSelectKeyCount = std::uint64_t{1} << 32;
  if (results.format == row_indices && key_count > kMaxSelectKeyCount) {
    throw_error(Code::invalid_argument, "{}: the key count is {}, but must be at most {}", call,
                key_count, kMaxSelectKeyCount);
  }
  if (results.size < key_count) {
    throw_error(Code::invalid_argument,
                "{}: {}.size() is {}, but must be at least the key count {}", call,
                results.format == bools ? "results" : "rows", results.size, key_count);
  }
}

void ResultWriter::write_chunk(std::uint64_t* hits, std::size_t count, std::size_t hit_count,
                               const std::uint64_t* valid) {
  if (valid != nullptr) {
    hit_count = kernels_.apply_null_policy(valid, count, column_.nulls_pass, hits);
  }
  auto* const bytes = static_cast<std::uint8_t*>(results_.data);
  switch (results_.format) {
    case ResultSpan::Format::bitmap:
      std::memcpy(bytes + key_count_ / 8, hits, ceil_div(count, 8));
      break;
    case ResultSpan::Format::bools: kernels_.expand_bits(hits, count, bytes + key_count_); break;
    case ResultSpan::Format::row_indices:
      kernels_.compress_indices(get_rows(column_, key_count_, count), hits,
                                static_cast<std::uint32_t*>(results_.data) + hit_count_);
      break;
  }
  key_count_ += count;
  hit_count_ += hit_count;
}

}  // namespace bloomline::detail
