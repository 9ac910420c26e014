// Not public: the entry points of lib/hash.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "bloomline/detail/concepts.hpp"
#include "bloomline/detail/export.h"

namespace bloomline::detail {

BLOOMLINE_API std::uint64_t hash_floating_point(float key) noexcept;
BLOOMLINE_API std::uint64_t hash_floating_point(double key) noexcept;
BLOOMLINE_API std::uint64_t hash_bytes(const void* data, std::size_t size) noexcept;
BLOOMLINE_API std::uint64_t hash_int128(std::uint64_t low, std::uint64_t high,
                                        bool is_signed) noexcept;

// The bytes of a string key. An array ends at its first zero byte, or else at its bound.
template <class K>
std::string_view get_key_bytes(const K& key) noexcept {
  if constexpr (RangeOf<K, std::byte, unsigned char>) {
    return {reinterpret_cast<const char*>(std::ranges::data(key)), std::ranges::size(key)};
  } else if constexpr (std::is_bounded_array_v<K>) {
    const std::string_view array(key, std::extent_v<K>);
    return array.substr(0, array.find('\0'));
  } else {
    return key;
  }
}

}  // namespace bloomline::detail
