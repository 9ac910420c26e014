// Not public: the inline paths for one key, in one filter or in many.
#pragma once

#include <algorithm>
#include <span>

#include "bloomline/detail/key_mask.hpp"

namespace bloomline::detail {

// With AVX2, an inline check for the common settings is faster than a call of their kernel. Without
// it the kernel is faster, because it has AVX2 anyway. An inline add gains nothing.
BLOOMLINE_HOST_INLINE bool check_hash(const FilterData& filter, std::uint64_t hash) noexcept {
#ifdef BLOOMLINE_HOST_AVX2
  if (get_mask_id(filter) == kCommonMaskId) {
    return check_mask(filter.blocks, filter.block_count, make_common_mask(hash, filter.mixed_seed));
  }
#endif
  return filter.format == BlockFormat::register_blocked ? check_word(filter, hash)
                                                        : filter.kernels->check_one(filter, hash);
}

inline void add_hash(const FilterData& filter, std::uint64_t hash) noexcept {
  if (filter.format == BlockFormat::register_blocked) {
    add_word(filter, hash);
  } else {
    filter.kernels->add_one(filter, hash);
  }
}

BLOOMLINE_HOST_INLINE void prefetch_hash(const FilterData& filter, std::uint64_t hash) noexcept {
  prefetch_block(filter.blocks, filter.block_count,
                 get_block_hash(mix_hash(hash, filter.mixed_seed)));
}

BLOOMLINE_HOST_INLINE bool check_prepared(const FilterData& filter, const KeyMask& key) noexcept {
  if (BLOOMLINE_EXPECT(filter.mixed_seed == key.mixed_seed) &&
      BLOOMLINE_EXPECT(get_mask_id(filter) == key.id)) {
    return check_mask(filter.blocks, filter.block_count, key);
  }
  return filter.kernels->check_one(filter, key.hash);
}

// The block depends on the seed, and on neither the layout nor k.
BLOOMLINE_HOST_INLINE void prefetch_prepared(const FilterData& filter,
                                             const KeyMask& key) noexcept {
  if (BLOOMLINE_EXPECT(filter.mixed_seed == key.mixed_seed)) {
    prefetch_block(filter.blocks, filter.block_count, key.block_hash);
  } else {
    prefetch_hash(filter, key.hash);
  }
}

template <class R>
FilterList make_filter_list(const R& filters) noexcept {
  const std::size_t count = std::ranges::size(filters);
  return {count == 0 ? nullptr : &Access::get_data(*std::ranges::data(filters)),
          sizeof(std::ranges::range_value_t<R>), count};
}

// From these sizes on, the blocks of a list are prefetched in a pass of their own. The loads of a
// shorter list overlap as they are, and those of a smaller one hit the cache.
inline constexpr std::size_t kMinPrefetchedFilterCount = 64;
inline constexpr std::size_t kMinPrefetchedListBytes = std::size_t{8} << 20;

[[noreturn]] BLOOMLINE_API void throw_short_filter_bitmap(std::size_t bitmap_size,
                                                          std::size_t filter_count);

// No branch depends on a block, so the cache misses of adjacent filters overlap.
BLOOMLINE_HOST_INLINE std::size_t check_hash_in_filters(const FilterList& filters,
                                                        std::uint64_t hash,
                                                        std::span<std::uint8_t> bitmap) {
  const std::size_t count = filters.count;
  if (bitmap.size() < (count + 7) / 8) throw_short_filter_bitmap(bitmap.size(), count);
  if (count == 0) return 0;
  const KeyMask key = make_filter_mask(hash, filters.get_middle());
  const bool should_prefetch =
      count >= kMinPrefetchedFilterCount &&
      filters.get_middle().get_size_bytes() * count >= kMinPrefetchedListBytes;
  std::size_t hit_count = 0;
  for (std::size_t first = 0; first < count; first += 64) {
    const std::size_t end = std::min(first + 64, count);
    if (should_prefetch) {
      for (std::size_t i = first; i < end; ++i) prefetch_prepared(filters[i], key);
    }
    std::uint64_t bits = 0;
    // Backwards, so that each result is shifted into the low bit.
    for (std::size_t i = end; i > first; --i) {
      bits = 2 * bits + (check_prepared(filters[i - 1], key) ? 1 : 0);
    }
    hit_count += static_cast<std::size_t>(std::popcount(bits));
    for (std::size_t i = first; i < end; i += 8, bits >>= 8) {
      bitmap[i / 8] = static_cast<std::uint8_t>(bits);
    }
  }
  return hit_count;
}

}  // namespace bloomline::detail
