// The exact counts of the counters of a CountingFilter that are at 15.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "bloomline/detail/filter_data.hpp"

namespace bloomline::detail {

inline constexpr std::uint64_t kCountersPerBlock = 2 * kBlockBytes;
inline constexpr std::uint32_t kSaturatedCount = 15;
// A count that has reached this never changes again.
inline constexpr std::uint32_t kStuckCount = UINT32_MAX;

// The counts of one block, so that a key needs one lookup for all its counters.
struct OverflowBlock {
  std::array<std::uint32_t, kCountersPerBlock> counts{};  // 0 where there is no entry.
  std::uint32_t entry_count = 0;
};

// A hash table from block indices to OverflowBlock, with linear probing.
class CounterOverflow {
 public:
  struct Slot {
    std::uint32_t block_index = 0;
    OverflowBlock* block = nullptr;  // Owned. Null in an empty slot.
  };

  // `slot_count` is a power of two.
  explicit CounterOverflow(std::pmr::memory_resource* memory,
                           std::size_t slot_count = kMinSlotCount)
      : slots_(slot_count, memory) {}
  CounterOverflow(const CounterOverflow&) = delete;
  CounterOverflow& operator=(const CounterOverflow&) = delete;
  ~CounterOverflow();

  [[nodiscard]] OverflowBlock* find(std::uint32_t block_index) const noexcept {
    return slots_[find_slot(block_index)].block;
  }

  // `count` is at least kSaturatedCount. Throws std::bad_alloc, and is then unchanged.
  void set_count(std::uint64_t counter_index, std::uint32_t count);
  void erase(std::uint64_t counter_index) noexcept;

  [[nodiscard]] std::span<const Slot> get_slots() const noexcept { return slots_; }
  [[nodiscard]] std::uint32_t get_entry_count() const noexcept { return entry_count_; }
  [[nodiscard]] std::size_t get_memory_bytes() const noexcept;

 private:
  static constexpr std::size_t kMinSlotCount = 8;

  [[nodiscard]] std::size_t get_home_slot(std::uint32_t block_index) const noexcept {
    // Fibonacci hashing: the multiplier is 2^32 divided by the golden ratio.
    return (std::uint64_t{block_index * 0x9e3779b9U} * slots_.size()) >> 32;
  }

  // Returns the slot that holds `block_index`, or else the empty slot for it.
  [[nodiscard]] std::size_t find_slot(std::uint32_t block_index) const noexcept {
    std::size_t i = get_home_slot(block_index);
    while (slots_[i].block_index != block_index && slots_[i].block != nullptr) {
      i = (i + 1) & (slots_.size() - 1);
    }
    return i;
  }

  void grow();

  std::pmr::vector<Slot> slots_;  // A power of two, at most a quarter full.
  std::size_t block_count_ = 0;
  std::uint32_t entry_count_ = 0;
};

// Sets one counter of `filter`, and its entry. Throws std::bad_alloc, and the counter is then
// stuck.
void set_exact_count_or_throw(const FilterStorage& filter, std::uint64_t counter_index,
                              std::uint32_t count);

// Likewise, but a failed allocation only makes the counter stuck.
void set_exact_count(const FilterStorage& filter, std::uint64_t counter_index,
                     std::uint32_t count) noexcept;

// Sets one counter of `filter` to 15, without an entry.
void set_stuck(const FilterStorage& filter, std::uint64_t counter_index) noexcept;

void free_overflow_table(const FilterStorage& filter) noexcept;

}  // namespace bloomline::detail
