// From a key to its hash, as docs/format.md specifies.
#pragma once

#include <wyhash.h>

#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <string_view>

namespace bloomline::reference {

inline std::uint64_t mix(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

template <std::integral T>
  requires(sizeof(T) <= 8)
std::uint64_t hash(T key) {
  return static_cast<std::uint64_t>(key);
}

inline std::uint64_t hash(double key) {
  if (std::isnan(key)) return 0x7ff8000000000000;
  if (key != std::trunc(key) || std::abs(key) >= 0x1p64) return std::bit_cast<std::uint64_t>(key);
  const auto magnitude = static_cast<std::uint64_t>(std::abs(key));
  return key < 0 ? 0 - magnitude : magnitude;
}

inline std::uint64_t hash(std::string_view key) { return wyhash(key.data(), key.size(), 0, _wyp); }

inline std::uint64_t combine(std::uint64_t earlier, std::uint64_t next) {
  return mix(earlier) + next;
}

// Days, seconds, milliseconds, microseconds and nanoseconds.
inline constexpr std::array<std::int64_t, 5> kUnitNanoseconds = {86'400'000'000'000, 1'000'000'000,
                                                                 1'000'000, 1000, 1};

inline std::uint64_t hash_time(std::int64_t count, std::int64_t unit_nanoseconds) {
  return hash(count) * hash(unit_nanoseconds);
}

inline double widen_half_float(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double magnitude =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
  return bits >> 15 == 0 ? magnitude : -magnitude;
}

}  // namespace bloomline::reference
