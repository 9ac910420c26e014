#include "batch/results.hpp"

#include <cassert>

#include "base/bits.hpp"
#include "base/errors.hpp"

namespace bloomline::detail {

const char* get_call_name(const ResultSpan& results) {
  switch (results.format) {
    case ResultSpan::Format::bitmap:
      return results.is_concurrent ? "check_batch_concurrent" : "check_batch";
    case ResultSpan::Format::bools: return "check_batch_bools";
    case ResultSpan::Format::row_indices: break;
  }
  return results.is_concurrent ? "select_concurrent" : "select";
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

void ResultWriter::write_chunk(std::size_t first, std::size_t count, void* hits,
                               const std::uint64_t* valid) {
  assert(first % 64 == 0 && count >= 1 && first + count <= column_.selected_count);
  if (valid != nullptr) kernels_.apply_null_policy(valid, count, column_.nulls_pass, hits);
  auto* const bytes = static_cast<std::uint8_t*>(output_);
  switch (format_) {
    case ResultSpan::Format::bitmap:
      if (hits != bytes + first / 8) std::memcpy(bytes + first / 8, hits, ceil_div(count, 8));
      hit_count_ += kernels_.count_bits(hits, count);
      break;
    case ResultSpan::Format::bools:
      kernels_.expand_bits(static_cast<const std::uint64_t*>(hits), count, bytes + first);
      hit_count_ += kernels_.count_bits(hits, count);
      break;
    case ResultSpan::Format::row_indices:
      hit_count_ += kernels_.compress_indices(
          {.first = first,
           .count = count,
           .indices = column_.selection != nullptr ? column_.selection + first : nullptr},
          static_cast<const std::uint64_t*>(hits),
          static_cast<std::uint32_t*>(output_) + hit_count_);
      break;
  }
}

}  // namespace bloomline::detail
