// Not public: the entry points of lib/model and lib/filter.
#pragma once

#include "bloomline/bytes.hpp"
#include "bloomline/detail/filter_data.hpp"

namespace bloomline::detail {

BLOOMLINE_API Shape choose_shape_for_fpr(Kind kind, std::uint64_t key_count, double fpr,
                                         const Options& options);
BLOOMLINE_API Shape choose_shape_for_bits(Kind kind, std::uint64_t key_count, double bits_per_key,
                                          const Options& options);
BLOOMLINE_API Shape choose_shape_for_bytes(Kind kind, std::uint64_t size_bytes,
                                           const Options& options);
BLOOMLINE_API double compute_model_fpr(Kind kind, Shape shape, std::uint64_t key_count);

template <Kind kKind>
FilterFamily get_family() noexcept {
  if constexpr (kKind == Kind::counting) {
    return {kKind, find_counting_kernels};
  } else {
    return {kKind, find_filter_kernels};
  }
}

// Returns a description with null blocks.
BLOOMLINE_API FilterData describe_filter(FilterFamily family, Shape shape, const Options& options,
                                         SizingTarget target = {});
BLOOMLINE_API FilterData view_blocks(FilterFamily family, Bytes blocks, const Options& options);
BLOOMLINE_API Layout get_layout(const FilterData& filter) noexcept;

BLOOMLINE_API bool is_equal(const FilterData& left, const FilterData& right) noexcept;
BLOOMLINE_API bool is_pass_all(const FilterData& filter) noexcept;

BLOOMLINE_API void merge_filters(FilterStorage& filter, const FilterData& other);
BLOOMLINE_API void intersect_filters(FilterStorage& filter, const FilterData& other);
BLOOMLINE_API void fold_filter(FilterStorage& filter, double fpr);

BLOOMLINE_API std::uint64_t estimate_key_count(const FilterData& filter) noexcept;
BLOOMLINE_API double estimate_filter_fpr(const FilterData& filter) noexcept;
BLOOMLINE_API bool exceeds_sizing_target(const FilterData& filter) noexcept;

BLOOMLINE_API void merge_counters(FilterStorage& filter, const FilterData& other);
BLOOMLINE_API std::uint64_t count_stuck_counters(const FilterData& filter) noexcept;
BLOOMLINE_API std::size_t get_overflow_bytes(const FilterStorage& filter) noexcept;

}  // namespace bloomline::detail
