// Parquet hashes a float's bits, and equal floats can differ in them: a zero is stored with either
// sign, and a NaN with any sign and payload.
#pragma once

#include "hash/float_format.hpp"
#include "parquet/hash.hpp"

namespace bloomline::detail::parquet {

// Returns the floats that have one stored form: all but the zeros and NaNs.
constexpr WordRange get_unique_floats(FloatFormat format) {
  return {format.get_magnitude_mask(), 1, format.get_infinity_bits()};
}

constexpr bool is_zero(FloatFormat format, std::uint64_t bits) {
  return (bits & format.get_magnitude_mask()) == 0;
}

inline std::array<std::uint64_t, 2> hash_zeros(FloatFormat format) {
  return {hash_word(0, format.size), hash_word(format.get_sign_bit(), format.size)};
}

inline bool check_zero(const FilterData& filter, FloatFormat format) {
  return std::ranges::any_of(hash_zeros(format), [&](std::uint64_t zero_hash) {
    return filter.kernels->check_one(filter, zero_hash);
  });
}

}  // namespace bloomline::detail::parquet
