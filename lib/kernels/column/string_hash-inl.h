// wyhash of many strings. Mispredicted branches on the size would cost more than the hash. So the
// strings of a tile are bucketed by the path that wyhash takes for their size, and each bucket is
// hashed by a loop that has only that path. Every size is in exactly one bucket.
//
// Read from hash_strings, at the end, upward. hash/strings.hpp defines segments and tail operands.
// A window is 16 readable bytes that contain a short string, so that one load and one byte shuffle
// give its tail operands. _wyp holds wyhash's constants.
#if defined(BLOOMLINE_KERNELS_COLUMN_STRING_HASH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_COLUMN_STRING_HASH_INL_H
#undef BLOOMLINE_KERNELS_COLUMN_STRING_HASH_INL_H
#else
#define BLOOMLINE_KERNELS_COLUMN_STRING_HASH_INL_H
#endif

#include "base/stack_array.hpp"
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
HWY_INLINE void shuffle_operands(const void* window, std::size_t clamped_size,
                                 TailOperands& operands) {
  simd::shuffle_bytes(window, kWindowShuffles<kStart>[clamped_size].data(), &operands);
}

// A reader in which a string of up to kMaxWindowSize bytes lies in such a window. Its
// load_window(row, clamped_size, operands) is correct for those sizes, and safe for any.
template <class Reader>
concept HasWindows = requires { Reader::kMaxWindowSize; };

// The clamped sizes of the strings of a tile.
class TileSizes {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): indices_ is written before use.
  HWY_INLINE TileSizes(auto reader, std::size_t count) : count_(count) {
    assert(count <= kTileSize);
    for (std::size_t i = 0; i < count; ++i) {
      // A reader's own type of size may be narrower, and then vectorizes better.
      if constexpr (requires { reader.get_size(0); }) {
        sizes_[i] = clamp_size(reader.get_size(i));
      } else {
        sizes_[i] = clamp_size(reader.get_slice(i).size);
      }
    }
  }

  [[nodiscard]] HWY_INLINE const std::uint8_t* get_data() const { return sizes_; }

  [[nodiscard]] HWY_INLINE std::size_t count_sizes_up_to(std::size_t max_size) const {
    std::size_t total = 0;
    for (std::size_t first = 0; first < count_; first += 64) {
      total += hwy::PopCount(match_sizes(first, 0, max_size));
    }
    return total;
  }

  // Returns the indices of the strings of `min_size` to `max_size` bytes, until the next call.
  HWY_NOINLINE std::span<const std::uint8_t> select_bucket(std::size_t min_size,
                                                           std::size_t max_size) {
    std::uint8_t* end = indices_;
    for (std::size_t first = 0; first < count_; first += 64) {
      std::uint64_t bits = match_sizes(first, min_size, max_size);
      if (bits == 0) continue;
      std::uint64_t base = first * kEachByte;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i, bits >>= 8, base += 8 * kEachByte) {
        store_unaligned(kBitIndices[bits & 0xff] + base, end);
        end += hwy::PopCount(bits & 0xff);
      }
    }
    return {indices_, end};
  }

 private:
  // Returns which of the 64 strings from `first` on have `min_size` to `max_size` bytes.
  [[nodiscard]] HWY_INLINE std::uint64_t match_sizes(std::size_t first, std::size_t min_size,
                                                     std::size_t max_size) const {
    const Tag<std::uint8_t> d;
    const auto lower = hn::Set(d, static_cast<std::uint8_t>(min_size));
    const auto width = hn::Set(d, static_cast<std::uint8_t>(max_size - min_size));
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < 64; i += kLanes<std::uint8_t>) {
      const auto excess = hn::SaturatedSub(hn::Load(d, sizes_ + first + i) - lower, width);
      bits |= get_mask_bits(d, hn::Eq(excess, hn::Zero(d))) << i;
    }
    return bits & make_low_mask(std::min<std::size_t>(64, count_ - first));
  }

  template <class Size>
  static HWY_INLINE std::uint8_t clamp_size(Size size) {
    return static_cast<std::uint8_t>(std::min<Size>(size, kMaxClampedSize));
  }

  // For each byte, the indices of its set bits, one in each byte of a word.
  static constexpr auto kBitIndices = [] {
    std::array<std::uint64_t, 256> table{};
    for (std::size_t bits = 0; bits < table.size(); ++bits) {
      for (std::size_t bit = 8; bit-- > 0;) {
        if (((bits >> bit) & 1) != 0) table[bits] = table[bits] << 8 | bit;
      }
    }
    return table;
  }();

  alignas(64) std::uint8_t sizes_[kTileSize] = {};
  std::uint8_t indices_[kTileSize + 8];
  std::size_t count_;
};

// finish_wyhash for an array of TailOperands at any alignment. With a `size_stride` of 0, `sizes`
// holds one size eight times.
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
      const auto size = simd::load_bytes_as_words(d, sizes + i * size_stride);
      store_vector(simd::fold_multiply(size ^ hn::Set(d, _wyp[1]), load_vector(d, hashes + i)),
                   hashes + i);
    }
  }
  for (; i < count; ++i) {
    hashes[i] = finish_wyhash(load_unaligned<TailOperands>(operands, i), sizes[i * size_stride]);
  }
}

