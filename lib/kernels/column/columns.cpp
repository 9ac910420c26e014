// The table of column kernels, and the list of readers.
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/column/columns.cpp"
#include <hwy/foreach_target.h>

#include "hash/checksum.hpp"
#include "hash/mix.hpp"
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
    case int8: return visit(IntegerReader<std::int8_t>(array));
    case uint8: return visit(IntegerReader<std::uint8_t>(array));
    case int16: return visit(IntegerReader<std::int16_t>(array));
    case uint16: return visit(IntegerReader<std::uint16_t>(array));
    case int32: return visit(IntegerReader<std::int32_t>(array));
    case uint32: return visit(IntegerReader<std::uint32_t>(array));
    case int64:
    case uint64: return visit(IntegerReader<std::uint64_t>(array));
    case uint128: return visit(UnsignedInt128Reader(array));
    case boolean: return visit(BooleanReader(array));
    case float16: return visit(FloatReader<std::uint16_t>(array));
    case float32: return visit(FloatReader<std::uint32_t>(array));
    case float64: return visit(FloatReader<std::uint64_t>(array));
    case decimal:
      switch (array.width) {
        case 2: return visit(DecimalReader<std::int16_t>(array));
        case 4: return visit(DecimalReader<std::int32_t>(array));
        case 8: return visit(DecimalReader<std::int64_t>(array));
        case 16: return visit(DecimalReader<std::int64_t, 2>(array));
        default: return visit(DecimalReader<std::int64_t, 4>(array));
      }
    case time32: return visit(TimeReader<std::int32_t>(array));
    case time64: return visit(TimeReader<std::int64_t>(array));
    case string_object:
      // The two are one function only if the host's std::string is the library's.
      return array.load_slices == load_string_slices<std::string>
                 ? visit(StandardStringReader<std::string>(array))
                 : visit(StringObjectReader(array));
    case string_view: return visit(StandardStringReader<std::string_view>(array));
    case slice: return visit(SliceReader(array));
    case offsets32: return visit(OffsetsReader<std::uint32_t>(array));
    case offsets64: return visit(OffsetsReader<std::uint64_t>(array));
    case fixed_width: return visit(FixedWidthReader(array));
    case arrow_view: return visit(ArrowViewReader(array));
    case pointer_view: return visit(PointerViewReader(array));
    case null: break;
  }
  return visit(NullReader(array));
}

// Returns a ValueRange without the null entries, if the reader cannot read them.
class ReadableRange {
 public:
  explicit ReadableRange(const ValueRange& all) : all_(all), range_(all) {
    const bool can_read_nulls =
        all.valid == nullptr ||
        visit_reader(*all.array, []<class Reader>(const Reader&) { return Reader::kCanReadNulls; });
    if (can_read_nulls) return;
    range_.count = compress_indices(all, all.valid, indices_);
    range_.indices = indices_;
  }

  [[nodiscard]] const ValueRange& get_range() const { return range_; }

  // Moves each result to the position of its entry in the whole range.
  void restore_positions(auto* results) const {
    if (range_.count != all_.count) expand(all_.valid, all_.count, range_.count, results);
  }

  [[nodiscard]] std::size_t restore_position(std::size_t index) const {
    if (range_.count == all_.count) return index;
    std::size_t position = 0;
    while (position < all_.count && (!test_bit(all_.valid, position) || index-- > 0)) ++position;
    return position;
  }

 private:
  const ValueRange& all_;
  ValueRange range_;
  std::uint32_t indices_[kChunkSize];
};

// A pass with no early exit vectorizes, so the search runs only in a tile that has an error.
template <class Reader>
std::size_t find_invalid_row(Reader reader, auto all_rows, std::size_t total) {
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
      if (reader.is_invalid(rows[i]) != 0) return first + i;
    }
  }
  return total;
}

template <class Reader>
concept HasBounds = requires(const Reader reader) { reader.is_invalid(0); };

bool has_bounds(const ValueArray& array) {
  return visit_reader(array, []<class Reader>(const Reader&) { return HasBounds<Reader>; });
}

std::size_t find_invalid_value(const ValueRange& all) {
  const ReadableRange readable(all);
  const ValueRange& range = readable.get_range();
  return readable.restore_position(
      visit_reader(*range.array, [&]<class Reader>(const Reader& reader) HWY_ATTR {
        if constexpr (HasBounds<Reader>) {
          return visit_rows(range, [&](auto rows) HWY_ATTR {
            return find_invalid_row(reader, rows, range.count);
          });
        } else {
          return range.count;
        }
      }));
}

// The reader is a copy, so that stores to `hashes` cannot alias it.
HWY_NOINLINE void hash_rows(ValueReader auto reader, auto rows, std::size_t count,
                            std::uint64_t* HWY_RESTRICT hashes) {
  reader.hash(rows, count, hashes);
}

HWY_NOINLINE void hash_readable_values(const ValueRange& range, std::uint64_t* hashes) {
  visit_reader(*range.array, [&](const auto& reader) HWY_ATTR {
    visit_rows(range, [&](auto rows) HWY_ATTR { hash_rows(reader, rows, range.count, hashes); });
  });
}

HWY_NOINLINE void hash_values_with_nulls(const ValueRange& all, std::uint64_t* hashes) {
  const ReadableRange readable(all);
  hash_readable_values(readable.get_range(), hashes);
  readable.restore_positions(hashes);
}

void hash_values(const ValueRange& range, std::uint64_t* hashes) {
  (range.valid == nullptr ? hash_readable_values : hash_values_with_nulls)(range, hashes);
}

void load_slices(const ValueRange& all, ByteSlice* slices) {
  const ReadableRange readable(all);
  const ValueRange& range = readable.get_range();
  visit_reader(*range.array, [&](auto reader) HWY_ATTR {
    visit_rows(range, [&]([[maybe_unused]] auto rows) HWY_ATTR {
      if constexpr (requires { reader.load_slices(rows, 0, slices); }) {
        reader.load_slices(rows, range.count, slices);
      } else if constexpr (requires { reader.get_slice(0); }) {
        const std::size_t count = range.count;
        for (std::size_t i = 0; i < count; ++i) slices[i] = reader.get_slice(rows[i]);
      }
    });
  });
  readable.restore_positions(slices);
}

std::uint32_t find_max_index(const std::uint32_t* indices, std::size_t count) {
  std::uint32_t max_index = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    max_index = std::max(max_index, load_unaligned<std::uint32_t>(indices, i));
  }
  return max_index;
}

void combine_hash_arrays(const std::uint64_t* next, std::size_t count,
                         std::uint64_t* HWY_RESTRICT earlier) {
  for (std::size_t i = 0; i < count; ++i) earlier[i] = combine_hashes(earlier[i], next[i]);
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
constinit const ColumnKernels kColumnKernels = {.has_bounds = has_bounds,
                                                .find_invalid_value = find_invalid_value,
                                                .hash_values = hash_values,
                                                .load_slices = load_slices,
                                                .find_max_index = find_max_index,
                                                .gather_bits = gather_bits,
                                                .look_up_bits = look_up_bits,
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
