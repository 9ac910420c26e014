// wyhash of many strings. Mispredicted branches on the size would cost more than the hash, so a
// tile of strings takes four passes without them:
//   1. The size of each string.
//   2. The tail operands of every string, as if it were short.
//   3. The operands of the other strings, one size bucket at a time.
//   4. The last two multiplies of every string, in vectors.
#if defined(BLOOMLINE_KERNELS_COLUMN_STRING_HASH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_COLUMN_STRING_HASH_INL_H
#undef BLOOMLINE_KERNELS_COLUMN_STRING_HASH_INL_H
#else
#define BLOOMLINE_KERNELS_COLUMN_STRING_HASH_INL_H
#endif

#include "hash/strings.hpp"
#include "kernels/column/reader-inl.h"
#include "kernels/pipeline/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

// Sizes are clamped to a byte.
inline constexpr std::size_t kMaxClampedSize = 255;

// For each size up to 16, the byte shuffle that gives wyhash's tail operands from a 16-byte window
// in which the bytes start at get_start(size). It has a row of zeros for each larger size.
template <std::size_t kRowCount>
consteval auto make_operand_shuffles(auto get_start) {
  std::array<std::array<std::uint8_t, 16>, kRowCount> shuffles{};
  for (std::size_t size = 0; size <= kSegmentBytes; ++size) {
    shuffles[size].fill(kSkipLane);
    const auto select = [&](std::size_t position, std::size_t index) {
      shuffles[size][position] = static_cast<std::uint8_t>((get_start(size) + index) % 16);
    };
    const std::size_t width = size > 8 ? 8 : size >= 4 ? 4 : 0;
    for (std::size_t i = 0; i < width; ++i) {
      select(i, i);
      select(8 + i, size - width + i);
    }
    if (width == 0 && size > 0) {
      select(0, size - 1);
      select(1, size / 2);
      select(2, 0);
    }
  }
  return shuffles;
}

template <std::size_t kStart>
alignas(64) inline constexpr auto kWindowShuffles =
    make_operand_shuffles<kMaxClampedSize + 1>([](std::size_t) { return kStart; });

alignas(64) inline constexpr auto kTailShuffles =
    make_operand_shuffles<kSegmentBytes + 1>([](std::size_t size) { return 16 - size; });

// For a string that lies in a readable 16-byte window, from byte kStart on.
template <std::size_t kStart>
HWY_INLINE void load_window_operands(const void* window, std::size_t clamped_size,
                                     TailOperands& operands) {
  simd::shuffle_bytes(window, kWindowShuffles<kStart>[clamped_size].data(), &operands);
}

// The sizes of a tile, and the positions in it that have a size in some range.
class SizeIndex {
 public:
  HWY_INLINE std::uint8_t* get_sizes() { return sizes_; }

  // Returns select(...).size().
  [[nodiscard]] HWY_INLINE std::size_t count(std::size_t end, std::size_t min_size,
                                             std::size_t max_size) const {
    std::size_t total = 0;
    for (std::size_t first = 0; first < end; first += 64) {
      total += hwy::PopCount(match_sizes(first, end, min_size, max_size));
    }
    return total;
  }

  // Returns the positions below `count` whose size is from `min_size` to `max_size`, where the
  // range may wrap from 255 to 0. The result is valid until the next call.
  HWY_NOINLINE std::span<const std::uint8_t> select(std::size_t count, std::size_t min_size,
                                                    std::size_t max_size) {
    std::uint8_t* end = positions_;
    for (std::size_t first = 0; first < count; first += 64) {
      std::uint64_t bits = match_sizes(first, count, min_size, max_size);
      std::uint64_t base = first * kEachByte;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i, bits >>= 8, base += 8 * kEachByte) {
        store_unaligned(kBitPositions[bits & 0xff] + base, end);
        end += hwy::PopCount(bits & 0xff);
      }
    }
    return {positions_, end};
  }

 private:
  // Returns a bit for each of the 64 positions from `first` on.
  [[nodiscard]] HWY_INLINE std::uint64_t match_sizes(std::size_t first, std::size_t end,
                                                     std::size_t min_size,
                                                     std::size_t max_size) const {
    const Tag<std::uint8_t> d;
    const auto lower = hn::Set(d, static_cast<std::uint8_t>(min_size));
    const auto width = hn::Set(d, static_cast<std::uint8_t>(max_size - min_size));
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < 64; i += kLanes<std::uint8_t>) {
      const auto excess = hn::SaturatedSub(hn::Load(d, sizes_ + first + i) - lower, width);
      bits |= get_mask_bits(d, hn::Eq(excess, hn::Zero(d))) << i;
    }
    return bits & make_low_mask(std::min<std::size_t>(64, end - first));
  }

  // For each byte, the positions of its set bits, one in each byte of a word.
  static constexpr auto kBitPositions = [] {
    std::array<std::uint64_t, 256> table{};
    for (std::size_t bits = 0; bits < table.size(); ++bits) {
      for (std::size_t bit = 8; bit-- > 0;) {
        if (((bits >> bit) & 1) != 0) table[bits] = table[bits] << 8 | bit;
      }
    }
    return table;
  }();

  alignas(64) std::uint8_t sizes_[kTileSize] = {};
  std::uint8_t positions_[kTileSize + 8];
};

