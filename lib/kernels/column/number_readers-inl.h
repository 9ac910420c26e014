// The readers of numbers and times. Compilers vectorize their loops.
#if defined(BLOOMLINE_KERNELS_COLUMN_NUMBER_READERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_COLUMN_NUMBER_READERS_INL_H
#undef BLOOMLINE_KERNELS_COLUMN_NUMBER_READERS_INL_H
#else
#define BLOOMLINE_KERNELS_COLUMN_NUMBER_READERS_INL_H
#endif

#include "base/stack_array.hpp"
#include "hash/numbers.hpp"
#include "kernels/column/reader-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomline::detail::HWY_NAMESPACE {

template <class T>
HWY_INLINE std::uint64_t load_extended(const void* values, std::size_t row) {
  // NOLINTNEXTLINE(bugprone-signed-char-misuse,cert-str34-c): int8_t is a number here.
  return static_cast<std::uint64_t>(load_unaligned<T>(values, row));
}

template <class T>
struct IntegerReader {
  const void* values;

  void hash(ConsecutiveRows rows, std::size_t count, std::uint64_t* HWY_RESTRICT hashes) const {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) hashes[i] = load_extended<T>(values, rows[i]);
  }

  // The loads and stores are the limit, so one load takes two indices.
  void hash(SelectedRows rows, std::size_t count, std::uint64_t* HWY_RESTRICT hashes) const {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count / 2; ++i) {
      auto indices = load_unaligned<std::uint64_t>(rows.indices, i);
      asm("" : "+r"(indices));  // An emulated vector gather would be slower.
      hashes[2 * i] = load_extended<T>(values, indices & UINT32_MAX);
      hashes[2 * i + 1] = load_extended<T>(values, indices >> 32);
    }
    if (count % 2 != 0) hashes[count - 1] = load_extended<T>(values, rows[count - 1]);
  }
};

struct BooleanReader {
  const void* bitmap;
  std::size_t bit_offset;

  void hash(auto rows, std::size_t count, std::uint64_t* HWY_RESTRICT hashes) const {
    for (std::size_t i = 0; i < count; ++i) hashes[i] = test_bit(bitmap, bit_offset + rows[i]);
  }
};

struct NullReader {
  static void hash(auto /*rows*/, std::size_t count, std::uint64_t* hashes) {
    std::fill_n(hashes, count, 0);
  }
};

template <class T>
struct TimeReader {
  const void* values;
  std::uint64_t multiplier;  // Nanoseconds per unit.

  void hash(auto rows, std::size_t count, std::uint64_t* HWY_RESTRICT hashes) const {
#pragma GCC unroll 2
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = load_extended<T>(values, rows[i]) * multiplier;
    }
  }
};

// Adding 1.5 * 2^52 rounds a double below 2^51 in magnitude to an integer, in the low bits.
inline constexpr double kRoundingConstant = 0x1.8p52;
inline constexpr auto kRoundingConstantBits = std::bit_cast<std::uint64_t>(kRoundingConstant);
inline constexpr auto kSmallDoubleBound = std::bit_cast<std::uint64_t>(0x1p51);

// hash_double_bits for a magnitude below 2^51, in half the operations. It compares bits, so the
// rounding and denormal modes change nothing.
HWY_INLINE std::uint64_t hash_small_double(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const double shifted = value + kRoundingConstant;
  const auto rounded_bits = std::bit_cast<std::uint64_t>(shifted - kRoundingConstant);
  return (rounded_bits & ~kDoubleSignBit) == (bits & ~kDoubleSignBit)
             ? std::bit_cast<std::uint64_t>(shifted) - kRoundingConstantBits
             : bits;
}

// Speculates that every magnitude is small, and repeats the tile with the exact hash if one is not.
HWY_INLINE void hash_doubles(const void* values, auto rows, std::size_t count,
                             std::uint64_t* HWY_RESTRICT hashes) {
  // Its sign bit is set by any magnitude that is not small.
  std::uint64_t large_flags = 0;
#pragma GCC unroll 2
  for (std::size_t i = 0; i < count; ++i) {
    const auto bits = load_unaligned<std::uint64_t>(values, rows[i]);
    large_flags |= (bits & ~kDoubleSignBit) + (kDoubleSignBit - kSmallDoubleBound);
    hashes[i] = hash_small_double(std::bit_cast<double>(bits));
  }
  if ((large_flags & kDoubleSignBit) == 0) return;
  for (std::size_t i = 0; i < count; ++i) {
    hashes[i] = hash_double_bits(load_unaligned<std::uint64_t>(values, rows[i]));
  }
}

// Bits is the unsigned integer of the float's size. A narrower float hashes as the equal double.
template <class Bits>
struct FloatReader {
  const void* values;

