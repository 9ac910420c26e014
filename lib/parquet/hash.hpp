// Parquet's hash: XXH64 of a value's plain encoding, with seed 0 and no length prefix.
#pragma once

#include "hash/xxhash.hpp"
#include "kernels/kernel_table.hpp"

namespace bloomline::detail::parquet {

[[gnu::always_inline, gnu::flatten]] inline std::uint64_t hash_plain(const void* data,
                                                                     std::size_t size) {
  [[assume(data != nullptr || size == 0)]];
  return XXH64(data, size, 0);
}

// Hashes the low `size` bytes of `word`.
[[gnu::always_inline]] inline std::uint64_t hash_word(std::uint64_t word, std::size_t size) {
  [[assume(size <= sizeof word)]];
  return hash_plain(&word, size);
}

void hash_fixed_width(const void* data, std::size_t width, std::size_t count,
                      std::uint64_t* hashes);
void hash_slices(std::span<const ByteSlice> slices, std::uint64_t* hashes);

// The words whose bits under `mask` lie from `first` to `last`, counted modulo 2^64.
struct WordRange {
  std::uint64_t mask;
  std::uint64_t first;
  std::uint64_t last;

  [[nodiscard]] constexpr bool contains(std::uint64_t word) const {
    return (word & mask) - first <= last - first;
  }
};

// Loops over `count` 64-bit words at any alignment.
struct WordKernels {
  // Hashes the low 2, 4 or 8 bytes of each word. `hashes` may be `words`.
  void (*hash_words)(const void* words, std::size_t count, std::size_t size, std::uint64_t* hashes);
  // Sets the bit of each word that is outside `range`, and leaves the other bits as they are.
  void (*mark_outliers)(const void* words, std::size_t count, const WordRange& range,
                        std::uint64_t* bits);
};

// Returns the kernels of the active target.
const WordKernels& find_word_kernels();

}  // namespace bloomline::detail::parquet
