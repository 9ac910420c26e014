// Describes filters and views, and compares them.
#include <algorithm>

#include "base/errors.hpp"
#include "bloomline/detail/filter_calls.hpp"
#include "hash/mix.hpp"
#include "kernels/kernel_table.hpp"
#include "model/validation.hpp"
#include "overflow/overflow_entries.hpp"

namespace bloomline::detail {

FilterData describe_filter(FilterFamily family, Shape shape, const Options& options,
                           SizingTarget target) {
  const BlockFormat format = validate_shape(family.kind, shape);
  if (options.key_kind > KeyKind::numbers) {
    throw_error(Code::invalid_argument,
                "unknown options.key_kind {}: expected unspecified, text or numbers",
                std::to_underlying(options.key_kind));
  }
  const std::uint8_t block_bytes = get_traits(format).block_bytes;
  return {
      .mixed_seed = mix64(options.seed),
      .kernels = &family.find_kernels(format, shape.k),
      .block_count = static_cast<std::uint32_t>(shape.size_bytes >> std::countr_zero(block_bytes)),
      .format = format,
      .k = static_cast<std::uint8_t>(shape.k),
      .block_bytes = block_bytes,
      .key_kind = options.key_kind,
      .seed = options.seed,
      // The model's FPR for no keys is 0, which is no target.
      .sizing_target = target.fpr > 0 ? target : SizingTarget(),
      .key_normalization = options.key_normalization};
}

FilterData view_blocks(FilterFamily family, Bytes blocks, const Options& options) {
  FilterData filter = describe_filter(family, {blocks.size(), options.k, options.layout}, options);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): a view has no call that writes.
  filter.blocks = const_cast<std::byte*>(blocks.data());
  return filter;
}

Layout get_layout(const FilterData& filter) noexcept { return get_traits(filter.format).layout; }

bool is_equal(const FilterData& left, const FilterData& right) noexcept {
  if (left.format != right.format || left.block_count != right.block_count || left.k != right.k ||
      left.seed != right.seed || left.key_kind != right.key_kind ||
      left.key_normalization != right.key_normalization ||
      get_overflow_entry_count(left) != get_overflow_entry_count(right) ||
      std::memcmp(left.blocks, right.blocks, left.get_size_bytes()) != 0) {
    return false;
  }
  bool has_equal_counts = true;
  for_each_overflow_entry(left, [&](const OverflowEntry& entry) {
    has_equal_counts &= find_overflow_count(right, entry.counter_index) == entry.count;
  });
  return has_equal_counts;
}

bool is_pass_all(const FilterData& filter) noexcept {
  return filter.block_count == 1 &&
         std::all_of(filter.blocks, filter.blocks + filter.block_bytes,
                     [](std::byte value) { return value == std::byte{0xff}; });
}

}  // namespace bloomline::detail
