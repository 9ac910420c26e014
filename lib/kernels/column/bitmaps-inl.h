// The kernels on bitmaps: validity, null policy, and compression by a bitmap.
#if defined(BLOOMLINE_KERNELS_COLUMN_BITMAPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_COLUMN_BITMAPS_INL_H
#undef BLOOMLINE_KERNELS_COLUMN_BITMAPS_INL_H
#else
#define BLOOMLINE_KERNELS_COLUMN_BITMAPS_INL_H
#endif

#include <cassert>

#include "base/stack_array.hpp"
#include "kernels/kernel_table.hpp"
#include "kernels/simd/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

struct SelectedRows {
  const std::uint32_t* indices;
  HWY_INLINE std::size_t operator[](std::size_t i) const {
    return load_unaligned<std::uint32_t>(indices, i);
  }
};

// Returns bit `indices % kBitCount` of each lane of `words`.
template <std::int32_t kBitCount>
HWY_INLINE std::uint64_t test_lane_bits(Vec<std::int32_t> words, Vec<std::int32_t> indices) {
  const Tag<std::int32_t> d;
  const auto shifts = hn::AndNot(indices, hn::Set(d, kBitCount - 1)) | hn::Set(d, 32 - kBitCount);
  const Tag<std::uint32_t> unsigned_tag;
  const auto signs = hn::BitCast(unsigned_tag, words) << hn::BitCast(unsigned_tag, shifts);
  return get_mask_bits(d, hn::Lt(hn::BitCast(d, signs), hn::Zero(d)));
}

// Whole words of results take a pass of scalar loads, and a vector pass that tests the bits. A
// gather is little faster, and QEMU 7.2 computes some gathers wrongly.
inline HWY_NOINLINE void gather_selected_bits(Validity source, SelectedRows rows, std::size_t count,
                                              std::uint64_t* HWY_RESTRICT bits) {
  constexpr std::size_t kPassSize = 256;
  const std::size_t vector_end =
      kIsVectorTarget && source.bit_offset % 8 == 0 ? count / 64 * 64 : 0;
  const std::uint8_t* const table = source.bits + source.bit_offset / 8;
  auto* const bytes = BLOOMLINE_STACK_ARRAY(std::uint32_t, std::min(kPassSize, vector_end));
  for (std::size_t first = 0; first < vector_end; first += kPassSize) {
    const std::uint32_t* const indices = rows.indices + first;
    const std::size_t pass_size = std::min(kPassSize, vector_end - first);
    for (std::size_t group = 0; group < pass_size; group += 16) {
#pragma GCC unroll 8
      for (std::size_t i = group; i < group + 16; i += 2) {
        // One load takes two indices, because loads and stores limit this loop.
        const auto pair = load_unaligned<std::uint64_t>(indices + i);
        std::uint64_t low_byte = table[static_cast<std::uint32_t>(pair) / 8];
        std::uint64_t high_byte = table[pair >> 35];
        asm("" : "+r"(low_byte), "+r"(high_byte));  // It keeps the vectorizer from gathering.
        store_unaligned(low_byte | high_byte << 32, &bytes[i]);
      }
    }
    for (std::size_t group = 0; group < pass_size; group += 64) {
      const Tag<std::int32_t> d;
      std::uint64_t results = 0;
#pragma GCC unroll 16
      for (std::size_t i = 0; i < 64; i += kLanes<std::int32_t>) {
        results |= test_lane_bits<8>(load_vector(d, &bytes[group + i]),
                                     load_vector(d, indices + group + i))
                   << i;
      }
      bits[(first + group) / 64] = results;
    }
  }
  for (std::size_t first = vector_end; first < count; first += 64) {
    std::uint64_t word = 0;
#pragma GCC unroll 8
    for (std::size_t i = std::min(count, first + 64); i-- > first;) {
      word = 2 * word + test_bit(source.bits, source.bit_offset + rows[i]);
    }
    bits[first / 64] = word;
  }
}

inline void gather_bits(const Validity& source, const ValueRange& range,
                        std::uint64_t* HWY_RESTRICT bits) {
  if (range.indices != nullptr) {
    gather_selected_bits(source, {range.indices}, range.count, bits);
    return;
  }
  const std::size_t first_bit = source.bit_offset + range.first;
  const std::uint8_t* const bytes = source.bits + first_bit / 8;
  const std::size_t shift = first_bit % 8;
  const std::size_t word_count = range.count / 64;
  if (shift == 0) {
    std::memcpy(bits, bytes, 8 * word_count);
  } else {
    // The two loads overlap in all but a byte at each end, and agree where they do.
    for (std::size_t i = 0; i < word_count; ++i) {
      bits[i] = load_unaligned<std::uint64_t>(bytes, i) >> shift |
                load_unaligned<std::uint64_t>(bytes + 1, i) << (8 - shift);
    }
  }
  if (range.count % 64 == 0) return;
  std::uint64_t word = 0;
  for (std::size_t i = ceil_div(shift + range.count, 8); i-- > 8 * word_count + 1;) {
    word = word << 8 | bytes[i];
  }
  word = word << (8 - shift) | bytes[8 * word_count] >> shift;
  bits[word_count] = word & make_low_mask(range.count % 64);
}

