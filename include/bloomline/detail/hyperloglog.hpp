// Not public: estimates the number of distinct hashes, for FilterBuilder and the command.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "bloomline/detail/cpp_standard.hpp"
#include "bloomline/detail/export.h"

namespace bloomline::detail {

struct SummaryKernels;

// The estimate depends only on the seed and the set of hashes, never decreases, and is the same on
// every CPU. Its standard error is 1.04 / sqrt(kRegisterCount), or 1.6%.
class BLOOMLINE_API HyperLogLog {
 public:
  static constexpr int kIndexBits = 12;
  static constexpr std::size_t kRegisterCount = std::size_t{1} << kIndexBits;
  using Registers = std::array<std::uint8_t, kRegisterCount>;

  explicit HyperLogLog(std::uint64_t seed = 0);

  // Adds `count` 64-bit hashes at any alignment.
  void add_hashes(const void* hashes, std::size_t count) noexcept;
  // Adds the hashes of `other`, which has the same seed.
  void merge(const HyperLogLog& other) noexcept;
  // It reads all registers, in about 0.3 microseconds.
  [[nodiscard]] std::uint64_t estimate_count() const noexcept;

 private:
  const SummaryKernels* kernels_;
  std::uint64_t mixed_seed_;
  Registers ranks_{};
};

}  // namespace bloomline::detail
