// Checks keys in many filters. Each run of filters with one table of kernels takes one call.
#include <algorithm>

#include "base/bits.hpp"
#include "base/errors.hpp"
#include "column/chunks.hpp"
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

// Applies the null policy to the results of one chunk in one filter, and returns its hit count.
std::size_t apply_null_policy(const ColumnKernels& kernels, const ValueRange& values,
                              bool nulls_pass, std::uint8_t* bitmap) {
  ChunkBitmap hits;
  hits[(values.count - 1) / 64] = 0;
  std::memcpy(hits.data(), bitmap, ceil_div(values.count, 8));
  const std::size_t hit_count =
      kernels.apply_null_policy(values.valid, values.count, nulls_pass, hits.data());
  std::memcpy(bitmap, hits.data(), ceil_div(values.count, 8));
  return hit_count;
}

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
  const ColumnKernels& kernels =
      filters.count != 0 ? *get_kernels(filters[0]).columns : find_column_kernels();
  validate_column("check_filters_batch", kernels, column);
  if (filters.count == 0) return 0;

  std::size_t total_hit_count = 0;
  for_each_chunk(kernels, column, [&](std::size_t first, const ValueRange& values) {
    HashBuffer buffer;
    const HashSpan hashes = hash_range(kernels, values, buffer);
    std::uint8_t* const output = bitmaps.data() + first / 8;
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
    if (values.valid != nullptr) {
      hit_count = 0;
      for (std::size_t i = 0; i < filters.count; ++i) {
        hit_count +=
            apply_null_policy(kernels, values, column.nulls_pass, output + i * bitmap_bytes);
      }
    }
    total_hit_count += hit_count;
  });
  return total_hit_count;
}

}  // namespace bloomline::detail