// Pass 4, from an array of TailOperands at any alignment. With a `size_stride` of 0, `sizes` holds
// one size eight times.
template <class D = Tag<std::uint64_t>>
HWY_NOINLINE void finish_hashes(const std::byte* operands, const std::uint8_t* sizes,
                                std::size_t size_stride, std::size_t count,
                                std::uint64_t* HWY_RESTRICT hashes) {
  std::size_t i = 0;
  if constexpr (simd::kHasFoldMultiply<D>) {
    const D d;
    constexpr std::size_t kStride = kLanes<std::uint64_t>;
    // Two loops, because one chain of both multiplies is too long for iterations to overlap.
    const std::size_t vector_end = count - count % kStride;
#pragma GCC unroll 2
    for (; i < vector_end; i += kStride) {
      const auto [first, second] = simd::load_pairs(d, operands + i * sizeof(TailOperands));
      store_vector(simd::fold_multiply(first ^ hn::Set(d, _wyp[1]), second ^ hn::Set(d, _wyp[0])),
                   hashes + i);
    }
#pragma GCC unroll 2
    for (i = 0; i < vector_end; i += kStride) {
      const auto size = simd::load_bytes_as_words(sizes + i * size_stride);
      store_vector(simd::fold_multiply(size ^ hn::Set(d, _wyp[1]), load_vector(d, hashes + i)),
                   hashes + i);
    }
  }
  for (; i < count; ++i) {
    hashes[i] = finish_wyhash(load_unaligned<TailOperands>(operands, i), sizes[i * size_stride]);
  }
}

// The reader's load_short_operands(row, clamped_size, operands) is right for kMinShortSize to
// kMaxShortSize bytes, and safe for any size.
template <class Reader, class Rows>
class TileHasher {
 public:
  HWY_INLINE void hash(Reader reader, Rows rows, std::size_t count,
                       std::uint64_t* HWY_RESTRICT hashes) {
    if constexpr (std::same_as<Rows, SelectedRows>) prefetch_strings(reader, rows, count);
    const bool has_many_short = is_sample_short(reader, rows, count);
    if (has_many_short) {
      load_all_as_short(reader, rows, count);
    } else {
      if constexpr (std::same_as<Rows, ConsecutiveRows>) prefetch_strings(reader, rows, count);
      load_sizes(reader, rows, count);
      for (const std::size_t i :
           index_.select(count, Reader::kMinShortSize, Reader::kMaxShortSize)) {
        reader.load_short_operands(rows[i], index_.get_sizes()[i], operands_[i]);
      }
    }
    remaining_ = index_.count(count, Reader::kMaxShortSize + 1,
                              (Reader::kMinShortSize + kMaxClampedSize) % 256);
    load_buckets(reader, rows, count);
    finish_hashes(reinterpret_cast<const std::byte*>(operands_), index_.get_sizes(), 1, count,
                  hashes);
    for (const std::size_t i : select(count, kMaxBucketedSize + 1, kMaxClampedSize)) {
      const ByteSlice slice = reader.get_slice(rows[i]);
      hashes[i] = call_wyhash(slice.data, slice.size);
    }
  }

 private:
  static constexpr std::size_t kMaxBucketedSize = kMaxClampedSize / kSegmentBytes * kSegmentBytes;

  HWY_INLINE std::span<const std::uint8_t> select(std::size_t count, std::size_t min_size,
                                                  std::size_t max_size) {
    if (remaining_ == 0) return {};
    const std::span positions = index_.select(count, min_size, max_size);
    remaining_ -= positions.size();
    return positions;
  }

