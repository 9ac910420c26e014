// Not public: an IN list that prunes row groups by statistics and by single blocks of their
// filters. The Python package uses it.
#pragma once

#include <string>

#include "bloomline/detail/parquet_calls.hpp"

namespace bloomline::detail::parquet {

// The distinct stored values that equal some key, in the sort order of one column type.
class BLOOMLINE_API InList {
 public:
  // The indices of consecutive values: the first, and one past the last.
  using Candidates = std::pair<std::size_t, std::size_t>;

  // Throws unless `type` is valid.
  explicit InList(const ParquetColumnType& type);

  // Converts keys as a ParquetColumnProbe does. The const members require a later sort_values().
  void add_keys(const ColumnData& keys);
  void add_ambiguous_key() noexcept { always_matches_ = true; }
  void sort_values();

  // Whether some key has no unique stored form, so that nothing can be pruned.
  [[nodiscard]] bool always_matches() const noexcept { return always_matches_; }
  [[nodiscard]] std::size_t size() const noexcept { return values_.size(); }
  [[nodiscard]] bool intersects(const InList& other) const;

  // Returns the values within the statistics `min` and `max`, which have the plain encoding. With
  // bounds that are NaN, truncated numbers or out of order, it returns all.
  [[nodiscard]] Candidates find_candidates(std::string_view min, std::string_view max) const;

  // Returns whether the whole filter `stored` may hold a candidate. Throws if it is corrupt.
  [[nodiscard]] bool check_filter(Candidates candidates, Bytes stored) const;

  // Returns the ascending byte ranges that decide the same for a filter of `stored_size` bytes:
  // its header, and a block for each candidate. It returns none if the canonical header does not
  // give that size.
  [[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>> locate_blocks(
      Candidates candidates, std::size_t stored_size) const;

  // `contents` are the bytes of those ranges. It returns nothing if the header is not the canonical
  // one.
  [[nodiscard]] std::optional<bool> check_blocks(Candidates candidates, std::size_t stored_size,
                                                 Bytes contents) const;

 private:
  [[nodiscard]] std::span<const std::uint64_t> get_hashes(Candidates candidates) const;
  [[nodiscard]] std::vector<std::uint64_t> sort_hashes(Candidates candidates) const;

  ParquetColumnType type_;
  // Each value's sort key, whose bytes compare as the values do, and its hash.
  std::vector<std::pair<std::string, std::uint64_t>> values_;
  std::vector<std::uint64_t> hashes_;  // Those of values_, as the kernel takes them.
  bool always_matches_ = false;
};

}  // namespace bloomline::detail::parquet
