// Checks the arguments of the sizing calls. Each function throws an Error with the value and limit.
#pragma once

#include "base/block_traits.hpp"

namespace bloomline::detail {

void require_valid_fpr(double fpr);
void require_supported_k(BlockFormat format, int k);
void require_size_at_most(std::uint64_t size_bytes, std::uint64_t max_bytes);
BlockFormat get_format_or_throw(Kind kind, Layout layout);

// Returns the format of `shape`.
BlockFormat validate_shape(Kind kind, Shape shape);

// Returns the bytes that key_count * bits_per_key take.
std::uint64_t convert_bits_to_bytes(std::uint64_t key_count, double bits_per_key,
                                    std::uint64_t max_bytes);

}  // namespace bloomline::detail