  static HWY_INLINE bool is_sample_short(Reader reader, Rows rows, std::size_t count) {
    const std::size_t sample_size = std::min<std::size_t>(8, count);
    std::size_t short_count = 0;
    for (std::size_t i = 0; i < sample_size; ++i) {
      short_count += reader.get_size(rows[i]) <= Reader::kMaxShortSize;
    }
    return 3 * short_count >= sample_size;
  }

  static HWY_INLINE void prefetch_strings(Reader reader, Rows rows, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(reader.get_slice(rows[i]).data);
  }

  HWY_NOINLINE void load_sizes(Reader reader, Rows rows, std::size_t count) {
    std::uint8_t* HWY_RESTRICT const sizes = index_.get_sizes();
    for (std::size_t i = 0; i < count; ++i) {
      const auto size = reader.get_size(rows[i]);
      sizes[i] = static_cast<std::uint8_t>(std::min<decltype(size)>(size, kMaxClampedSize));
    }
  }

  HWY_NOINLINE void load_all_as_short(const Reader& shared_reader, Rows rows, std::size_t count) {
    const Reader reader = shared_reader;
    // Sizes of 32 bits vectorize well in a pass of their own.
    constexpr bool kHasSizePass = Reader::kHas32BitSizes && std::same_as<Rows, ConsecutiveRows>;
    if (kHasSizePass) load_sizes(reader, rows, count);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t size =
          kHasSizePass ? index_.get_sizes()[i]
                       : std::min<std::size_t>(reader.get_size(rows[i]), kMaxClampedSize);
      reader.load_short_operands(rows[i], size, operands_[i]);
      if (!kHasSizePass) index_.get_sizes()[i] = static_cast<std::uint8_t>(size);
    }
  }

  HWY_NOINLINE void load_buckets(const Reader& shared_reader, Rows rows, std::size_t count) {
    const Reader reader = shared_reader;
    const auto load_one_segment = [&](std::size_t min_size, std::size_t max_size) HWY_ATTR {
      for (const std::size_t i : select(count, min_size, max_size)) {
        operands_[i] = load_tail_operands(reader.get_slice(rows[i]).data, index_.get_sizes()[i]);
      }
    };
    if (Reader::kMinShortSize > 0) load_one_segment(0, Reader::kMinShortSize - 1);
    if (Reader::kMaxShortSize < kSegmentBytes) {
      load_one_segment(Reader::kMaxShortSize + 1, kSegmentBytes);
    }
    const auto load_segments = [&](auto segment_count) HWY_ATTR __attribute__((always_inline)) {
      const std::size_t prefix = kSegmentBytes * segment_count;
      for (const std::size_t i : select(count, prefix + 1, prefix + kSegmentBytes)) {
        const auto [data, size] = reader.get_slice(rows[i]);
        const std::uint64_t state = absorb_segments(data, segment_count);
        simd::shuffle_bytes(offset_bytes(data, size - kSegmentBytes),
                            kTailShuffles[size - prefix].data(), &operands_[i]);
        // Pass 4 applies the initial state.
        operands_[i].second ^= state ^ _wyp[0];
      }
    };
    load_segments(std::integral_constant<std::size_t, 1>());
    for (std::size_t n = 2; remaining_ != 0 && n < kMaxBucketedSize / kSegmentBytes; ++n) {
      load_segments(n);
    }
  }

  alignas(64) TailOperands operands_[kTileSize];
  SizeIndex index_;
  std::size_t remaining_;  // The strings that pass 2 cannot handle, and no bucket has had yet.
};

HWY_FLATTEN HWY_NOINLINE void hash_in_order(auto reader, auto rows, std::size_t count,
                                            std::uint64_t* HWY_RESTRICT hashes) {
  for (std::size_t i = 0; i < count; ++i) {
    const ByteSlice slice = reader.get_slice(rows[i]);
    hashes[i] = hash_bytes_inline(slice.data, slice.size);
  }
}

template <class Reader, class Rows>
void hash_strings(Reader reader, Rows all_rows, std::size_t total, std::uint64_t* all_hashes) {
  if constexpr (kIsVectorTarget) {
    if (total >= kMinTiledStringCount) {
      TileHasher<Reader, Rows> hasher;
      for_each_tile(all_rows, total, all_hashes,
                    [&](Rows rows, std::size_t count, std::uint64_t* hashes)
                        HWY_ATTR { hasher.hash(reader, rows, count, hashes); });
      return;
    }
  }
  hash_in_order(reader, all_rows, total, all_hashes);
}

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
