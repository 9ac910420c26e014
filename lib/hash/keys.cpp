// The hash of one key. Decimals and wide integers are in decimal.cpp.
#include "bloomline/key.hpp"
#include "hash/mix.hpp"
#include "hash/numbers.hpp"
#include "hash/strings.hpp"

namespace bloomline {

std::uint64_t detail::hash_floating_point(float key) noexcept {
  return hash_double_bits(widen_float32_bits(std::bit_cast<std::uint32_t>(key)));
}

std::uint64_t detail::hash_floating_point(double key) noexcept {
  return hash_double_bits(std::bit_cast<std::uint64_t>(key));
}

std::uint64_t detail::hash_bytes(const void* data, std::size_t size) noexcept {
  return hash_bytes_inline(data, size);
}

std::uint64_t hash_time(std::int64_t count, TimeUnit unit) noexcept {
  return static_cast<std::uint64_t>(count) *
         detail::get_nanoseconds_per_unit(std::min(unit, TimeUnit::nanoseconds));
}

std::uint64_t hash_combine(std::uint64_t accumulated_hash, std::uint64_t column_hash) noexcept {
  return detail::combine_hashes(accumulated_hash, column_hash);
}

}  // namespace bloomline
