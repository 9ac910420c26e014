// The readers of numbers and times. Compilers vectorize their loops.
#if defined(BLOOMLINE_KERNELS_COLUMN_NUMBER_READERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLINE_KERNELS_COLUMN_NUMBER_READERS_INL_H
#undef BLOOMLINE_KERNELS_COLUMN_NUMBER_READERS_INL_H
#else
#define BLOOMLINE_KERNELS_COLUMN_NUMBER_READERS_INL_H
#endif

#include "base/stack_array.hpp"
#include "hash/numbers.hpp"
#include "kernels/column/tiles-inl.h"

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

  void hash(std::size_t count, std::uint64_t* HWY_RESTRICT hashes) const {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) hashes[i] = load_extended<T>(values, i);
  }

  // Widening gives the hash, so selected rows need no tile.
  void hash_selected(const ValueRange& range, std::uint64_t* hashes) const {
    gather_entries<T, std::uint64_t>(values, range.indices, range.count, hashes);
  }

  void load_indices(ValueRange range, std::uint32_t limit,
                    std::uint32_t* HWY_RESTRICT indices) const {
    using Unsigned = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    for (std::size_t i = 0; i < range.count; ++i) {
      const auto index = static_cast<Unsigned>(load_extended<T>(values, get_value_index(range, i)));
      indices[i] = static_cast<std::uint32_t>(std::min<Unsigned>(index, limit));
    }
  }
};

struct BooleanReader {
  const void* bitmap;

  void hash(std::size_t count, std::uint64_t* HWY_RESTRICT hashes) const {
    for (std::size_t i = 0; i < count; ++i) hashes[i] = test_bit(bitmap, i);
  }
};

template <class T>
struct TimeReader {
  const void* values;
  std::uint64_t multiplier;  // Nanoseconds per unit.

  void hash(std::size_t count, std::uint64_t* HWY_RESTRICT hashes) const {
#pragma GCC unroll 2
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = load_extended<T>(values, i) * multiplier;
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
HWY_INLINE void hash_doubles(const void* values, std::size_t count,
                             std::uint64_t* HWY_RESTRICT hashes) {
  // Its sign bit is set by any magnitude that is not small.
  std::uint64_t large_flags = 0;
#pragma GCC unroll 2
  for (std::size_t i = 0; i < count; ++i) {
    const auto bits = load_unaligned<std::uint64_t>(values, i);
    large_flags |= (bits & ~kDoubleSignBit) + (kDoubleSignBit - kSmallDoubleBound);
    hashes[i] = hash_small_double(std::bit_cast<double>(bits));
  }
  if ((large_flags & kDoubleSignBit) == 0) return;
  for (std::size_t i = 0; i < count; ++i) {
    hashes[i] = hash_double_bits(load_unaligned<std::uint64_t>(values, i));
  }
}

// Bits is the unsigned integer of the float's size. A narrower float hashes as the equal double.
template <class Bits>
struct FloatReader {
  const void* values;

  void hash(std::size_t count, std::uint64_t* hashes) const {
    if constexpr (sizeof(Bits) == 8) {
      hash_doubles(values, count, hashes);
    } else {
      auto* const widened = BLOOMLINE_STACK_ARRAY(std::uint64_t, count);
      widen(count, widened);
      hash_doubles(widened, count, hashes);
    }
  }

  HWY_INLINE void widen(std::size_t count, std::uint64_t* HWY_RESTRICT widened) const {
    if constexpr (sizeof(Bits) == 4) {
      // The CPU's conversion is exact, unless denormals-are-zero meets a subnormal.
      constexpr auto kMinNormalBits = std::bit_cast<Bits>(std::numeric_limits<float>::min());
      Bits min_nonzero = ~Bits{0};
      for (std::size_t i = 0; i < count; ++i) {
        const auto bits = load_unaligned<Bits>(values, i);
        min_nonzero = std::min<Bits>(min_nonzero, 2 * bits - 1);
        widened[i] = std::bit_cast<std::uint64_t>(double{std::bit_cast<float>(bits)});
      }
      if (min_nonzero >= 2 * kMinNormalBits - 1) return;
    }
    for (std::size_t i = 0; i < count; ++i) {
      const auto bits = load_unaligned<Bits>(values, i);
      widened[i] = sizeof(Bits) == 4 ? widen_float32_bits(bits)
                                     : widen_float16_bits(static_cast<std::uint16_t>(bits));
    }
  }
};

struct UnsignedInt128Reader {
  const void* values;

  void hash(std::size_t count, std::uint64_t* HWY_RESTRICT hashes) const {
    for (std::size_t i = 0; i < count; ++i) {
      const auto [low, high] = load_unaligned<std::array<std::uint64_t, 2>>(values, i);
      hashes[i] = high == 0 ? low : hash_int128(low, high, false);
    }
  }
};

// T is the signed type of the low digit, and a value has kDigitCount digits.
template <class T, std::size_t kDigitCount = 1>
struct DecimalReader {
  const void* values;
  std::int32_t scale;

  void hash(std::size_t count, std::uint64_t* hashes) const {
    if (scale == 0) {
      hash_with<false>(count, hashes);
    } else if (scale > 0 && scale <= kMaxShortDecimalScale && is_rounding_to_nearest()) {
      hash_with<true>(count, hashes);
    } else {
      for (std::size_t i = 0; i < count; ++i) hashes[i] = hash_exactly(i);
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

  // A large scale pads short values with zeros, as DECIMAL(38, 18) does prices. This speculates
  // that the factors of 2 that all values share are such zeros, and that the quotients fit one
  // digit.
  bool try_hash_unpadded(std::size_t count, std::uint64_t* hashes) const {
    std::uint64_t low_bits = std::uint64_t{1} << scale;
    for (std::size_t i = 0; i < count; ++i) low_bits |= load_extended<T>(values, 2 * i);
    const int zero_count = std::countr_zero(low_bits);
    if (zero_count == 0) return false;
    const std::uint64_t inverse = kInversePowersOfFive[static_cast<std::size_t>(zero_count)];
    const auto divisor =
        static_cast<std::int64_t>(kPowersOfFive[static_cast<std::size_t>(zero_count)]);
    auto* const quotients = BLOOMLINE_STACK_ARRAY(std::int64_t, count);
    Int128 errors = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Int128 shifted = load_unaligned<Int128>(values, i) >> (zero_count & 63);
      quotients[i] = static_cast<std::int64_t>(static_cast<std::uint64_t>(shifted) * inverse);
      errors |= Int128{quotients[i]} * divisor ^ shifted;
    }
    if (errors == 0) DecimalReader<std::int64_t>{quotients, scale - zero_count}.hash(count, hashes);
    return errors == 0;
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
  HWY_INLINE void hash_with(std::size_t count, std::uint64_t* HWY_RESTRICT hashes) const {
    const double divisor = kPowersOfTen[static_cast<std::size_t>(scale)];
    std::uint64_t excess = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t low = load_extended<T>(values, kDigitCount * i);
      const double unscaled =
          std::bit_cast<double>(low + kRoundingConstantBits) - kRoundingConstant;
      hashes[i] = kDivides ? hash_small_double(unscaled / divisor) : low;
      excess |= get_excess_bits<kDivides>(i);
    }
    if (excess == 0) return;
    if constexpr (kDivides && kDigitCount == 2) {
      if (try_hash_unpadded(count, hashes)) return;
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (get_excess_bits<kDivides>(i) != 0) hashes[i] = hash_exactly(i);
    }
  }
};

}  // namespace bloomline::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
