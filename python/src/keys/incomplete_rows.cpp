#include "keys/incomplete_rows.hpp"

#include <algorithm>
#include <bit>

namespace bloomline::python {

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
