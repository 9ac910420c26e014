// Seeded keys, and bitmaps.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace test {

using Random = std::mt19937_64;

// Returns `count` consecutive integers from `first`.
inline std::vector<std::uint64_t> make_sequence(std::uint64_t first, std::size_t count) {
  std::vector<std::uint64_t> keys(count);
  for (std::uint64_t& key : keys) key = first++;
  return keys;
}

// Returns a key of any magnitude or length. Floats include the special values.
template <class T>
T make_random_key(Random& random) {
  if constexpr (std::is_same_v<T, std::string>) {
    const std::size_t size_limit = random() % 2 == 0 ? 18 : 150;
    std::string key(random() % size_limit, 0);
    for (char& character : key) character = static_cast<char>(random());
    return key;
  } else if constexpr (std::is_floating_point_v<T>) {
    using Limits = std::numeric_limits<T>;
    const std::array<T, 9> special_values = {0,
                                             Limits::quiet_NaN(),
                                             Limits::infinity(),
                                             Limits::denorm_min(),
                                             0x1p63F,
                                             0x1p64F,
                                             0x1p52F,
                                             0.5F,
                                             1};
    const T sign = random() % 2 == 0 ? 1 : -1;
    const std::uint64_t bits = random();
    T arbitrary_value = 0;
    std::memcpy(&arbitrary_value, &bits, sizeof arbitrary_value);
    const std::array<T, 4> choices = {special_values[bits % special_values.size()], arbitrary_value,
                                      static_cast<T>(bits >> random() % 64),
                                      static_cast<T>(bits % 100000) / 4};
    return std::copysign(choices[random() % 4], sign);
  } else {
    const std::uint64_t bits = random();
    return static_cast<T>(static_cast<std::int64_t>(bits) >> random() % 56);
  }
}

template <class T>
std::vector<T> make_random_keys(Random& random, std::size_t count) {
  std::vector<T> keys(count);
  for (T& key : keys) key = make_random_key<T>(random);
  return keys;
}

// Returns a bitmap of `bit_count` bits, with each byte equal to `fill`.
inline std::vector<std::uint8_t> make_bitmap(std::size_t bit_count, std::uint8_t fill = 0) {
  return std::vector<std::uint8_t>((bit_count + 7) / 8,
                                   fill);  // NOLINT(modernize-return-braced-init-list)
}

inline bool get_bit(std::span<const std::uint8_t> bitmap, std::size_t index) {
  return ((bitmap[index / 8] >> index % 8) & 1) != 0;
}

inline void set_bit(std::span<std::uint8_t> bitmap, std::size_t index, bool value = true) {
  const auto mask = static_cast<std::uint8_t>(1U << index % 8);
  bitmap[index / 8] =
      static_cast<std::uint8_t>(value ? bitmap[index / 8] | mask : bitmap[index / 8] & ~mask);
}

}  // namespace test
