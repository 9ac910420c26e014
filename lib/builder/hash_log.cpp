#include "builder/hash_log.hpp"

#include "base/memory.hpp"

namespace bloomline::detail {

// The header of an allocation. The hashes follow it.
struct HashLog::Segment {
  Segment* previous;
  std::size_t size_bytes;

  std::uint64_t* get_entries() noexcept { return reinterpret_cast<std::uint64_t*>(this + 1); }
  [[nodiscard]] std::size_t get_capacity() const noexcept {
    return (size_bytes - sizeof(Segment)) / sizeof(std::uint64_t);
  }
};

void HashLog::grow(std::size_t max_capacity) {
  assert(get_free_count() == 0 && max_capacity > capacity_);
  std::size_t size_bytes = sizeof(Segment) + (max_capacity - capacity_) * sizeof(std::uint64_t);
  // Faults on small pages cost more than the rest of an append.
  if (is_mapped(size_bytes, memory_)) size_bytes -= size_bytes % kHugePageBytes;
  last_segment_ = new (allocate_bytes(size_bytes, memory_, alignof(Segment)))
      Segment{last_segment_, size_bytes};
  capacity_ += last_segment_->get_capacity();
  cursor_.next = cursor_.end = window_start_ = last_segment_->get_entries();
  segment_end_ = window_start_ + last_segment_->get_capacity();
}

std::size_t HashLog::append(const HashSpan& hashes) noexcept {
  const std::size_t count = std::min(hashes.count, get_free_count());
  if (count != 0) std::memcpy(cursor_.next, hashes.data, count * sizeof(std::uint64_t));
  window_start_ = cursor_.next += count;
  // A window of one chunk is still in L1 when the owner reads it.
  cursor_.end = cursor_.next + std::min(kChunkSize, get_free_count());
  return count;
}

void HashLog::clear() noexcept {
  while (last_segment_ != nullptr) {
    Segment* const segment = last_segment_;
    last_segment_ = segment->previous;
    free_bytes(segment, segment->size_bytes, memory_, alignof(Segment));
  }
  cursor_.next = cursor_.end = window_start_ = segment_end_ = nullptr;
  capacity_ = 0;
}

// The newest segment comes first, because it is the most likely to be in the cache.
void HashLog::for_each_span(HashVisitor visit) const {
  for (Segment* segment = last_segment_; segment != nullptr; segment = segment->previous) {
    const std::size_t free_count = segment == last_segment_ ? get_free_count() : 0;
    visit({segment->get_entries(), segment->get_capacity() - free_count});
  }
}

std::size_t HashLog::get_memory_bytes() const noexcept {
  std::size_t size_bytes = 0;
  for (const Segment* segment = last_segment_; segment != nullptr; segment = segment->previous) {
    size_bytes += segment->size_bytes;
  }
  return size_bytes;
}

}  // namespace bloomline::detail
