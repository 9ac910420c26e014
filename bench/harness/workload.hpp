// The keys of a comparison, and the rows that time subjects on them.
#pragma once

#include "harness/comparison.hpp"
#include "harness/subject.hpp"

namespace bench {

inline constexpr double kDefaultBitsPerKey = 10;

// Returns the number of keys that `size_bytes` hold at `bits_per_key`.
constexpr std::size_t get_capacity(std::size_t size_bytes,
                                   double bits_per_key = kDefaultBitsPerKey) {
  return static_cast<std::size_t>(8 * static_cast<double>(size_bytes) / bits_per_key);
}

constexpr double compute_ratio(std::size_t numerator, std::size_t denominator) {
  return static_cast<double>(numerator) / static_cast<double>(denominator);
}

// The keys with indices below `inserted_count` are in the filters, and the next `absent_count` are
// not.
template <class Key>
struct Workload {
  std::size_t inserted_count = 0;
  std::size_t absent_count = 4 * kMiB;  // The sample size of the measured FPR.
  std::size_t batch_size = kBatchSize;
  double hit_rate = 0;  // Of the timed checks.
  std::size_t max_probe_count = 4 * kMiB;
  std::function<SharedKeys<Key>(std::uint64_t first_index, std::size_t key_count)> get_keys =
      generate_keys<Key>;

  // Returns the keys in one timed call: enough to visit most blocks, and few enough not to evict
  // the filter from the cache.
  [[nodiscard]] std::size_t get_probe_count() const {
    return std::max(batch_size, std::clamp(inserted_count / 12, 8 * kKiB, max_probe_count));
  }

  // Returns the size of a filter with kDefaultBitsPerKey, in whole 64-byte blocks.
  [[nodiscard]] std::size_t get_filter_bytes() const {
    return (inserted_count * static_cast<std::size_t>(kDefaultBitsPerKey) + 511) / 512 * 64;
  }

  // Returns get_probe_count() keys, each an inserted one with probability `inserted_fraction`.
  [[nodiscard]] SharedKeys<Key> make_probes(double inserted_fraction) const;

  // Adds the inserted keys to each subject. No two may share a filter.
  void fill_subjects(const SubjectList<Key>& subjects) const;

  // Verifies that no subject has a false negative, measures each FPR, and returns a row for each
  // subject with the cells "check" and "add".
  [[nodiscard]] std::vector<Row> make_rows(const SubjectList<Key>& filled_subjects) const;

  // Does fill_subjects, then make_rows.
  [[nodiscard]] std::vector<Row> prepare_rows(const SubjectList<Key>& subjects) const;
};

// Makes a cell that passes all of `keys` to `call`.
template <class Key>
Cell make_cell(std::string column, const BatchCall<Key>& call, const SharedKeys<Key>& keys,
               std::size_t batch_size = kBatchSize);

// Keys against many filters. Filter i holds the `keys_per_filter` keys from index
// i * keys_per_filter, and no probe is in any filter.
struct FilterListWorkload {
  std::size_t filter_count;
  std::size_t keys_per_filter;
  std::size_t batch_size;
  SharedKeys<IntKey> probes;

  // Makes a cell whose items are the pairs of a probe and a filter. The `results` of `call` have
  // one byte for each such pair of a batch.
  [[nodiscard]] Cell make_cell(const BatchCall<IntKey>& call) const;
};

// Makes a workload that inserts one half of the lines of a file, and checks the other half.
Workload<TextKey> load_line_workload(const std::string& path);

}  // namespace bench
