// wyhash of many strings. Mispredicted branches on the size would cost more than the hash. So the
// strings of a tile are bucketed by the path that wyhash takes for their size, and each bucket is
// hashed by a loop that has only that path. Every size is in exactly one bucket.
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
  HWY_INLINE TileSizes(auto reader, auto rows, std::size_t count) : count_(count) {
    assert(count <= kTileSize);
    for (std::size_t i = 0; i < count; ++i) {
      // A reader's own type of size may be narrower, and then vectorizes better.
      if constexpr (requires { reader.get_size(0); }) {
        sizes_[i] = clamp_size(reader.get_size(rows[i]));
      } else {
        sizes_[i] = clamp_size(reader.get_slice(rows[i]).size);
      }
    }
  }

  HWY_INLINE std::size_t operator[](std::size_t index) const { return sizes_[index]; }

  [[nodiscard]] HWY_INLINE std::size_t count_bucket(std::size_t min_size,
                                                    std::size_t max_size) const {
    std::size_t total = 0;
    for (std::size_t first = 0; first < count_; first += 64) {
      total += hwy::PopCount(match_sizes(first, min_size, max_size));
    }
    return total;
  }

  // Calls visit(index) for each string of `min_size` to `max_size` bytes, and returns their count.
  HWY_INLINE std::size_t visit_bucket(std::size_t min_size, std::size_t max_size,
                                      auto visit) const {
    std::size_t total = 0;
    for (std::size_t first = 0; first < count_; first += 64) {
      std::uint64_t bits = match_sizes(first, min_size, max_size);
      total += hwy::PopCount(bits);
      for (; bits != 0; bits &= bits - 1) visit(first + hwy::Num0BitsBelowLS1Bit_Nonzero64(bits));
    }
    return total;
  }

 private:
  template <class Size>
  static HWY_INLINE std::uint8_t clamp_size(Size size) {
    return static_cast<std::uint8_t>(std::min<Size>(size, kMaxClampedSize));
  }

  // Returns a bit for each of the 64 strings from `first` on.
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

  alignas(64) std::uint8_t sizes_[kTileSize] = {};
  std::size_t count_;
};

// Hashes every string as if it lay in its window, which needs no bucket. It takes two passes, so
// that the multiplies load their operands from memory and need no moves out of vector registers.
HWY_NOINLINE void hash_windows(HasWindows auto reader, auto rows, std::size_t count,
                               const TileSizes& sizes, std::uint64_t* HWY_RESTRICT hashes) {
  alignas(64) TailOperands operands[kTileSize];
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) reader.load_window(rows[i], sizes[i], operands[i]);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) hashes[i] = finish_wyhash(operands[i], sizes[i]);
}

// For a string of `segment_count` whole segments and a tail of 1 to 16 bytes.
HWY_INLINE std::uint64_t hash_segmented(ByteSlice string, std::size_t segment_count) {
  TailOperands tail;
  simd::shuffle_bytes(offset_bytes(string.data, string.size - kSegmentBytes),
                      kTailShuffles[string.size - kSegmentBytes * segment_count].data(), &tail);
  return finish_wyhash(tail, string.size, absorb_segments(string.data, segment_count));
}

template <class Reader, class Rows>
HWY_FLATTEN HWY_NOINLINE void hash_tile(Reader reader, Rows rows, std::size_t count,
                                        std::uint64_t* HWY_RESTRICT hashes) {
  const TileSizes sizes(reader, rows, count);
  const auto is_common = [&](std::size_t max_size) HWY_ATTR {
    return sizes.count_bucket(0, max_size) * kCommonSizeDivisor >= count;
  };
  // Hardware prefetchers follow neither a selection, nor the bucket order of long strings.
  if (std::same_as<Rows, SelectedRows> || !is_common(kSegmentBytes)) {
    for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(reader.get_slice(rows[i]).data);
  }

  // The `hashed_count` strings below `min_size` bytes have their hashes.
  std::size_t min_size = 0;
  std::size_t hashed_count = 0;
  if constexpr (HasWindows<Reader>) {
    if (is_common(Reader::kMaxWindowSize)) {
      hash_windows(reader, rows, count, sizes, hashes);
      min_size = Reader::kMaxWindowSize + 1;
      hashed_count = sizes.count_bucket(0, Reader::kMaxWindowSize);
    }
  }
  const auto hash_bucket = [&](std::size_t max_size, auto hash_string) HWY_ATTR {
    if (hashed_count == count || max_size < min_size) return;
    hashed_count += sizes.visit_bucket(min_size, max_size, [&](std::size_t i) HWY_ATTR {
      hashes[i] = hash_string(reader.get_slice(rows[i]));
    });
    min_size = max_size + 1;
  };
  hash_bucket(3, [](ByteSlice string) HWY_ATTR {
    return finish_wyhash(load_tail_operands(string.data, string.size), string.size);
  });
  hash_bucket(8, [](ByteSlice string) HWY_ATTR {
    return finish_wyhash(load_end_words<std::uint32_t>(string.data, string.size), string.size);
  });
  hash_bucket(16, [](ByteSlice string) HWY_ATTR {
    return finish_wyhash(load_end_words<std::uint64_t>(string.data, string.size), string.size);
  });
  hash_bucket(32, [](ByteSlice string) HWY_ATTR { return hash_segmented(string, 1); });
  for (std::size_t n = 2; hashed_count != count && n < kMaxClampedSize / kSegmentBytes; ++n) {
    hash_bucket(kSegmentBytes * (n + 1),
                [n](ByteSlice string) HWY_ATTR { return hash_segmented(string, n); });
  }
  hash_bucket(kMaxClampedSize,
              [](ByteSlice string) HWY_ATTR { return call_wyhash(string.data, string.size); });
  assert(hashed_count == count);
}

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
      for_each_tile(all_rows, total, all_hashes,
                    [&](Rows rows, std::size_t count, std::uint64_t* hashes)
                        HWY_ATTR { hash_tile(reader, rows, count, hashes); });
      return;
    }
  }
  hash_in_order(reader, all_rows, total, all_hashes);
}

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
