// Not public: estimates the number of distinct hashes, for FilterBuilder and the command.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "bloomline/detail/export.h"

namespace bloomline::detail {

// The estimate depends only on the seed and the set of hashes, never decreases, and is the same on
// every CPU. Its standard error is 1.04 / sqrt(kRegisterCount), or 1.6%.
class BLOOMLINE_API HyperLogLog {
 public:
  explicit HyperLogLog(std::uint64_t seed = 0);

  // Adds `count` 64-bit hashes at any alignment.
  void add_hashes(const void* hashes, std::size_t count) noexcept;
  [[nodiscard]] std::uint64_t estimate_count() const noexcept { return estimate_; }

 private:
  static constexpr int kIndexBits = 12;
  static constexpr std::size_t kRegisterCount = std::size_t{1} << kIndexBits;

  [[nodiscard]] std::uint64_t compute_estimate() const noexcept;

  std::uint64_t salt_;
  std::uint64_t estimate_ = 0;
  std::uint64_t weight_sum_;  // Over all registers, kept current so that an estimate is cheap.
  std::array<std::uint8_t, kRegisterCount> ranks_{};
};

}  // namespace bloomline::detail
