// Unaligned access, bitmaps and integer division.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

static_assert(std::endian::native == std::endian::little,
              "Bloomline probes its little-endian format in place, so it needs such a CPU");

namespace bloomline::detail {

// Reads element `index` of an array of T at any alignment.
template <class T>
[[gnu::always_inline]] inline T load_unaligned(const void* array, std::size_t index = 0) {
  T value;
  std::memcpy(&value, static_cast<const std::byte*>(array) + index * sizeof(T), sizeof(T));
  return value;
}

template <class T>
[[gnu::always_inline]] inline void store_unaligned(T value, void* array, std::size_t index = 0) {
  std::memcpy(static_cast<std::byte*>(array) + index * sizeof(T), &value, sizeof(T));
}

[[gnu::always_inline]] inline const std::byte* offset_bytes(const void* address,
                                                            std::size_t byte_count) {
  return static_cast<const std::byte*>(address) + byte_count;
}

// Bitmaps are low bit first.
[[gnu::always_inline]] inline bool test_bit(const void* bitmap, std::size_t index) {
  return ((load_unaligned<std::uint8_t>(bitmap, index / 8) >> index % 8) & 1) != 0;
}

// `bit_count` is from 1 to 64.
constexpr std::uint64_t make_low_mask(std::size_t bit_count) {
  return ~std::uint64_t{0} >> (64 - bit_count);
}

constexpr std::uint64_t ceil_div(std::uint64_t dividend, std::uint64_t divisor) {
  return dividend / divisor + (dividend % divisor != 0 ? 1 : 0);
}

// Times a byte, it has that byte in all eight positions.
inline constexpr std::uint64_t kEachByte = 0x0101010101010101;

// From eight bytes of 0 or 1 to eight bits. The multiply sums byte i shifted to bit 56 + i.
constexpr std::uint8_t pack_bytes_to_bits(std::uint64_t bytes) {
  return static_cast<std::uint8_t>(bytes * 0x0102040810204080 >> 56);
}

}  // namespace bloomline::detail
