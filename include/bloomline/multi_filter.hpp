// Checks keys against many filters, as a read of an LSM tree does.
#pragma once

#include "bloomline/counting.hpp"
#include "bloomline/filter.hpp"

namespace bloomline {

/// A contiguous range of filters or views, of any sizes, layouts and seeds.
template <class R>
concept FilterRange = detail::RangeOf<R, FilterView, Filter, CountingFilterView, CountingFilter>;

/// Sets bit i of `bitmap`, low bit first, if `key` may be in `filters[i]`, and returns the number
/// of hits. It is an inline loop with a `PreparedKey` for the settings of the middle filter, in
/// which the cache misses overlap. For n filters it writes exactly (n + 7) / 8 bytes, and throws
/// if `bitmap` is shorter. It allocates nothing, and counts as a const call on each filter.
template <FilterRange R, Key K>
BLOOMLINE_HOST_INLINE std::size_t check_filters(const R& filters, const K& key,
                                                std::span<std::uint8_t> bitmap) {
  return detail::check_hash_in_filters(detail::make_filter_list(filters), hash(key), bitmap);
}
std::size_t check_filters(const auto&, detail::MutableCharArray auto&&,
                          std::span<std::uint8_t>) = delete;

/// Writes what `check_batch(keys, bitmap)` would for each of `filters`, and returns the total
/// number of hits. For n keys a bitmap has (n + 7) / 8 bytes, and that of `filters[i]` starts at i
/// times that length in `bitmaps`. Each key is hashed once. It allocates nothing. Throws if
/// `bitmaps` is too short.
template <FilterRange R>
std::size_t check_filters_batch(const R& filters, const Column& keys,
                                std::span<std::uint8_t> bitmaps) {
  return detail::check_column_in_filters(detail::make_filter_list(filters), keys.data(), bitmaps);
}

}  // namespace bloomline
