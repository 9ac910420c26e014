// An exact set of hashes that lie close together, with a bit for each value between their bounds.
#pragma once

#include <vector>

#include "bloomline/bytes.hpp"
#include "bloomline/detail/builder_data.hpp"
#include "set/hash_set.hpp"

namespace bloomline::detail {

// Bit i stands for min_hash + i. The bit after the last is always clear, and every hash outside the
// bounds is clamped to it, so a check has no branch.
class RangeBitmap {
 public:
  // `bounds` is not empty, and its span is at most kMaxBitmapSpan. `bits` is a result of
  // get_bytes() for those bounds, or is empty for an empty set.
  RangeBitmap(const HashBounds& bounds, std::pmr::memory_resource* memory, Bytes bits = {});
  RangeBitmap(const RangeBitmap&) = delete;
  RangeBitmap& operator=(const RangeBitmap&) = delete;
  ~RangeBitmap();

  // `hashes` lie within the bounds.
  void add_hashes(const HashSpan& hashes) noexcept;

  // Writes (hashes.count + 7) / 8 bytes of results to `results`.
  void check_hashes(const ColumnKernels& kernels, const HashSpan& hashes,
                    std::uint8_t* results) const noexcept;
  // Returns whether a hash lies in `range`, which is within the bounds and not empty.
  [[nodiscard]] bool check_range(const HashBounds& range) const noexcept;

  [[nodiscard]] std::size_t count_hashes() const;
  // Both are in ascending order. A span has at most `max_span_size` hashes, on the stack.
  void for_each_span(HashVisitor visit, std::size_t max_span_size = kDefaultSpanSize) const;
  [[nodiscard]] std::vector<std::int64_t> list_hashes() const;

  // The bytes that hold the bits from min_hash to max_hash.
  [[nodiscard]] Bytes get_bytes() const noexcept { return {words_, ceil_div(bit_count_, 8)}; }

  [[nodiscard]] std::size_t get_memory_bytes() const noexcept { return 8 * get_word_count(); }

 private:
  [[nodiscard]] std::size_t get_word_count() const noexcept { return bit_count_ / 64 + 1; }
  [[nodiscard]] std::uint64_t get_offset(std::int64_t hash) const noexcept {
    return static_cast<std::uint64_t>(hash) - min_hash_;
  }

  std::uint64_t min_hash_;
  std::size_t bit_count_;
  std::pmr::memory_resource* memory_;
  std::uint64_t* words_;  // Owned.
};

}  // namespace bloomline::detail
