// The textbook Bloom filter.
#pragma once

#include <vector>

#include "bloomline/error.hpp"
#include "bloomline/key.hpp"

namespace bloomline {

/// The textbook filter: m bits, and k probes anywhere in them. It is the baseline for what blocking
/// costs and gains. It is a value, and one that was moved from passes every key. Any number of
/// threads may make const calls at once, and a non-const call needs exclusive access.
class BLOOMLINE_API ClassicFilter {
 public:
  /// Makes an empty filter of `bit_count` bits. Throws unless `bit_count` is from 1 to
  /// `8 * kMaxBytes`, and `k` from 1 to 64.
  ClassicFilter(std::uint64_t bit_count, int k, std::uint64_t seed = 0);

  /// Makes an empty filter whose mean FPR is at most `fpr` with `key_count` distinct keys. Throws
  /// unless `fpr` is in (0, 1) and reachable.
  [[nodiscard]] static ClassicFilter for_fpr(std::uint64_t key_count, double fpr,
                                             std::uint64_t seed = 0);

  /// Makes an empty filter of about `key_count * bits_per_key` bits, with the best `k`.
  [[nodiscard]] static ClassicFilter for_bits_per_key(std::uint64_t key_count, double bits_per_key,
                                                      std::uint64_t seed = 0);

  /// Returns (m / n) ln 2, rounded, for m bits and n keys.
  [[nodiscard]] static int best_k(std::uint64_t bit_count, std::uint64_t key_count) noexcept;

  /// Returns (1 - e^(-kn / m))^k, for m bits and n keys.
  [[nodiscard]] static double model_fpr(std::uint64_t bit_count, int k,
                                        std::uint64_t key_count) noexcept;

  /// Adds `key`.
  template <Key K>
  void add(const K& key) noexcept {
    add_hash(hash(key));
  }
  void add(detail::MutableCharArray auto&&) = delete;

  /// Returns false only if `key` was never added.
  template <Key K>
  [[nodiscard]] bool check(const K& key) const noexcept {
    return check_hash(hash(key));
  }
  bool check(detail::MutableCharArray auto&&) const = delete;

  /// Returns m.
  [[nodiscard]] std::uint64_t size_bits() const noexcept { return bit_count_; }

  /// Returns the memory of the bits.
  [[nodiscard]] std::size_t size_bytes() const noexcept { return bits_.size(); }

  /// Returns the number of probes per key.
  [[nodiscard]] int k() const noexcept { return k_; }

  /// Compares the bits, `k` and the seed.
  friend bool operator==(const ClassicFilter&, const ClassicFilter&) = default;

 private:
  void add_hash(std::uint64_t hash) noexcept;
  [[nodiscard]] bool check_hash(std::uint64_t hash) const noexcept;

  std::uint64_t bit_count_;
  int k_;
  std::uint64_t mixed_seed_;
  std::vector<std::uint8_t> bits_;
};

}  // namespace bloomline
