#include "overflow/overflow_table.hpp"

#include <algorithm>
#include <utility>

#include "base/memory.hpp"

namespace bloomline::detail {
namespace {

void set_counter(const FilterStorage& filter, std::uint64_t counter_index, std::uint32_t value) {
  std::byte& pair = filter.blocks[counter_index / 2];
  const auto shift = static_cast<int>(4 * (counter_index % 2));
  pair = (pair & ~(std::byte{15} << shift)) | static_cast<std::byte>(value) << shift;
}

void erase_entry(const FilterStorage& filter, std::uint64_t counter_index) noexcept {
  if (filter.overflow == nullptr) return;
  filter.overflow->erase(counter_index);
  if (filter.overflow->get_entry_count() == 0) free_overflow_table(filter);
}

}  // namespace

CounterOverflow::~CounterOverflow() {
  for (const Slot& slot : slots_) {
    if (slot.block != nullptr) slots_.get_allocator().delete_object(slot.block);
  }
}

void CounterOverflow::grow() {
  std::pmr::vector<Slot> old_slots(2 * slots_.size(), slots_.get_allocator());
  slots_.swap(old_slots);
  for (const Slot& slot : old_slots) {
    if (slot.block != nullptr) slots_[find_slot(slot.block_index)] = slot;
  }
}

void CounterOverflow::set_count(std::uint64_t counter_index, std::uint32_t count) {
  const auto block_index = static_cast<std::uint32_t>(counter_index / kCountersPerBlock);
  OverflowBlock* block = find(block_index);
  const bool is_new = block == nullptr || block->counts[counter_index % kCountersPerBlock] == 0;
  // The stored header has 32 bits for the number of entries.
  if (is_new && entry_count_ == UINT32_MAX) throw std::bad_alloc();
  if (block == nullptr) {
    if (4 * (block_count_ + 1) > slots_.size()) grow();
    block = slots_.get_allocator().new_object<OverflowBlock>();
    slots_[find_slot(block_index)] = {block_index, block};
    ++block_count_;
  }
  block->counts[counter_index % kCountersPerBlock] = count;
  block->entry_count += is_new;
  entry_count_ += is_new;
}

void CounterOverflow::erase(std::uint64_t counter_index) noexcept {
  std::size_t vacant_index =
      find_slot(static_cast<std::uint32_t>(counter_index / kCountersPerBlock));
  OverflowBlock* const block = slots_[vacant_index].block;
  if (block == nullptr) return;
  if (std::exchange(block->counts[counter_index % kCountersPerBlock], 0) == 0) return;
  --entry_count_;
  if (--block->entry_count != 0) return;
  slots_.get_allocator().delete_object(block);
  --block_count_;
  // Each later slot of the cluster moves into the vacant one, unless that would be before its home
  // slot.
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t i = (vacant_index + 1) & mask; slots_[i].block != nullptr; i = (i + 1) & mask) {
    if (((i - get_home_slot(slots_[i].block_index)) & mask) >= ((i - vacant_index) & mask)) {
      slots_[std::exchange(vacant_index, i)] = slots_[i];
    }
  }
  slots_[vacant_index] = {};
}

std::size_t CounterOverflow::get_memory_bytes() const noexcept {
  return sizeof *this + slots_.size() * sizeof(Slot) + block_count_ * sizeof(OverflowBlock);
}

void set_exact_count_or_throw(const FilterStorage& filter, std::uint64_t counter_index,
                              std::uint32_t count) {
  set_counter(filter, counter_index, std::min(count, kSaturatedCount));
  if (count < kSaturatedCount) {
    erase_entry(filter, counter_index);
    return;
  }
  if (filter.overflow == nullptr) {
    auto allocator = make_allocator(filter.get_memory());
    filter.overflow = allocator.new_object<CounterOverflow>(allocator.resource());
  }
  filter.overflow->set_count(counter_index, count);
}

void set_stuck(const FilterStorage& filter, std::uint64_t counter_index) noexcept {
  set_counter(filter, counter_index, kSaturatedCount);
  erase_entry(filter, counter_index);
}

void set_exact_count(const FilterStorage& filter, std::uint64_t counter_index,
                     std::uint32_t count) noexcept {
  try {
    set_exact_count_or_throw(filter, counter_index, count);
  } catch (...) {  // NOLINT(bugprone-empty-catch): a stuck counter is the documented result.
  }
}

void free_overflow_table(const FilterStorage& filter) noexcept {
  if (filter.overflow != nullptr) {
    make_allocator(filter.get_memory()).delete_object(std::exchange(filter.overflow, nullptr));
  }
}

}  // namespace bloomline::detail
