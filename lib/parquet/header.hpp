// The header that a writer puts before the bitset.
#pragma once

#include <array>

#include "base/block_traits.hpp"

namespace bloomline::detail::parquet {

inline constexpr std::size_t kSplitBlockBytes = get_traits(BlockFormat::split_block).block_bytes;

struct EncodedHeader {
  std::array<std::uint8_t, 19> bytes{};
  std::size_t size = 0;
};

// `bitset_size` is at most INT32_MAX.
EncodedHeader encode_header(std::size_t bitset_size) noexcept;

}  // namespace bloomline::detail::parquet
