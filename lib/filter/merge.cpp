// Merges, intersects and folds filters of bits. "Folding and merging" in docs/format.md explains
// why sizes may differ.
#include "filter/merge.hpp"

#include <vector>

#include "base/errors.hpp"
#include "kernels/kernel_table.hpp"
#include "model/model.hpp"
#include "model/validation.hpp"

namespace bloomline::detail {
namespace {

void require_divisible_sizes(const char* call, const FilterData& filter, const FilterData& other) {
  const auto [smaller, larger] = std::minmax(filter.block_count, other.block_count);
  if (larger % smaller == 0) return;
  throw_error(Code::incompatible,
              "{}: the filters have sizes of {} and {} bytes, but one must divide the other", call,
              filter.get_size_bytes(), other.get_size_bytes());
}

// Returns `filter` folded or expanded to `block_count`.
FilterStorage resize_filter(const FilterStorage& filter, std::uint32_t block_count) {
  FilterData description = filter;
  description.blocks = nullptr;
  description.block_count = block_count;
  FilterStorage result(description, filter.get_memory());
  get_kernels(filter).merge_union(result, filter);
  return result;
}

// In ascending order, without n itself.
std::vector<std::uint32_t> find_proper_divisors(std::uint32_t n) {
  std::vector<std::uint32_t> divisors;
  for (std::uint32_t divisor = 1; divisor * divisor <= n; ++divisor) {
    if (n % divisor != 0) continue;
    divisors.push_back(divisor);
    if (divisor * divisor != n) divisors.push_back(n / divisor);
  }
  std::ranges::sort(divisors);
  divisors.pop_back();
  return divisors;
}

// A sixteenth of the blocks is enough if it holds 2,500 keys: the standard error is then 2%.
std::uint64_t estimate_count_for_folding(const FilterData& filter) {
  constexpr std::uint32_t kSampleDivisor = 16;
  constexpr std::uint32_t kMinSampleBlockCount = 64;
  constexpr std::uint64_t kMinSampleKeyCount = 2500;
  if (filter.block_count >= kSampleDivisor * kMinSampleBlockCount) {
    FilterData sample = filter;
    sample.block_count /= kSampleDivisor;
    const std::uint64_t key_count = estimate_key_count(sample);
    if (key_count >= kMinSampleKeyCount) return key_count * filter.block_count / sample.block_count;
  }
  return estimate_key_count(filter);
}

}  // namespace

void require_compatible(const char* call, const FilterData& filter, const FilterData& other) {
  for_each_shared_setting(filter, other, [call](const char* setting, auto left, auto right) {
    if (left == right) return;
    throw_error(Code::incompatible, "{}: the filters differ in {}: {} and {}", call, setting, left,
                right);
  });
}

void merge_settings(FilterData& filter, const FilterData& other) noexcept {
  if (filter.key_kind != other.key_kind) filter.key_kind = KeyKind::unspecified;
  filter.sizing_target = {std::max(filter.sizing_target.key_count, other.sizing_target.key_count),
                          std::max(filter.sizing_target.fpr, other.sizing_target.fpr)};
}

void merge_filters(FilterStorage& filter, const FilterData& other) {
  if (is_pass_all(filter)) return;
  if (is_pass_all(other)) {
    filter.set_pass_all();
    return;
  }
  require_compatible("merge", filter, other);
  require_divisible_sizes("merge", filter, other);
  if (filter.block_count < other.block_count) filter = resize_filter(filter, other.block_count);
  get_kernels(filter).merge_union(filter, other);
  merge_settings(filter, other);
}

void intersect_filters(FilterStorage& filter, const FilterData& other) {
  if (is_pass_all(other)) return;
  if (is_pass_all(filter)) {
    filter = FilterStorage(other, filter.get_memory());
    return;
  }
  require_compatible("intersect", filter, other);
  require_divisible_sizes("intersect", filter, other);
  if (filter.block_count > other.block_count) filter = resize_filter(filter, other.block_count);
  get_kernels(filter).merge_intersection(filter, other);
  if (filter.key_kind != other.key_kind) filter.key_kind = KeyKind::unspecified;
}

// The model excludes the sizes that are clearly too small, and the folded bits decide among the
// rest. Blocks that a merge has repeated inflate the estimated key count, so the largest size is
// always tried, and a folded filter is estimated again.
void fold_filter(FilterStorage& filter, double fpr) {  // NOLINT(misc-no-recursion)
  require_valid_fpr(fpr);
  // It covers the error of the estimated key count, and the variance of one filter's FPR.
  constexpr double kModelTolerance = 1.2;
  const std::uint64_t key_count = estimate_count_for_folding(filter);
  const std::vector<std::uint32_t> block_counts = find_proper_divisors(filter.block_count);
  const auto exceeds_target_fpr = [&](std::uint32_t block_count) {
    return block_count != block_counts.back() &&
           compute_mean_fpr(filter.format, block_count, filter.k, key_count) >
               kModelTolerance * fpr;
  };
  for (const std::uint32_t block_count : std::ranges::subrange(
           std::ranges::partition_point(block_counts, exceeds_target_fpr), block_counts.end())) {
    FilterStorage folded = resize_filter(filter, block_count);
    if (estimate_filter_fpr(folded) <= fpr) {
      fold_filter(folded, fpr);
      filter = std::move(folded);
      return;
    }
  }
}

}  // namespace bloomline::detail
