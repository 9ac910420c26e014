// Checks a batch of keys in many filters. The check of one key is inline, in detail/key_calls.hpp.
#include <algorithm>

#include "base/bits.hpp"
#include "base/errors.hpp"
#include "batch/results.hpp"
#include "kernels/pipeline/tuning.hpp"

namespace bloomline::detail {
namespace {

// A kernel starts its prefetches anew for each filter, so a few keys never fill its pipeline. This
// prefetches their blocks in the filters that follow.
class FilterPrefetcher {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the array is written before use.
  FilterPrefetcher(const FilterList& filters, const HashSpan& hashes)
      : filters_(filters), hashes_(hashes) {
    if (hashes.count <= kMaxMultiFilterKeys &&
        filters.get_middle().get_size_bytes() * filters.count > kMinPrefetchBytes) {
      next_index_ = 0;
      distance_ = ceil_div(kMultiFilterPrefetchKeys, hashes.count);
    }
  }

  // Prefetches the filters up to the prefetch distance after `index`.
  void advance_to(std::size_t index) {
    for (; next_index_ < std::min(index + distance_ + 1, filters_.count); ++next_index_) {
      const FilterData& filter = filters_[next_index_];
      if (mixed_seed_ != filter.mixed_seed) mix_keys(filter.mixed_seed);
      const std::span block_hashes(block_hashes_.data(), hashes_.count);
      for (const std::uint32_t block_hash : block_hashes) {
        prefetch_block(filter.blocks, filter.block_count, block_hash);
      }
    }
  }

 private:
  void mix_keys(std::uint64_t mixed_seed) {
    mixed_seed_ = mixed_seed;
    for (std::size_t i = 0; i < hashes_.count; ++i) {
      block_hashes_[i] = get_block_hash(mix_hash(hashes_[i], mixed_seed));
    }
  }

  FilterList filters_;
  HashSpan hashes_;
  std::size_t next_index_ = SIZE_MAX;  // It stays so if prefetching would not help.
  std::size_t distance_ = 0;           // In filters.
  std::optional<std::uint64_t> mixed_seed_;
  std::array<std::uint32_t, kMaxMultiFilterKeys> block_hashes_;
};

// Writes the bitmap of filter i at output + i * stride, and returns the number of hits.
std::size_t check_hashes_in_filters(const FilterList& filters, const HashSpan& hashes,
                                    std::uint8_t* output, std::size_t stride) {
  FilterPrefetcher prefetcher(filters, hashes);
  std::size_t hit_count = 0;
  if (hashes.count > 8) {
    for (std::size_t i = 0; i < filters.count; ++i) {
      prefetcher.advance_to(i);
      hit_count += get_kernels(filters[i]).check(filters[i], hashes, output + i * stride);
    }
    return hit_count;
  }
  // A kernel mixes the keys again for each filter, which is slow for so few. Their results fit one
  // byte.
  prefetcher.advance_to(0);
  std::array<KeyMask, 8> keys;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (std::size_t j = 0; j < hashes.count; ++j) {
    keys[j] = make_filter_mask(hashes[j], filters.get_middle());
  }
  for (std::size_t i = 0; i < filters.count; ++i) {
    prefetcher.advance_to(i);
    unsigned bits = 0;
    for (std::size_t j = hashes.count; j > 0; --j) {
      const unsigned is_hit = check_prepared(filters[i], keys[j - 1]) ? 1 : 0;
      bits = 2 * bits + is_hit;
      hit_count += is_hit;
    }
    output[i * stride] = static_cast<std::uint8_t>(bits);
  }
  return hit_count;
}

}  // namespace

void throw_short_filter_bitmap(std::size_t bitmap_size, std::size_t filter_count) {
  throw_error(Code::invalid_argument,
              "check_filters: bitmap.size() is {}, but {} filters require {} bytes", bitmap_size,
              filter_count, ceil_div(filter_count, 8));
}

std::size_t check_column_in_filters(const FilterList& filters, const ColumnData& column,
                                    std::span<std::uint8_t> bitmaps) {
  const std::size_t bitmap_bytes = ceil_div(column.selected_count, 8);
  if (filters.count != 0 && bitmaps.size() / filters.count < bitmap_bytes) {
    throw_error(Code::invalid_argument,
                "check_filters_batch: bitmaps.size() is {}, but {} keys require {} bytes for each "
                "of {} filters",
                bitmaps.size(), column.selected_count, bitmap_bytes, filters.count);
  }
  const KeyColumns keys{
      filters.count != 0 ? *get_kernels(filters[0]).columns : find_column_kernels(), column};
  validate_keys("check_filters_batch", keys);
  if (filters.count == 0) return 0;

  std::size_t total_hit_count = 0;
  BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, keys);
  while (chunk.advance()) {
    const HashSpan hashes = chunk.hash_keys();
    std::uint8_t* const output = bitmaps.data() + chunk.get_first() / 8;
    std::size_t hit_count = check_hashes_in_filters(filters, hashes, output, bitmap_bytes);
    // Without nulls, the kernels have written the final results.
    if (chunk.get_validity() != nullptr) {
      hit_count = 0;
      for (std::size_t i = 0; i < filters.count; ++i) {
        ResultWriter writer(keys,
                            {ResultSpan::Format::bitmap, &bitmaps[i * bitmap_bytes], bitmap_bytes});
        writer.write_chunk(chunk.get_first(), hashes.count, output + i * bitmap_bytes,
                           chunk.get_validity());
        hit_count += writer.get_hit_count();
      }
    }
    total_hit_count += hit_count;
  }
  return total_hit_count;
}

}  // namespace bloomline::detail
