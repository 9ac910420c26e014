// FilterStorage: where blocks come from, and how they copy and move.
#include <utility>

#include "base/bits.hpp"
#include "base/memory.hpp"
#include "overflow/overflow_entries.hpp"

namespace bloomline::detail {

FilterStorage::FilterStorage(const FilterData& source, std::pmr::memory_resource* memory)
    : FilterStorage(source, memory, source.block_count) {}

FilterStorage::FilterStorage(const FilterStorage& other)
    : FilterStorage(other, other.memory_,
                    std::max(other.block_count, other.allocated_block_count_)) {}

// It delegates, so that the destructor frees the blocks if copying the overflow entries throws.
FilterStorage::FilterStorage(const FilterData& source, std::pmr::memory_resource* memory,
                             std::uint32_t capacity)
    : FilterStorage() {
  if (source.stored_overflow_count != 0) validate_stored_entries(source);
  const std::size_t size = std::size_t{capacity} * source.block_bytes;
  std::byte* const allocation =
      source.blocks == nullptr ? allocate_zeros(size, memory) : allocate_bytes(size, memory);
  adopt_settings(source, memory);
  blocks = allocation;
  allocated_block_count_ = capacity;
  if (source.blocks == nullptr) return;
  std::memcpy(blocks, source.blocks, get_size_bytes());
  // A table's entries come in the order of its slots. In a smaller table they would form one
  // cluster, and take quadratic time.
  if (source.owner != nullptr && source.owner->overflow != nullptr) {
    auto allocator = make_allocator(memory);
    overflow = allocator.new_object<CounterOverflow>(allocator.resource(),
                                                     source.owner->overflow->get_slots().size());
  }
  for_each_overflow_entry(source, [this](const OverflowEntry& entry) {
    set_exact_count_or_throw(*this, entry.counter_index, static_cast<std::uint32_t>(entry.count));
  });
}

FilterStorage::FilterStorage(FilterStorage&& other) noexcept { move_from(other); }

FilterStorage& FilterStorage::operator=(const FilterStorage& other) {
  if (this != &other) *this = FilterStorage(other);
  return *this;
}

FilterStorage& FilterStorage::operator=(FilterStorage&& other) noexcept {
  if (this != &other) {
    release();
    move_from(other);
  }
  return *this;
}

FilterStorage::~FilterStorage() { release(); }

FilterStorage FilterStorage::make_pass_all(const FilterData& prototype,
                                           std::pmr::memory_resource* memory) noexcept {
  FilterStorage filter;
  filter.adopt_settings(prototype, memory);
  filter.blocks = filter.inline_block_.data();
  filter.set_pass_all();
  return filter;
}

void FilterStorage::set_pass_all() noexcept {
  block_count = 1;
  std::memset(blocks, 0xff, block_bytes);
}

void FilterStorage::clear() noexcept {
  block_count = std::max(block_count, allocated_block_count_);
  std::memset(blocks, 0, get_size_bytes());
  free_overflow_table(*this);
}

void FilterStorage::adopt_settings(const FilterData& source,
                                   std::pmr::memory_resource* memory) noexcept {
  static_cast<FilterData&>(*this) = source;
  owner = this;
  stored_overflow_count = 0;
  memory_ = memory;
}

void FilterStorage::release() noexcept {
  if (overflow != nullptr) free_overflow_table(*this);
  if (allocated_block_count_ == 0) return;
  free_bytes(blocks, std::size_t{allocated_block_count_} * block_bytes, memory_);
}

void FilterStorage::move_from(FilterStorage& other) noexcept {
  adopt_settings(other, other.memory_);
  overflow = std::exchange(other.overflow, nullptr);
  allocated_block_count_ = std::exchange(other.allocated_block_count_, 0);
  if (allocated_block_count_ == 0) {
    inline_block_ = other.inline_block_;
    blocks = inline_block_.data();
  }
  other.inline_block_.fill(std::byte{0xff});
  other.blocks = other.inline_block_.data();
  other.block_count = 1;
}

}  // namespace bloomline::detail
