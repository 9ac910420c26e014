#include "model/validation.hpp"

#include <cmath>

#include "base/errors.hpp"

namespace bloomline::detail {

void require_valid_fpr(double fpr) {
  if (fpr > 0 && fpr < 1) return;
  throw_error(Code::invalid_argument, "fpr must be in the open interval (0, 1), got {}", fpr);
}

void require_supported_k(BlockFormat format, int k) {
  if (is_supported_k(format, k)) return;
  const BlockTraits& traits = get_traits(format);
  if (traits.fixed_k != 0) {
    throw_error(Code::invalid_argument, "unsupported options.k {}: expected {} for a {}", k,
                traits.fixed_k, traits.name);
  }
  static_assert(kProbeCounts.size() == 4);
  throw_error(Code::invalid_argument, "unsupported options.k {}: expected {}, {}, {} or {}", k,
              kProbeCounts[0], kProbeCounts[1], kProbeCounts[2], kProbeCounts[3]);
}

void require_size_at_most(std::uint64_t size_bytes, std::uint64_t max_bytes) {
  if (size_bytes <= max_bytes) return;
  throw_error(Code::invalid_argument, "a filter of {} bytes exceeds the limit of {} bytes",
              size_bytes, max_bytes);
}

BlockFormat get_format_or_throw(Kind kind, Layout layout) {
  if (const std::optional<BlockFormat> format = find_format(kind, layout)) return *format;
  if (std::to_underlying(layout) >= kLayoutNames.size()) {
    std::string expected;
    for (const char* const name : kLayoutNames) {
      expected.append(expected.empty() ? "Layout::" : " or Layout::").append(name);
    }
    throw_error(Code::invalid_argument, "unknown options.layout {}: expected {}",
                std::to_underlying(layout), expected);
  }
  throw_error(Code::invalid_argument,
              "options.layout is Layout::{}, which only Filter supports: expected "
              "Layout::cache_line",
              kLayoutNames[std::to_underlying(layout)]);
}

BlockFormat validate_shape(Kind kind, Shape shape) {
  const BlockFormat format = get_format_or_throw(kind, shape.layout);
  const BlockTraits& traits = get_traits(format);
  require_supported_k(format, shape.k);
  require_size_at_most(shape.size_bytes, traits.max_bytes);
  // A block size is a power of two.
  if (shape.size_bytes == 0 || (shape.size_bytes & (traits.block_bytes - 1U)) != 0) {
    throw_error(Code::invalid_argument,
                "the size is {} bytes: expected one or more whole blocks of {} bytes",
                shape.size_bytes, traits.block_bytes);
  }
  return format;
}

std::uint64_t convert_bits_to_bytes(std::uint64_t key_count, double bits_per_key,
                                    std::uint64_t max_bytes) {
  if (!(bits_per_key > 0) || std::isinf(bits_per_key)) {
    throw_error(Code::invalid_argument, "bits_per_key must be finite and above 0, got {}",
                bits_per_key);
  }
  const double size_bytes = std::ceil(static_cast<double>(key_count) * bits_per_key / 8);
  if (size_bytes > static_cast<double>(max_bytes)) {
    throw_error(Code::invalid_argument,
                "key_count {} at bits_per_key {} takes {} bytes, which exceeds the limit of {} "
                "bytes",
                key_count, bits_per_key, size_bytes, max_bytes);
  }
  return static_cast<std::uint64_t>(size_bytes);
}

}  // namespace bloomline::detail