// Hashes every string as if it lay in its window, which needs no bucket. A longer string gets a
// wrong hash, which hash_tile overwrites.
HWY_NOINLINE void hash_windows(HasWindows auto reader, std::size_t count, const TileSizes& sizes,
                               std::uint64_t* HWY_RESTRICT hashes) {
  auto* const operands = BLOOMLINE_STACK_ARRAY(TailOperands, count);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) {
    reader.load_window(i, sizes.get_data()[i], operands[i]);
  }
  finish_hashes(reinterpret_cast<const std::byte*>(operands), sizes.get_data(), 1, count, hashes);
}

// For a string of `segment_count` whole segments and a tail of 1 to 16 bytes.
HWY_INLINE std::uint64_t hash_segmented(ByteSlice string, std::size_t segment_count) {
  TailOperands tail;
  simd::shuffle_bytes(offset_bytes(string.data, string.size - kSegmentBytes),
                      kTailShuffles[string.size - kSegmentBytes * segment_count].data(), &tail);
  return finish_wyhash(tail, string.size, absorb_segments(string.data, segment_count));
}

// It is not inlined, so that each loop has all the registers.
HWY_FLATTEN HWY_NOINLINE void hash_bucket(auto reader, std::span<const std::uint8_t> bucket,
                                          auto hash_string, std::uint64_t* HWY_RESTRICT hashes) {
  for (const std::size_t i : bucket) hashes[i] = hash_string(reader.get_slice(i));
}

// Hashes a tile in buckets of ascending size.
template <class Reader>
HWY_NOINLINE void hash_tile(Reader reader, std::size_t count, bool is_gathered,
                            std::uint64_t* HWY_RESTRICT hashes) {
  TileSizes sizes(reader, count);
  constexpr std::size_t kMaxShortSize = [] {
    if constexpr (HasWindows<Reader>) return Reader::kMaxWindowSize;
    return kSegmentBytes;
  }();
  const std::size_t short_count = sizes.count_sizes_up_to(kMaxShortSize);
  const bool is_mostly_short = 2 * short_count >= count;
  // Hardware prefetchers follow neither a selection, nor the bucket order of long strings. The
  // loads of windows are independent, and overlap without a prefetch.
  if ((is_gathered && !HasWindows<Reader>) || !is_mostly_short) {
    for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(reader.get_slice(i).data);
  }

  // The `hashed_count` strings below `min_size` bytes have their hashes.
  std::size_t min_size = 0;
  std::size_t hashed_count = 0;
  if constexpr (HasWindows<Reader>) {
    if (is_mostly_short) {
      hash_windows(reader, count, sizes, hashes);
      min_size = kMaxShortSize + 1;
      hashed_count = short_count;
    }
  }
  const auto hash_sizes_up_to = [&](std::size_t max_size, auto hash_string) HWY_ATTR {
    if (hashed_count == count || max_size < min_size) return;
    const std::span bucket = sizes.select_bucket(min_size, max_size);
    hash_bucket(reader, bucket, hash_string, hashes);
    hashed_count += bucket.size();
    min_size = max_size + 1;
  };
  hash_sizes_up_to(3, [](ByteSlice string) HWY_ATTR {
    return finish_wyhash(load_tail_operands(string.data, string.size), string.size);
  });
  hash_sizes_up_to(8, [](ByteSlice string) HWY_ATTR {
    return finish_wyhash(load_end_words<std::uint32_t>(string.data, string.size), string.size);
  });
  hash_sizes_up_to(16, [](ByteSlice string) HWY_ATTR {
    return finish_wyhash(load_end_words<std::uint64_t>(string.data, string.size), string.size);
  });
  hash_sizes_up_to(32, [](ByteSlice string) HWY_ATTR { return hash_segmented(string, 1); });
  for (std::size_t n = 2; hashed_count != count && n < kMaxClampedSize / kSegmentBytes; ++n) {
    hash_sizes_up_to(kSegmentBytes * (n + 1),
                     [n](ByteSlice string) HWY_ATTR { return hash_segmented(string, n); });
  }
  hash_sizes_up_to(kMaxClampedSize,
                   [](ByteSlice string) HWY_ATTR { return call_wyhash(string.data, string.size); });
  assert(hashed_count == count);
}

HWY_FLATTEN HWY_NOINLINE void hash_in_order(auto reader, std::size_t count,
                                            std::uint64_t* HWY_RESTRICT hashes) {
  for (std::size_t i = 0; i < count; ++i) {
    const ByteSlice slice = reader.get_slice(i);
    hashes[i] = hash_bytes_inline(slice.data, slice.size);
  }
}

// Hashes the tile of a reader that has get_slice.
HWY_INLINE void hash_strings(auto reader, std::size_t count, [[maybe_unused]] Tile tile,
                             std::uint64_t* hashes) {
  if constexpr (kIsVectorTarget) {
    if (count >= (tile.is_on_stack ? kMinCopiedTiledStringCount : kMinTiledStringCount)) {
      hash_tile(reader, count, tile.is_gathered, hashes);
      return;
    }
  }
  hash_in_order(reader, count, hashes);
}

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
