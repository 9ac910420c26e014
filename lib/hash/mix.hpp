// The 64-bit mixing functions of docs/format.md.
#pragma once

#include <cstdint>

namespace bloomline::detail {

// SplitMix64's step, a bijection.
constexpr std::uint64_t mix64(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

constexpr std::uint64_t combine_hashes(std::uint64_t earlier, std::uint64_t next) {
  return mix64(earlier) + next;
}

}  // namespace bloomline::detail
