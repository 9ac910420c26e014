// The table of column kernels, and the list of readers. A kernel that reads values has two visits:
// visit_reader chooses the reader of the value type, and visit_rows the form of the row indices.
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/column/columns.cpp"
#include <hwy/foreach_target.h>

#include "base/stack_array.hpp"
#include "base/value_traits.hpp"
#include "hash/checksum.hpp"
#include "hash/mix.hpp"
#include "kernels/column/bit_table-inl.h"
#include "kernels/column/bitmaps-inl.h"
#include "kernels/column/number_readers-inl.h"
#include "kernels/column/string_readers-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {
namespace {

// Returns visit(reader) for the reader of `array`.
HWY_INLINE auto visit_reader(const ValueArray& array, auto visit) {
  using enum ValueType;
  switch (array.type) {
    case int8: return visit(IntegerReader<std::int8_t>{array.data});
    case uint8: return visit(IntegerReader<std::uint8_t>{array.data});
    case int16: return visit(IntegerReader<std::int16_t>{array.data});
    case uint16: return visit(IntegerReader<std::uint16_t>{array.data});
    case int32: return visit(IntegerReader<std::int32_t>{array.data});
    case uint32: return visit(IntegerReader<std::uint32_t>{array.data});
    case int64:
    case uint64: return visit(IntegerReader<std::uint64_t>{array.data});
    case uint128: return visit(UnsignedInt128Reader{array.data});
    case boolean: return visit(BooleanReader{array.data, array.bit_offset});
    case float16: return visit(FloatReader<std::uint16_t>{array.data});
    case float32: return visit(FloatReader<std::uint32_t>{array.data});
    case float64: return visit(FloatReader<std::uint64_t>{array.data});
    case decimal:
      switch (array.width) {
        case 2: return visit(DecimalReader<std::int16_t>{array.data, array.scale});
        case 4: return visit(DecimalReader<std::int32_t>{array.data, array.scale});
        case 8: return visit(DecimalReader<std::int64_t>{array.data, array.scale});
        case 16: return visit(DecimalReader<std::int64_t, 2>{array.data, array.scale});
        default: return visit(DecimalReader<std::int64_t, 4>{array.data, array.scale});
      }
    case time32:
      return visit(TimeReader<std::int32_t>{array.data, get_nanoseconds_per_unit(array.unit)});
    case time64:
      return visit(TimeReader<std::int64_t>{array.data, get_nanoseconds_per_unit(array.unit)});
    case string_object:
      // The two are one function only if the host's std::string is the library's.
      return array.load_slices == load_string_slices<std::string>
                 ? visit(StandardStringReader<std::string>{array.data})
                 : visit(StringObjectReader{array.data, array.load_slices});
    case string_view: return visit(StandardStringReader<std::string_view>{array.data});
    case slice: return visit(SliceReader{array.data});
    case offsets32: return visit(OffsetsReader<std::uint32_t>(array));
    case offsets64: return visit(OffsetsReader<std::uint64_t>(array));
    case fixed_width: return visit(FixedWidthReader{array.data, array.width});
    case arrow_view: return visit(ArrowViewReader{{array.data}, array.data_buffers});
    case pointer_view: return visit(PointerViewReader{{array.data}});
    case null: break;
  }
  return visit(NullReader());
}

template <class Reader>
concept HasBounds = requires(const Reader reader) { reader.is_invalid(0); };

// For assertions. The null type has no values, and its reader reads none.
[[maybe_unused]] bool is_within_array(const ValueRange& range) {
  for (std::size_t i = 0; i < range.count && range.array->type != ValueType::null; ++i) {
    if (get_value_index(range, i) >= range.array->value_count) return false;
  }
  return true;
}

// Calls visit(reader, rows, count) for the entries of `range` that may be read, and returns their
// count. That leaves out the null entries of an indirect type, whose pointers may hold anything, so
// the caller then moves each result to its entry with expand_entries. In other types, such as
// offsets, a null entry is validated and read like any other.
HWY_INLINE std::size_t visit_readable_rows(const ValueRange& range, auto visit) {
  assert(is_within_array(range));
  ValueRange readable{range.array, range.first, range.count, range.indices};
  const bool skips_nulls = range.valid != nullptr && get_traits(range.array->type).is_indirect;
  auto* const valid_indices = BLOOMLINE_STACK_ARRAY(std::uint32_t, skips_nulls ? range.count : 0);
  if (skips_nulls) {
    assert(range.count <= kChunkSize);
    readable.count = compress_indices(range, range.valid, valid_indices);
    readable.indices = valid_indices;
  }
  visit_reader(*range.array, [&]<class Reader>(const Reader& reader) HWY_ATTR {
    assert(HasBounds<Reader> == get_traits(range.array->type).has_bounds);
    visit_rows(readable, [&](auto rows) HWY_ATTR { visit(reader, rows, readable.count); });
  });
  return readable.count;
}

// A pass with no early exit vectorizes, so the search runs only in a tile that has an error.
std::optional<std::size_t> find_invalid_row(HasBounds auto reader, auto all_rows,
                                            std::size_t total) {
  for (std::size_t first = 0; first < total; first += kTileSize) {
    const auto rows = all_rows.skip(first);
    const std::size_t count = std::min(kTileSize, total - first);
    if constexpr (requires { reader.are_valid(rows, count); }) {
      if (reader.are_valid(rows, count)) continue;
    } else {
      decltype(reader.is_invalid(0)) any_invalid = 0;
      for (std::size_t i = 0; i < count; ++i) any_invalid |= reader.is_invalid(rows[i]);
      if (any_invalid == 0) continue;
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (reader.is_invalid(rows[i]) != 0) return rows[i];
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> find_invalid_value(const ValueRange& range) {
  std::optional<std::size_t> index;
  visit_readable_rows(range, [&]<class Reader>(const Reader& reader, [[maybe_unused]] auto rows,
                                               [[maybe_unused]] std::size_t count) HWY_ATTR {
    if constexpr (HasBounds<Reader>) index = find_invalid_row(reader, rows, count);
  });
  return index;
}

// The reader is a copy, so that stores to `hashes` cannot alias it. hash_strings is in
// string_hash-inl.h.
template <class Reader>
HWY_NOINLINE void hash_with_reader(Reader reader, auto rows, std::size_t count,
                                   std::uint64_t* HWY_RESTRICT hashes) {
  if constexpr (HasOwnHash<Reader>) {
    reader.hash(rows, count, hashes);
  } else {
    hash_strings(reader, rows, count, hashes);
  }
}

void hash_values(const ValueRange& range, std::uint64_t* hashes) {
  const std::size_t hash_count =
      visit_readable_rows(range, [&](const auto& reader, auto rows, std::size_t count)
                                     HWY_ATTR { hash_with_reader(reader, rows, count, hashes); });
  if (hash_count != range.count) expand_entries(range.valid, range.count, hash_count, hashes);
}

void load_slices(const ValueRange& range, ByteSlice* slices) {
  const std::size_t slice_count = visit_readable_rows(
      range,
      [&](auto reader, [[maybe_unused]] auto rows, [[maybe_unused]] std::size_t count) HWY_ATTR {
        if constexpr (requires { reader.load_slices(rows, count, slices); }) {
          reader.load_slices(rows, count, slices);
        } else if constexpr (requires { reader.get_slice(0); }) {
          for (std::size_t i = 0; i < count; ++i) slices[i] = reader.get_slice(rows[i]);
        }
      });
  if (slice_count != range.count) expand_entries(range.valid, range.count, slice_count, slices);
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
