// What the kernels offer the rest of the library. No vector code is visible from here.
#pragma once

#include <array>
#include <optional>

#include "base/bits.hpp"
#include "bloomline/detail/column_data.hpp"
#include "bloomline/detail/filter_data.hpp"

namespace bloomline::detail {

// HashSpan and ValueRange are passed by reference. A copy to the stack would wait for the stores
// that have just made it, which takes longer than the keys of a short batch.

// `count` values of an array: those that `indices` names, or else those from `first` on.
struct ValueRange {
  const ValueArray* array = nullptr;
  std::size_t first = 0;
  std::size_t count = 0;
  const std::uint32_t* indices = nullptr;  // At any alignment.
  // Bit i is clear if entry i is null. A null pointer means that none is.
  const std::uint64_t* valid = nullptr;
};

// Returns the index in its array of entry `entry` of `range`.
inline std::size_t get_value_index(const ValueRange& range, std::size_t entry) {
  return range.indices != nullptr ? load_unaligned<std::uint32_t>(range.indices, entry)
                                  : range.first + entry;
}

// Returns `count` entries of `range` from entry `first` on, which is a multiple of 64.
inline ValueRange get_subrange(const ValueRange& range, std::size_t first, std::size_t count) {
  return {range.array, range.first + first, count,
          range.indices != nullptr ? range.indices + first : nullptr,
          range.valid != nullptr ? range.valid + first / 64 : nullptr};
}

// The most keys whose hashes are in a stack buffer at one time. They share L1 with a filter.
inline constexpr std::size_t kChunkSize = 1024;

// Reads columns and writes results, for every kind of filter. A bitmap has zeros in its last byte
// past `count`, and one that a kernel writes as 64-bit words has them in its last word.
struct ColumnKernels {
  // Returns the index in its array of the first value whose offsets, view or pointer is invalid.
  std::optional<std::size_t> (*find_invalid_value)(const ValueRange& range);
  // A null entry gets an arbitrary hash. The hash of an integer is its value, extended to 64 bits.
  void (*hash_values)(const ValueRange& range, std::uint64_t* hashes);
  // For the string types. A null entry gets an arbitrary readable slice.
  void (*load_slices)(const ValueRange& range, ByteSlice* slices);

  // For the integer types. Writes each value, clamped to `limit`. A negative one counts as at least
  // 2^31.
  void (*load_indices)(const ValueRange& range, std::uint32_t limit, std::uint32_t* indices);
  // Returns the largest of `count` indices.
  std::uint32_t (*find_max_index)(const std::uint32_t* indices, std::size_t count);
  // Copies the bit of each entry of `range` from `source`. It ignores range.array and range.valid.
  void (*gather_bits)(const Validity& source, const ValueRange& range, std::uint64_t* bits);
  // Likewise for range.indices, from a table of `table_size` bits in whole 64-bit words.
  // range.count is at most kChunkSize.
  void (*look_up_bits)(const std::uint64_t* table, std::size_t table_size, const ValueRange& range,
                       std::uint64_t* bits);
  // Writes min(hash - origin, limit) for each hash, with the difference modulo 2^64.
  void (*clamp_offsets)(const HashSpan& hashes, std::uint64_t origin, std::uint32_t limit,
                        std::uint32_t* offsets);

  // These two access (count + 7) / 8 bytes of `bitmap`, at any alignment.
  std::size_t (*count_bits)(const void* bitmap, std::size_t count);
  // Gives null entries the result `nulls_pass`.
  void (*apply_null_policy)(const std::uint64_t* valid, std::size_t count, bool nulls_pass,
                            void* bitmap);
  // Keeps the hashes whose bit of `keep` is set, and returns how many. `output` may be hashes.data,
  // and needs hashes.count entries.
  std::size_t (*compress_hashes)(const HashSpan& hashes, const std::uint64_t* keep,
                                 std::uint64_t* output);
  // Likewise for the indices of `range`. `output` may be range.indices.
  std::size_t (*compress_indices)(const ValueRange& range, const std::uint64_t* keep,
                                  std::uint32_t* output);
  // Writes a byte of 0 or 1 for each bit.
  void (*expand_bits)(const std::uint64_t* bits, std::size_t count, std::uint8_t* bytes);

  // Sets each hash that is not valid to `replacement`.
  void (*replace_nulls)(const std::uint64_t* valid, std::size_t count, std::uint64_t replacement,
                        std::uint64_t* hashes);
  // Sets accumulated_hashes[i] to its hash_combine with column_hashes[i].
  void (*combine_hashes)(const std::uint64_t* column_hashes, std::size_t count,
                         std::uint64_t* accumulated_hashes);
  // XXH3, at this target's vector width.
  std::uint64_t (*compute_checksum)(const void* data, std::size_t size);
};

// One block format and k, on one target. An operation that the format lacks is null. The sources
// in blocked/ and split_block/ fill these tables, starting from make_probe_kernels. The slots that
// inline code calls are in KeyKernels, in bloomline/detail/filter_data.hpp.
struct Kernels : KeyKernels {
  // Applies an operation to each key in order, and returns for how many it succeeded.
  using UpdateKernel = std::size_t (*)(const FilterData&, const HashSpan& hashes);
  using KeyKernel = bool (*)(const FilterData&, std::uint64_t hash) noexcept;
  // One size divides the other. A larger `source` is folded, and a smaller one is repeated.
  using MergeKernel = void (*)(const FilterData& destination, const FilterData& source);

  UpdateKernel add = nullptr;
  CheckKernel check_and_add = nullptr;
  KeyKernel check_and_add_one = nullptr;
  UpdateKernel remove = nullptr;
  KeyKernel remove_one = nullptr;

  // Writes the block index of each of at most kChunkSize hashes, and its probes unless `probes` is
  // null. Both arrays have room for a multiple of 16 keys.
  void (*locate)(const FilterData&, const HashSpan& hashes, std::uint32_t* block_indices,
                 std::uint8_t* probes) = nullptr;

  // These may run beside one another.
  CheckKernel check_concurrent = nullptr;
  KeyKernel check_one_concurrent = nullptr;
  UpdateKernel add_concurrent = nullptr;
  CheckKernel check_and_add_concurrent = nullptr;
  KeyKernel check_and_add_one_concurrent = nullptr;

  MergeKernel merge_union = nullptr;
  MergeKernel merge_intersection = nullptr;
  // Adds the counters of `source` from block `first` on, and stops before a block in which a sum
  // reaches 15. Returns the index of that block, or the block count.
  std::size_t (*add_counters)(const FilterData& destination, const FilterData& source,
                              std::size_t first) = nullptr;
  std::uint64_t (*count_nonzero_cells)(const std::byte* blocks, std::size_t size) = nullptr;
  std::uint64_t (*count_saturated_cells)(const std::byte* blocks, std::size_t size) = nullptr;
  double (*compute_fpr)(const FilterData&) = nullptr;

  const ColumnKernels* columns = nullptr;
};

inline const Kernels& get_kernels(const FilterData& filter) noexcept {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): every table is a Kernels.
  return static_cast<const Kernels&>(*filter.kernels);
}

// These return the kernels of the active target, and throw if BLOOMLINE_TARGET is not supported.
// The native formats have theirs in bloomline/detail/filter_data.hpp.
const ColumnKernels& find_column_kernels();
const KeyKernels& find_split_block_kernels(BlockFormat format, int k);

}  // namespace bloomline::detail
