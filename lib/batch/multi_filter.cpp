// Checks keys in many filters. Each run of filters with one table of kernels takes one call.
#include <algorithm>

#include "base/bits.hpp"
#include "base/errors.hpp"
#include "batch/results.hpp"
#include "kernels/pipeline/tuning.hpp"

namespace bloomline::detail {
namespace {

// The batch kernel of one filter is faster per key, but starts its prefetches anew for each filter.
bool should_overlap_filters(const FilterList& filters, std::size_t key_count) {
  if (key_count > kMaxMultiFilterKeys) return false;
  return key_count < kMinSingleFilterBatchSize ||
         filters[filters.count / 2].get_size_bytes() * filters.count > kMinPrefetchBytes;
}

// Baseline x86-64 has an instruction for neither of these.
struct ResultByte {
  std::uint8_t reversed_bits;
  std::uint8_t bit_count;
};

constexpr auto kResultBytes = [] {
  std::array<ResultByte, 256> table{};
  for (unsigned i = 1; i < table.size(); ++i) {
    table[i] = {static_cast<std::uint8_t>(table[i / 2].reversed_bits >> 1 | i % 2 << 7),
                static_cast<std::uint8_t>(std::popcount(i))};
  }
  return table;
}();

}  // namespace

std::size_t check_hash_in_filters(const FilterList& filters, std::uint64_t hash,
                                  std::span<std::uint8_t> bitmap) {
  if (bitmap.size() < ceil_div(filters.count, 8)) {
    throw_error(Code::invalid_argument,
                "check_filters: bitmap.size() is {}, but {} filters require {} bytes",
                bitmap.size(), filters.count, ceil_div(filters.count, 8));
  }
  std::size_t hit_count = 0;
  for (std::size_t first = 0; first < filters.count; first += 64) {
    const std::size_t count = std::min<std::size_t>(64, filters.count - first);
    std::uint64_t hits = 0;
    for (std::size_t i = first; i < first + count;) {
      i = get_kernels(filters[i]).check_one_in_filters(filters, i, first + count, hash, hits);
    }
    hits <<= 64 - count;
    for (std::size_t i = 0; i < count; i += 8, hits <<= 8) {
      const ResultByte result = kResultBytes[hits >> 56];
      bitmap[(first + i) / 8] = result.reversed_bits;
      hit_count += result.bit_count;
    }
  }
  return hit_count;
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
  for (ChunkSource chunk(keys); chunk.advance();) {
    HashBuffer buffer;
    const HashSpan hashes = chunk.hash_keys(buffer);
    std::uint8_t* const output = bitmaps.data() + chunk.get_first() / 8;
    std::size_t hit_count = 0;
    if (should_overlap_filters(filters, hashes.count)) {
      for (std::size_t i = 0; i < filters.count;) {
        i = get_kernels(filters[i])
                .check_in_filters(filters, i, hashes, output, bitmap_bytes, hit_count);
      }
    } else {
      for (std::size_t i = 0; i < filters.count; ++i) {
        hit_count += get_kernels(filters[i]).check(filters[i], hashes, output + i * bitmap_bytes);
      }
    }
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
