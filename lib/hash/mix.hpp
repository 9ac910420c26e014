// The 64-bit mixing functions beside mix64. docs/format.md specifies all but mix_fibonacci.
#pragma once

#include <cstdint>

#include "bloomline/detail/concepts.hpp"
#include "bloomline/detail/mixer.hpp"

namespace bloomline::detail {

constexpr std::uint64_t combine_hashes(std::uint64_t accumulated_hash, std::uint64_t column_hash) {
  return mix64(accumulated_hash) + column_hash;
}

// Returns the XOR of the two halves of a 128-bit product. It takes a third of mix64's instructions.
constexpr std::uint64_t mix_fibonacci(std::uint64_t x) {
  const UInt128 product = UInt128{x} * 0x9e3779b97f4a7c15;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

}  // namespace bloomline::detail
