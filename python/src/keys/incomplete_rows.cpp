#include "keys/incomplete_rows.hpp"

#include <algorithm>
#include <bit>

namespace bloomline::python {

IncompleteRows IncompleteRows::copy_range(std::size_t first_row, std::size_t end_row) const {
  IncompleteRows copy;
  for (auto row = std::ranges::lower_bound(rows_, first_row, {}, &Row::index);
       row != rows_.end() && row->index < end_row; ++row) {
    copy.add(row->index - first_row,
             std::span(value_hashes_).subspan(row->first_value, row->value_count));
  }
  return copy;
}

// Extends the hashes of all prefixes by one value at a time, and doubles them at a missing value.
Column IncompleteRows::list_variants(std::span<const std::uint64_t> value_hashes,
                                     std::vector<std::uint64_t>& variants) {
  if (std::ranges::count_if(value_hashes, is_missing) > std::countr_zero(kMaxVariantCount)) {
    variants.clear();
    return variants;
  }
  variants = {value_hashes[0]};
  if (is_missing(value_hashes[0])) variants = {kNullHash, kNanHash};
  for (const std::uint64_t value_hash : value_hashes.subspan(1)) {
    for (std::size_t i = variants.size(); i-- > 0;) {
      const std::uint64_t prefix_hash = variants[i];
      variants[i] = hash_combine(prefix_hash, is_missing(value_hash) ? kNullHash : value_hash);
      if (is_missing(value_hash)) variants.push_back(hash_combine(prefix_hash, kNanHash));
    }
  }
  return variants;
}

}  // namespace bloomline::python