inline std::size_t count_bits(const void* bitmap, std::size_t count) {
  std::size_t total = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count / 64; ++i) {
    total += hwy::PopCount(load_unaligned<std::uint64_t>(bitmap, i));
  }
  for (std::size_t i = count / 64 * 8; i < ceil_div(count, 8); ++i) {
    total += hwy::PopCount(load_unaligned<std::uint8_t>(bitmap, i));
  }
  return total;
}

inline void apply_null_policy(const std::uint64_t* valid, std::size_t count, bool nulls_pass,
                              void* bitmap) {
  const std::uint64_t null_result = nulls_pass ? ~std::uint64_t{0} : 0;
  const auto apply = [&]<class Word>(std::size_t i, Word mask) HWY_ATTR {
    const auto valid_bits = std::uint64_t{load_unaligned<Word>(valid, i)};
    const std::uint64_t hits =
        (load_unaligned<Word>(bitmap, i) & valid_bits) | (null_result & ~valid_bits);
    store_unaligned(static_cast<Word>(hits & mask), bitmap, i);
  };
  for (std::size_t i = 0; i < count / 64; ++i) apply(i, ~std::uint64_t{0});
  for (std::size_t i = count / 64 * 8; 8 * i < count; ++i) {
    apply(i, static_cast<std::uint8_t>(make_low_mask(std::min<std::size_t>(8, count - 8 * i))));
  }
}

template <class T>
struct ArraySource {
  const void* array;
  [[nodiscard]] HWY_INLINE T load_one(std::size_t i) const { return load_unaligned<T>(array, i); }
  [[nodiscard]] HWY_INLINE Vec<T> load_many(std::size_t i) const {
    return load_vector(Tag<T>(), offset_bytes(array, i * sizeof(T)));
  }
};

struct IndexSource {
  std::size_t first;
  [[nodiscard]] HWY_INLINE std::uint32_t load_one(std::size_t i) const {
    return static_cast<std::uint32_t>(first + i);
  }
  [[nodiscard]] HWY_INLINE Vec<std::uint32_t> load_many(std::size_t i) const {
    const Tag<std::uint32_t> d;
    return hn::Iota(d, 0) + hn::Set(d, load_one(i));
  }
};

// Stream compaction: keeps entry i where bit i is set. It never writes past the entry that it has
// just read.
template <class T>
HWY_INLINE std::size_t compress(auto source, const std::uint64_t* keep, std::size_t count,
                                T* output) {
  T* end = output;
  std::size_t i = 0;
  if constexpr (simd::kHasCompress) {
    for (; i + 64 <= count; i += 64) {
      const std::uint64_t word = keep[i / 64];
#pragma GCC unroll 16
      for (std::size_t j = 0; j < 64; j += kLanes<T>) {
        const auto lanes = static_cast<std::uint32_t>((word >> j) & make_low_mask(kLanes<T>));
        store_vector(simd::compress_lanes<T>(source.load_many(i + j), lanes), end);
        end += hwy::PopCount(lanes);
      }
    }
  }
  for (; i < count; ++i) {
    store_unaligned(source.load_one(i), end);
    // By bytes, because a short check has just written them as bytes.
    end += test_bit(keep, i);
  }
  return static_cast<std::size_t>(end - output);
}

inline std::size_t compress_hashes(const HashSpan& hashes, const std::uint64_t* keep,
                                   std::uint64_t* output) {
  return compress(ArraySource<std::uint64_t>{hashes.data}, keep, hashes.count, output);
}

inline std::size_t compress_indices(const ValueRange& range, const std::uint64_t* keep,
                                    std::uint32_t* output) {
  return range.indices == nullptr
             ? compress(IndexSource{range.first}, keep, range.count, output)
             : compress(ArraySource<std::uint32_t>{range.indices}, keep, range.count, output);
}

inline void expand_bits(const std::uint64_t* bits, std::size_t count,
                        std::uint8_t* HWY_RESTRICT bytes) {
  const Tag<std::uint8_t> d;
  constexpr std::size_t kStride = kLanes<std::uint8_t>;
  std::size_t i = 0;
  if constexpr (kIsVectorTarget) {
    for (; i + 64 <= count; i += 64) {
      // LoadMaskBits may read eight bytes.
      const std::array<std::uint64_t, 2> word = {bits[i / 64], 0};
      for (std::size_t j = 0; j < 64; j += kStride) {
        const auto mask = hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&word) + j / 8);
        hn::StoreU(hn::IfThenElseZero(mask, hn::Set(d, 1)), d, bytes + i + j);
      }
    }
  }
  for (; i < count; ++i) bytes[i] = test_bit(bits, i);
}

inline void replace_nulls(const std::uint64_t* valid, std::size_t count, std::uint64_t replacement,
                          std::uint64_t* HWY_RESTRICT hashes) {
  for (std::size_t first = 0; first < count; first += 64) {
    const std::uint64_t word = valid[first / 64];
    const std::uint64_t entry_count = std::min<std::size_t>(64, count - first);
    for (std::uint64_t i = 0; i < entry_count; ++i) {
      const std::uint64_t keep_mask = 0 - ((word >> i) & 1);
      hashes[first + i] = ((hashes[first + i] ^ replacement) & keep_mask) ^ replacement;
    }
  }
}

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
