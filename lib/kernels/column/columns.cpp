// The table of column kernels, and the list of readers. A kernel that reads values takes them from
// for_each_tile, and visit_reader chooses the reader of each tile.
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/column/columns.cpp"
#include <hwy/foreach_target.h>

#include "hash/checksum.hpp"
#include "hash/mix.hpp"
#include "kernels/column/bit_table-inl.h"
#include "kernels/column/bitmaps-inl.h"
#include "kernels/column/number_readers-inl.h"
#include "kernels/column/string_readers-inl.h"
#include "kernels/column/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {
namespace {

// Returns visit(reader) for the reader of a tile of `array`, whose type is not null.
HWY_INLINE auto visit_reader(const ValueArray& array, Tile tile, auto visit) {
  using enum ValueType;
  const void* const entries = tile.entries;
  switch (array.type) {
    case int8: return visit(IntegerReader<std::int8_t>{entries});
    case uint8: return visit(IntegerReader<std::uint8_t>{entries});
    case int16: return visit(IntegerReader<std::int16_t>{entries});
    case uint16: return visit(IntegerReader<std::uint16_t>{entries});
    case int32: return visit(IntegerReader<std::int32_t>{entries});
    case uint32: return visit(IntegerReader<std::uint32_t>{entries});
    case int64:
    case uint64: return visit(IntegerReader<std::uint64_t>{entries});
    case uint128: return visit(UnsignedInt128Reader{entries});
    case boolean: return visit(BooleanReader{entries});
    case float16: return visit(FloatReader<std::uint16_t>{entries});
    case float32: return visit(FloatReader<std::uint32_t>{entries});
    case float64: return visit(FloatReader<std::uint64_t>{entries});
    case decimal:
      switch (array.width) {
        case 2: return visit(DecimalReader<std::int16_t>{entries, array.scale});
        case 4: return visit(DecimalReader<std::int32_t>{entries, array.scale});
        case 8: return visit(DecimalReader<std::int64_t>{entries, array.scale});
        case 16: return visit(DecimalReader<std::int64_t, 2>{entries, array.scale});
        default: return visit(DecimalReader<std::int64_t, 4>{entries, array.scale});
      }
    case time32:
      return visit(TimeReader<std::int32_t>{entries, get_nanoseconds_per_unit(array.unit)});
    case time64:
      return visit(TimeReader<std::int64_t>{entries, get_nanoseconds_per_unit(array.unit)});
    case string_object:
    case slice: return visit(SliceReader{entries});
    case string_view: return visit(StringViewReader{entries});
    case offsets32:
      return tile.is_gathered ? visit(OffsetsReader<std::uint32_t, 2>(array, entries))
                              : visit(OffsetsReader<std::uint32_t>(array, entries));
    case offsets64:
      return tile.is_gathered ? visit(OffsetsReader<std::uint64_t, 2>(array, entries))
                              : visit(OffsetsReader<std::uint64_t>(array, entries));
    case fixed_width:
      return tile.is_gathered && array.width != kSegmentBytes
                 ? visit(SliceReader{entries})
                 : visit(FixedWidthReader{entries, array.width});
    case arrow_view: return visit(ArrowViewReader{{entries}, array.data_buffers});
    case pointer_view: return visit(PointerViewReader{{entries}});
    case null: break;
  }
  std::unreachable();
}

template <class Reader>
concept HasBounds = requires(const Reader reader) { reader.is_invalid(0); };

// For assertions.
[[maybe_unused]] bool is_within_array(const ValueRange& range) {
  for (std::size_t i = 0; i < range.count; ++i) {
    if (get_value_index(range, i) >= range.array->value_count) return false;
  }
  return true;
}

// Returns the first invalid row of a tile, or `count`. A pass with no early exit vectorizes, so the
// search runs only in a tile that has an error.
template <class Reader>
std::size_t find_invalid_row([[maybe_unused]] Reader reader, std::size_t count) {
  if constexpr (HasBounds<Reader>) {
    if constexpr (requires { reader.are_valid(count); }) {
      if (reader.are_valid(count)) return count;
    } else {
      decltype(reader.is_invalid(0)) any_invalid = 0;
      for (std::size_t i = 0; i < count; ++i) any_invalid |= reader.is_invalid(i);
      if (any_invalid == 0) return count;
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (reader.is_invalid(i) != 0) return i;
    }
  }
  return count;
}

std::optional<std::size_t> find_invalid_value(const ValueRange& range) {
  assert(get_traits(range.array->type).has_bounds && is_within_array(range));
  std::optional<std::size_t> index;
  for_each_tile(range, [&](Tile tile, std::size_t first, std::size_t count) HWY_ATTR {
    const std::size_t row = visit_reader(*range.array, tile, [&](const auto& reader) HWY_ATTR {
      return find_invalid_row(reader, count);
    });
    if (row != count) index = get_value_index(range, first + row);
    return !index;
  });
  return index;
}

// The reader is a copy, so that stores to `hashes` cannot alias it.
template <class Reader>
HWY_NOINLINE void hash_with_reader(Reader reader, std::size_t count, [[maybe_unused]] Tile tile,
                                   std::uint64_t* HWY_RESTRICT hashes) {
  if constexpr (HasOwnHash<Reader>) {
    reader.hash(count, hashes);
  } else {
    hash_strings(reader, count, tile, hashes);
  }
}

void hash_values(const ValueRange& range, std::uint64_t* hashes) {
  const ValueArray& array = *range.array;
  if (array.type == ValueType::null) {
    std::fill_n(hashes, range.count, 0);
    return;
  }
  assert(is_within_array(range));
  if (range.indices != nullptr && get_traits(array.type).category == ValueCategory::integer) {
    visit_reader(array, {array.data}, [&]([[maybe_unused]] const auto& reader) HWY_ATTR {
      if constexpr (requires { reader.hash_selected(range, hashes); }) {
        reader.hash_selected(range, hashes);
      }
    });
    return;
  }
  for_each_tile(range, [&](Tile tile, std::size_t first, std::size_t count) HWY_ATTR {
    visit_reader(array, tile, [&](const auto& reader) HWY_ATTR {
      hash_with_reader(reader, count, tile, hashes + first);
    });
    return true;
  });
}

// It reads the array itself, because the slice of an inline string points into its view.
void load_slices(const ValueRange& values, ByteSlice* slices) {
  assert(get_traits(values.array->type).category == ValueCategory::string &&
         is_within_array(values));
  const ValueRange range = values;  // Stores to `slices` cannot alias a copy.
  const ValueArray& array = *range.array;
  if (array.type == ValueType::string_object) {
    copy_tile(range, reinterpret_cast<std::byte*>(slices));
    return;
  }
  const std::uint64_t* const valid = get_traits(array.type).is_indirect ? range.valid : nullptr;
  visit_reader(array, {array.data}, [&]([[maybe_unused]] auto reader) HWY_ATTR {
    if constexpr (requires { reader.get_slice(0); }) {
      for (std::size_t i = 0; i < range.count; ++i) {
        const bool is_readable = valid == nullptr || test_bit(valid, i);
        slices[i] = is_readable ? reader.get_slice(get_value_index(range, i)) : ByteSlice{};
      }
    }
  });
}

void load_indices(const ValueRange& range, std::uint32_t limit, std::uint32_t* indices) {
  assert(get_traits(range.array->type).category == ValueCategory::integer);
  visit_reader(*range.array, {range.array->data}, [&]([[maybe_unused]] auto reader) HWY_ATTR {
    if constexpr (requires { reader.load_indices(range, limit, indices); }) {
      reader.load_indices(range, limit, indices);
    }
  });
}

std::uint32_t find_max_index(const std::uint32_t* indices, std::size_t count) {
  std::uint32_t max_index = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    max_index = std::max(max_index, load_unaligned<std::uint32_t>(indices, i));
  }
  return max_index;
}

