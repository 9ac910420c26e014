// The arguments and results of the sizing calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>

#include "bloomline/detail/cpp_standard.hpp"

namespace bloomline {

/// The class of a filter. The values are those of the stored format.
enum class Kind : std::uint8_t {
  blocked = 1,       ///< `Filter`.
  counting = 2,      ///< `CountingFilter`.
  parquet = 3,       ///< `ParquetFilter`, which is stored in Parquet's format.
  scalable = 4,      ///< `ScalableFilter`.
  exact_set = 5,     ///< The state of the command's `dedup`, which only the command opens.
  filter_index = 8,  ///< `FilterIndex`.
};

/// Where a key's bits lie inside its 64-byte block.
enum class Layout : std::uint8_t {
  cache_line = 0,        ///< Spread over the block. It needs the least memory for an FPR.
  register_blocked = 1,  ///< Four bits in one 64-bit word. It is faster, for FPRs of 0.1% or more.
};

/// What the writer declares the keys to be. It is stored for readers and changes no result.
enum class KeyKind : std::uint8_t {
  unspecified = 0,  ///< Not declared.
  text = 1,         ///< Strings.
  numbers = 2,      ///< Integers and floats.
};

/// What the writer did to text keys before it added them. The library stores it and does not apply
/// it: a reader must do the same to its keys, and state that when it opens the filter.
/// docs/format.md defines both steps.
struct KeyNormalization {
  bool ignore_case = false;  ///< The keys were case-folded.
  bool trim = false;         ///< Leading and trailing spaces were removed.

  /// Compares both fields.
  friend bool operator==(const KeyNormalization&, const KeyNormalization&) = default;
};

/// The size of a block, which is one cache line.
inline constexpr std::size_t kBlockBytes = 64;

/// The size of the largest filter: 31 GiB of blocks.
inline constexpr std::uint64_t kMaxBytes = std::uint64_t{31} << 30;

/// The value of a `max_bytes` parameter that sets no limit.
inline constexpr std::uint64_t kNoByteLimit = ~std::uint64_t{0};

/// Optional settings of a sizing call.
struct Options {
  /// Changes which absent keys check present. Filters combine only if their seeds are equal. Every
  /// value is as good as any other.
  std::uint64_t seed = 0;

  /// The number of probes per key: 4, 8, 12 or 16, and 4 for `Layout::register_blocked`. Zero lets
  /// the sizing call choose.
  int k = 0;

  /// Makes any two filters with this option, one seed and one layout combine, whatever their key
  /// counts and FPRs. The size rounds up to a power of two, and `k` defaults to a fixed value.
  bool mergeable = false;

  /// Stored with the filter, for its readers.
  KeyKind key_kind = KeyKind::unspecified;

  /// Supplies all memory. It must outlive the filter and the filter's copies, which use it too.
  /// Null means the system allocator, with huge pages for 2 MiB or more.
  std::pmr::memory_resource* memory = nullptr;

  /// Stored with the filter, for its readers. Filters combine only if it is equal.
  KeyNormalization key_normalization{};

  /// `CountingFilter` supports only the default.
  Layout layout = Layout::cache_line;
};

/// What a sizing call chooses.
struct Shape {
  std::uint64_t size_bytes = 0;        ///< The size of the blocks, without a header.
  int k = 0;                           ///< The number of probes per key.
  Layout layout = Layout::cache_line;  ///< The layout of each block.

  /// Compares all fields.
  friend bool operator==(const Shape&, const Shape&) = default;
};

/// What a filter was sized for.
struct SizingTarget {
  std::uint64_t key_count = 0;  ///< The number of distinct keys.
  double fpr = 0;               ///< The false positive rate with that many keys.

  /// Compares both fields.
  friend bool operator==(const SizingTarget&, const SizingTarget&) = default;
};

}  // namespace bloomline
