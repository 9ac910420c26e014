// The contents of a RuntimeFilter, and the batch check that it shares with its probe.
#pragma once

#include "base/memory.hpp"
#include "batch/driver.hpp"
#include "bloomline/filter.hpp"
#include "bloomline/runtime_filter.hpp"
#include "set/range_bitmap.hpp"

namespace bloomline::detail {

// A Bloom filter of at most this many keys also keeps a list of them.
inline constexpr std::size_t kMaxListedKeyCount = 1024;

// It has `bitmap`, or `filter`, or neither: then it is empty if its bounds are, and else passes
// every key.
struct RuntimeFilterData {
  RuntimeFilterData(const KeySummary& key_summary, const Options& filter_options, double target_fpr)
      : summary(key_summary),
        options(filter_options),
        fpr(target_fpr),
        sorted_hashes(get_resource_or_default(options.memory)) {}

  const ColumnKernels& kernels = find_column_kernels();
  KeySummary summary;
  Options options;
  double fpr;  // With the seed, it lets a reader rebuild the filter from a list.
  std::optional<RangeBitmap> bitmap;
  std::optional<Filter> filter;
  std::pmr::vector<std::int64_t> sorted_hashes;  // Of all keys of `filter`, or empty.

  // Returns `column` with the policy that its null rows have against this filter.
  [[nodiscard]] ColumnData resolve_nulls(ColumnData column, bool nulls_pass) const noexcept {
    column.nulls_pass = nulls_pass && summary.has_null;
    return column;
  }
};

inline std::shared_ptr<RuntimeFilterData> make_runtime_data(const KeySummary& summary,
                                                            const Options& options, double fpr) {
  return std::allocate_shared<RuntimeFilterData>(make_allocator(options.memory), summary, options,
                                                 fpr);
}

// Checks the rows of `columns`, and returns the number of hits. With `is_paused`, every row that is
// not null is a hit.
std::size_t check_columns(const RuntimeFilterData& data, std::span<const Column> columns,
                          const ResultSpan& results, bool is_paused = false);

// Returns false only if no hash of `range` is that of a key.
bool check_hash_interval(const RuntimeFilterData& data, HashBounds range) noexcept;

// Throws if a row index of `columns` would not fit the type of `rows`.
ResultSpan to_results(const RowSpan& rows, std::span<const Column> columns);

inline ResultSpan to_results(const BitmapSpan& bitmap) {
  return {ResultSpan::Format::bitmap, bitmap.data,
          bitmap.size * (bitmap.has_other_element ? 8 : 1)};
}

// Zeroes the bytes after the first `bit_count` bits, to the end of their element.
void clear_last_element(const BitmapSpan& bitmap, std::size_t bit_count) noexcept;

}  // namespace bloomline::detail
