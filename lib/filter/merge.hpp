// What the merges of all kinds of filter share.
#pragma once

#include <string_view>

#include "base/block_traits.hpp"
#include "bloomline/detail/filter_calls.hpp"

namespace bloomline::detail {

// Calls visit(name, left value, right value) for each setting that must be equal in filters that
// are combined.
void for_each_shared_setting(const FilterData& left, const FilterData& right, auto visit) {
  const auto get_layout_name = [](const FilterData& filter) -> std::string_view {
    return kLayoutNames[std::to_underlying(get_layout(filter))];
  };
  visit("layout", get_layout_name(left), get_layout_name(right));
  visit("seed", left.seed, right.seed);
  visit("k", int{left.k}, int{right.k});
  visit("key_normalization.ignore_case", left.key_normalization.ignore_case,
        right.key_normalization.ignore_case);
  visit("key_normalization.trim", left.key_normalization.trim, right.key_normalization.trim);
}

// Throws `incompatible` unless the two map keys to the same cells of a block.
void require_compatible(const char* call, const FilterData& filter, const FilterData& other);

// Gives `filter` the key kind and the sizing target of its union with `other`.
void merge_settings(FilterData& filter, const FilterData& other) noexcept;

}  // namespace bloomline::detail
