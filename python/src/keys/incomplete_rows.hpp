// The rows of several columns that have a missing value: a null or a NaN.
//
// pandas turns each of the two into the other, so the row that was added may have had either. Their
// hashes differ, and stored filters depend on both. So an add uses the row as it is, and a check
// tries every *variant*: each assignment of null or NaN to the missing values.
#pragma once

#include <vector>

#include "bloomline/column.hpp"

namespace bloomline::python {

class IncompleteRows {
 public:
  // Each missing value doubles the variants. A row that would have more than this checks present.
  static constexpr std::size_t kMaxVariantCount = 256;

  [[nodiscard]] static bool is_missing(std::uint64_t value_hash) noexcept {
    return value_hash == kNullHash || value_hash == kNanHash;
  }

  // Records `row`, whose values have `value_hashes`. Rows must be added in ascending order.
  void add(std::size_t row, std::span<const std::uint64_t> value_hashes) {
    rows_.push_back({row, value_hashes_.size(), value_hashes.size()});
    value_hashes_.append_range(value_hashes);
  }

  // Returns the rows from `first_row` up to `end_row`, with `first_row` as row 0.
  [[nodiscard]] IncompleteRows copy_range(std::size_t first_row, std::size_t end_row) const;

  [[nodiscard]] bool empty() const noexcept { return rows_.empty(); }

  // Calls visit(row, variants) for each row in order. The row may be present if any key of the
  // column `variants` is, or if that is empty because there are too many. It needs no GIL.
  void for_each(auto visit) const {
    std::vector<std::uint64_t> variants;
    for (const auto& [row, first_value, value_count] : rows_) {
      visit(row,
            list_variants(std::span(value_hashes_).subspan(first_value, value_count), variants));
    }
  }

 private:
  static constexpr std::uint64_t kNanHash = 0x7ff8000000000000;  // See docs/format.md.

  struct Row {
    std::size_t index, first_value, value_count;
  };

  static Column list_variants(std::span<const std::uint64_t> value_hashes,
                              std::vector<std::uint64_t>& variants);

  std::vector<Row> rows_;
  std::vector<std::uint64_t> value_hashes_;
};

}  // namespace bloomline::python