void combine_hash_arrays(const std::uint64_t* column_hashes, std::size_t count,
                         std::uint64_t* HWY_RESTRICT accumulated_hashes) {
  for (std::size_t i = 0; i < count; ++i) {
    accumulated_hashes[i] = combine_hashes(accumulated_hashes[i], column_hashes[i]);
  }
}

consteval auto get_checksum_function() noexcept {
  if constexpr (sizeof(VecU64) == 64) {
    return xxh3_avx512f;
  } else if constexpr (sizeof(VecU64) == 32) {
    return xxh3_avx2;
  } else {
    return xxh3;
  }
}

}  // namespace

extern const ColumnKernels kColumnKernels;
constinit const ColumnKernels kColumnKernels = {.find_invalid_value = find_invalid_value,
                                                .hash_values = hash_values,
                                                .load_slices = load_slices,
                                                .load_indices = load_indices,
                                                .find_max_index = find_max_index,
                                                .gather_bits = gather_bits,
                                                .look_up_bits = look_up_bits,
                                                .clamp_offsets = clamp_offsets<>,
                                                .count_bits = count_bits,
                                                .apply_null_policy = apply_null_policy,
                                                .compress_hashes = compress_hashes,
                                                .compress_indices = compress_indices,
                                                .expand_bits = expand_bits,
                                                .replace_nulls = replace_nulls,
                                                .combine_hashes = combine_hash_arrays,
                                                .compute_checksum = get_checksum_function()};

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomline::detail {

const ColumnKernels& find_column_kernels() { return BLOOMLINE_DISPATCH(kColumnKernels); }

}  // namespace bloomline::detail
#endif
