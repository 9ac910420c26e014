// Builds and measures filters.
#pragma once

#include <bloomline/bloomline.hpp>
#include <bloomline/parquet.hpp>
#include <reference.hpp>

#include "keys.hpp"

namespace test {

using namespace bloomline;  // NOLINT(google-build-using-namespace)

inline constexpr std::array kSupportedK = {4, 8, 12, 16};
inline constexpr std::array kLayouts = {Layout::cache_line, Layout::register_blocked};

// Every combination of k and layout that has its own kernels in Filter.
inline constexpr std::array kKernelOptions = {Options{.k = 4}, Options{.k = 8}, Options{.k = 12},
                                              Options{.k = 16},
                                              Options{.k = 4, .layout = Layout::register_blocked}};

template <class F = Filter>
F make_filter_with_keys(const Column& keys, std::uint64_t size_bytes, const Options& options = {}) {
  auto filter = F::with_bytes(size_bytes, options);
  filter.add_batch(keys);
  return filter;
}

// Returns an empty reference filter with the size and settings of `filter`.
inline reference::Filter make_reference(const Filter& filter) {
  return {filter.size_bytes(), filter.k(), filter.seed(),
          filter.get_layout() == Layout::cache_line ? reference::BitLayout::cache_line
                                                    : reference::BitLayout::register_blocked};
}

inline reference::CountingFilter make_reference(const CountingFilter& filter) {
  return {filter.size_bytes(), filter.k(), filter.seed()};
}

template <class F, class Keys>
std::size_t count_hits(const F& filter, const Keys& keys) {
  std::vector<std::uint8_t> bitmap = make_bitmap(keys.size());
  return filter.check_batch(keys, bitmap);
}

// Returns the fraction of `query_count` integers from 2^50 on that check present.
template <class F>
double measure_fpr(const F& filter, std::size_t query_count) {
  constexpr std::size_t kBatchSize = 1 << 14;
  std::size_t hit_count = 0;
  for (std::size_t first = 0; first < query_count; first += kBatchSize) {
    hit_count += count_hits(filter, make_sequence((std::uint64_t{1} << 50) + first,
                                                  std::min(kBatchSize, query_count - first)));
  }
  return static_cast<double>(hit_count) / static_cast<double>(query_count);
}

}  // namespace test
