// Not public: the bits of one key as a mask of a whole block. One form serves every k and layout of
// Filter, so a probe is a multiply and a masked comparison.
#pragma once

#include <cstddef>

#include "bloomline/detail/host_code.hpp"
#include "bloomline/detail/word_probe.hpp"

namespace bloomline::detail {

// The k of the sizing calls from about 8 to 15 bits per key. Only its mask is computed inline.
inline constexpr std::uint8_t kCommonK = 8;

using BlockMask = std::array<std::uint64_t, kBlockBytes / 8>;

// The layout and k of a filter as one number, so that one instruction compares both.
constexpr std::uint16_t make_mask_id(BlockFormat format, std::uint8_t k) noexcept {
  return static_cast<std::uint16_t>(static_cast<unsigned>(format) | unsigned{k} << 8);
}

inline constexpr std::uint16_t kCommonMaskId = make_mask_id(BlockFormat::cache_line, kCommonK);

// Compilers do not merge the two loads of make_mask_id once they compare it with a constant.
inline std::uint16_t get_mask_id(const FilterData& filter) noexcept {
  static_assert(offsetof(FilterData, k) == offsetof(FilterData, format) + 1);
  std::uint16_t id = 0;
  std::memcpy(&id, reinterpret_cast<const std::byte*>(&filter) + offsetof(FilterData, format),
              sizeof id);
  return id;
}

// A key, expanded for the filters of one seed, layout and k.
struct KeyMask {
  // Every bit but the key's. A probe ORs the block into it, with each load as an operand.
  BlockMask other_bits;
  std::uint64_t hash;  // For the filters of other settings.
  std::uint64_t mixed_seed;
  std::uint32_t block_hash;
  std::uint16_t id;  // From make_mask_id.
};

// Expands a key for kCommonMaskId, as docs/format.md specifies.
BLOOMLINE_HOST_INLINE KeyMask make_common_mask(std::uint64_t hash,
                                               std::uint64_t mixed_seed) noexcept {
  constexpr std::uint64_t kOne = 1;
  const std::uint64_t mixed = mix_hash(hash, mixed_seed);
  const std::uint64_t probes = multiply_low32(mixed, kProbeMultipliers[0]);
  BlockMask other_bits;
  BLOOMLINE_UNROLL
  for (std::uint64_t bit = 0; bit < 64; bit += sizeof(HostVector)) {
#ifdef BLOOMLINE_HOST_AVX2
    const HostVector bits = kOne << (probes >> (HostVector{0, 8, 16, 24} + bit) & 63);
#elif defined(__GNUC__)  // NOLINT(readability-use-concise-preprocessor-directives): C++20.
    // SSE2 cannot shift each lane by its own count.
    const HostVector bits = {kOne << (probes >> bit & 63), kOne << (probes >> (bit + 8) & 63)};
#else
    const HostVector bits = kOne << (probes >> bit & 63);
#endif
    store_host_vector(~bits, &other_bits[bit / 8]);
  }
  return {other_bits, hash, mixed_seed, get_block_hash(mixed), kCommonMaskId};
}

// Expands a key for the settings of `filter`. Counters are tested in another way, so their filters
// never match a mask.
BLOOMLINE_HOST_INLINE KeyMask make_filter_mask(std::uint64_t hash,
                                               const FilterData& filter) noexcept {
  const std::uint64_t mixed_seed = filter.mixed_seed;
  if (get_mask_id(filter) == kCommonMaskId || filter.format == BlockFormat::counting) {
    return make_common_mask(hash, mixed_seed);
  }
  // The filter's own kernel adds the key to an empty block.
  BlockMask bits{};
  auto* const block = reinterpret_cast<std::byte*>(bits.data());
  filter.kernels->add_one({.blocks = block, .mixed_seed = mixed_seed, .block_count = 1}, hash);
  BLOOMLINE_UNROLL
  for (std::size_t i = 0; i < kBlockBytes; i += sizeof(HostVector)) {
    store_host_vector(~load_host_vector(block + i), block + i);
  }
  return {bits, hash, mixed_seed, get_block_hash(mix_hash(hash, mixed_seed)), get_mask_id(filter)};
}

// Expands a key for `layout` and `k`. If no Filter has those, it does so for kCommonMaskId.
BLOOMLINE_API KeyMask make_layout_mask(std::uint64_t hash, std::uint64_t mixed_seed, Layout layout,
                                       int k) noexcept;

inline std::size_t get_block_offset(std::uint64_t block_hash, std::uint32_t block_count) noexcept {
  return kBlockBytes * get_block_index(block_hash, block_count);
}

// `blocks` are those of a filter with the settings of `key`, at any alignment.
BLOOMLINE_HOST_INLINE bool check_mask(const std::byte* blocks, std::uint32_t block_count,
                                      const KeyMask& key) noexcept {
  const std::byte* const block = blocks + get_block_offset(key.block_hash, block_count);
  HostVector matches = ~HostVector{};
  BLOOMLINE_UNROLL
  for (std::size_t i = 0; i < kBlockBytes; i += sizeof matches) {
    matches &= load_host_vector(&key.other_bits[i / 8]) | load_host_vector(block + i);
  }
  return are_all_bits_set(matches);
}

// Blocks that are not aligned lie on two cache lines each.
BLOOMLINE_HOST_INLINE void prefetch_block(const std::byte* blocks, std::uint32_t block_count,
                                          std::uint64_t block_hash) noexcept {
  const std::byte* const block = blocks + get_block_offset(block_hash, block_count);
  prefetch_line(block);
  if (reinterpret_cast<std::uintptr_t>(blocks) % kBlockBytes != 0) {
    prefetch_line(block + kBlockBytes - 1);
  }
}

}  // namespace bloomline::detail
