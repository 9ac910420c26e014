// From a hash to its cells, and the filters of 64-byte blocks, as docs/format.md specifies.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "decimal_hash.hpp"

namespace bloomline::reference {

enum class BitLayout : std::uint8_t { cache_line, register_blocked };

// The bits of one key, counted from the start of the filter.
struct BitIndices {
  std::array<std::size_t, 16> values{};
  std::size_t count = 0;

  [[nodiscard]] const std::size_t* begin() const { return values.data(); }
  [[nodiscard]] const std::size_t* end() const { return values.data() + count; }
};

inline std::uint64_t get_low_half(std::uint64_t x) { return x & 0xffffffff; }

inline std::uint64_t apply_round(std::uint64_t x, std::uint64_t multiplier) {
  return std::rotl(x ^ (get_low_half(x) * multiplier), 32);
}

struct Geometry {
  std::size_t block_count;
  int k;
  std::uint64_t seed;
  BitLayout layout;

  // x, p, q and r are the variables of docs/format.md.
  [[nodiscard]] BitIndices locate_bits(std::uint64_t key_hash) const {
    std::uint64_t x = key_hash ^ mix(seed);
    for (const std::uint64_t multiplier : {0x9e3779b2, 0xc2b2ae3e, 0xcc9e2d52}) {
      x = apply_round(x, multiplier);
    }
    const std::uint64_t p = get_low_half(x) * 0xfd7046c5;
    const std::uint64_t q = get_low_half(apply_round(x, 0xd3a2646e)) * 0xfe5b9a37;
    const std::size_t block = (((x ^ p) >> 32) * block_count) >> 32;
    const auto r = [&](std::size_t i) { return ((i < 8 ? p : q) >> (i % 8 * 8)) & 0xff; };

    BitIndices bits;
    const auto append = [&](std::size_t bit) { bits.values[bits.count++] = 512 * block + bit; };
    if (layout == BitLayout::register_blocked) {
      for (std::size_t i = 0; i < 4; ++i) {
        append(64 * (r(4) % 8) + 32 * (i % 2) + 16 * (i / 2) + r(i) % 16);
      }
    } else if (k == 4) {
      for (std::size_t i = 0; i < 4; ++i) append(64 * (i + 4 * (r(i) / 128)) + r(i) % 64);
    } else if (k == 8) {
      for (std::size_t i = 0; i < 8; ++i) append(64 * i + r(i) % 64);
    } else {
      for (std::size_t i = 0; i < 16; ++i) {
        if (k == 16 || i % 4 != r(i - i % 4) / 32 % 4) append(32 * i + r(i) % 32);
      }
    }
    return bits;
  }
};

class Filter {
 public:
  Filter(std::size_t size_bytes, int k, std::uint64_t seed = 0,
         BitLayout layout = BitLayout::cache_line)
      : geometry_{size_bytes / 64, k, seed, layout}, blocks_(size_bytes) {}

  void add(const auto& key) {
    for (const std::size_t bit : geometry_.locate_bits(hash(key))) {
      blocks_[bit / 8] |= static_cast<std::uint8_t>(1U << bit % 8);
    }
  }

  [[nodiscard]] bool check(const auto& key) const {
    return std::ranges::all_of(geometry_.locate_bits(hash(key)),
                               [&](std::size_t bit) { return (blocks_[bit / 8] >> bit % 8) & 1; });
  }

  [[nodiscard]] const std::vector<std::uint8_t>& get_blocks() const { return blocks_; }

 private:
  Geometry geometry_;
  std::vector<std::uint8_t> blocks_;
};

// Holds exact counts, and derives the 4-bit counters from them.
class CountingFilter {
 public:
  CountingFilter(std::size_t size_bytes, int k, std::uint64_t seed = 0)
      : geometry_{size_bytes / 64, k, seed, BitLayout::cache_line} {}

  void add(const auto& key) {
    for (const std::size_t bit : geometry_.locate_bits(hash(key))) ++counts_[bit / 4];
  }

  [[nodiscard]] bool check(const auto& key) const {
    return std::ranges::all_of(geometry_.locate_bits(hash(key)),
                               [&](std::size_t bit) { return counts_.contains(bit / 4); });
  }

  bool remove(const auto& key) {
    if (!check(key)) return false;
    for (const std::size_t bit : geometry_.locate_bits(hash(key))) {
      if (--counts_[bit / 4] == 0) counts_.erase(bit / 4);
    }
    return true;
  }

  [[nodiscard]] std::vector<std::uint8_t> get_blocks() const {
    std::vector<std::uint8_t> blocks(64 * geometry_.block_count);
    for (const auto& [counter, count] : counts_) {
      blocks[counter / 2] |=
          static_cast<std::uint8_t>(std::min<std::uint64_t>(count, 15) << (counter % 2 * 4));
    }
    return blocks;
  }

  // The counts above zero, by counter index.
  [[nodiscard]] const std::map<std::size_t, std::uint64_t>& get_counts() const { return counts_; }

 private:
  Geometry geometry_;
  std::map<std::size_t, std::uint64_t> counts_;
};

}  // namespace bloomline::reference