  void hash(auto all_rows, std::size_t total, std::uint64_t* all_hashes) const {
    auto* const widened =
        BLOOMLINE_STACK_ARRAY(std::uint64_t, sizeof(Bits) == 8 ? 0 : std::min(kTileSize, total));
    for_each_tile(all_rows, total, all_hashes,
                  [&](auto rows, std::size_t count, std::uint64_t* hashes) HWY_ATTR {
                    if constexpr (sizeof(Bits) == 8) {
                      hash_doubles(values, rows, count, hashes);
                    } else {
                      widen(rows, count, widened);
                      hash_doubles(widened, ConsecutiveRows{0}, count, hashes);
                    }
                  });
  }

  HWY_INLINE void widen(auto rows, std::size_t count, std::uint64_t* HWY_RESTRICT widened) const {
    assert(count <= kTileSize);
    if constexpr (sizeof(Bits) == 4) {
      // The CPU's conversion is exact, unless denormals-are-zero meets a subnormal.
      constexpr auto kMinNormalBits = std::bit_cast<Bits>(std::numeric_limits<float>::min());
      Bits min_nonzero = ~Bits{0};
      for (std::size_t i = 0; i < count; ++i) {
        const auto bits = load_unaligned<Bits>(values, rows[i]);
        min_nonzero = std::min<Bits>(min_nonzero, 2 * bits - 1);
        widened[i] = std::bit_cast<std::uint64_t>(double{std::bit_cast<float>(bits)});
      }
      if (min_nonzero >= 2 * kMinNormalBits - 1) return;
    }
    for (std::size_t i = 0; i < count; ++i) {
      const auto bits = load_unaligned<Bits>(values, rows[i]);
      widened[i] = sizeof(Bits) == 4 ? widen_float32_bits(bits)
                                     : widen_float16_bits(static_cast<std::uint16_t>(bits));
    }
  }
};

struct UnsignedInt128Reader {
  const void* values;

  void hash(auto rows, std::size_t count, std::uint64_t* HWY_RESTRICT hashes) const {
    for (std::size_t i = 0; i < count; ++i) {
      const auto [low, high] = load_unaligned<std::array<std::uint64_t, 2>>(values, rows[i]);
      hashes[i] = high == 0 ? low : hash_int128(low, high, false);
    }
  }
};

// T is the signed type of the low digit, and a value has kDigitCount digits.
template <class T, std::size_t kDigitCount = 1>
struct DecimalReader {
  const void* values;
  std::int32_t scale;

  void hash(auto rows, std::size_t count, std::uint64_t* hashes) const {
    if (scale == 0) {
      hash_with<false>(rows, count, 1, hashes);
    } else if (scale > 0 && scale <= kMaxShortDecimalScale && is_rounding_to_nearest()) {
      double divisor = 1;
      for (int i = 0; i < scale; ++i) divisor *= 10;
      hash_with<true>(rows, count, divisor, hashes);
    } else {
      for (std::size_t i = 0; i < count; ++i) hashes[i] = hash_exactly(rows[i]);
    }
  }

 private:
  static bool is_rounding_to_nearest() {
    const volatile double tiny = 0x1p-60;
    return 1 + tiny == 1 - tiny;
  }

  [[nodiscard]] HWY_INLINE std::uint64_t hash_exactly(std::size_t row) const {
    constexpr std::size_t kWidth = kDigitCount * sizeof(T);
    return hash_decimal({offset_bytes(values, row * kWidth), kWidth}, scale);
  }

  // Returns nonzero unless the low digit is the whole value and, with kDivides, a short decimal.
  template <bool kDivides>
  [[nodiscard]] HWY_INLINE std::uint64_t get_excess_bits(std::size_t row) const {
    constexpr std::uint64_t kBound = std::bit_floor(kShortDecimalBound);
    const std::uint64_t low = load_extended<T>(values, kDigitCount * row);
    std::uint64_t excess = kDivides && sizeof(T) == 8 ? (low + kBound) & (0 - 2 * kBound) : 0;
    for (std::size_t i = 1; i < kDigitCount; ++i) {
      excess |= load_extended<T>(values, kDigitCount * row + i) + (low >> 63);
    }
    return excess;
  }

  // Speculates that every value fits its low digit, and repeats the others with the exact hash. A
  // division of two exact doubles gives the nearest double.
  template <bool kDivides>
  HWY_INLINE void hash_with(auto rows, std::size_t count, double divisor,
                            std::uint64_t* HWY_RESTRICT hashes) const {
    std::uint64_t excess = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t low = load_extended<T>(values, kDigitCount * rows[i]);
      const double unscaled =
          std::bit_cast<double>(low + kRoundingConstantBits) - kRoundingConstant;
      hashes[i] = kDivides ? hash_small_double(unscaled / divisor) : low;
      excess |= get_excess_bits<kDivides>(rows[i]);
    }
    if (excess == 0) return;
    for (std::size_t i = 0; i < count; ++i) {
      if (get_excess_bits<kDivides>(rows[i]) != 0) hashes[i] = hash_exactly(rows[i]);
    }
  }
};

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
