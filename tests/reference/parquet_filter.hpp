// The split-block filter of the Parquet specification.
#pragma once

#define XXH_INLINE_ALL
#define XXH_FORCE_MEMORY_ACCESS 0  // memcpy, which may read floats.
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <vector>

namespace bloomline::reference {

// T is the physical type: an integer, a float or std::string_view.
template <class T>
class ParquetFilter {
 public:
  explicit ParquetFilter(std::size_t size_bytes) : blocks_(size_bytes) {}

  void add(const auto& key) {
    for (const std::size_t bit : locate_bits(static_cast<T>(key))) {
      blocks_[bit / 8] |= static_cast<std::uint8_t>(1U << bit % 8);
    }
  }

  [[nodiscard]] bool check(const auto& key) const {
    const auto value = static_cast<T>(key);  // NOLINT(bugprone-signed-char-misuse, cert-str34-c)
    if constexpr (std::floating_point<T>) {
      if (std::isnan(value) || (value == 0 && check_bits(-value))) return true;
    }
    return check_bits(value);
  }

  [[nodiscard]] const std::vector<std::uint8_t>& get_blocks() const { return blocks_; }

 private:
  [[nodiscard]] bool check_bits(T value) const {
    return std::ranges::all_of(locate_bits(value),
                               [&](std::size_t bit) { return (blocks_[bit / 8] >> bit % 8) & 1; });
  }

  [[nodiscard]] std::array<std::size_t, 8> locate_bits(T value) const {
    constexpr std::array<std::uint32_t, 8> kSalts = {0x47b6137b, 0x44974d91, 0x8824ad5b,
                                                     0xa2b7289d, 0x705495c7, 0x2df1424b,
                                                     0x9efc4947, 0x5c6bfb31};
    std::uint64_t value_hash = 0;
    if constexpr (std::is_arithmetic_v<T>) {
      value_hash = XXH64(&value, sizeof value, 0);
    } else {
      value_hash = XXH64(value.data(), value.size(), 0);
    }
    const std::uint64_t block = ((value_hash >> 32) * (blocks_.size() / 32)) >> 32;
    std::array<std::size_t, 8> bits{};
    for (std::size_t i = 0; i < 8; ++i) {
      bits[i] = 256 * block + 32 * i + ((static_cast<std::uint32_t>(value_hash) * kSalts[i]) >> 27);
    }
    return bits;
  }

  std::vector<std::uint8_t> blocks_;
};

}  // namespace bloomline::reference
