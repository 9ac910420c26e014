#include "builder/hash_log.hpp"

#include <algorithm>

#include "base/bits.hpp"
#include "base/memory.hpp"

namespace bloomline::detail {

// Page faults cost more than the rest of an append, so from this many entries on, segments are
// whole huge pages. The unused part of one then adds at most 14 bytes for each entry.
constexpr std::size_t kMinEntriesForHugePages = kHugePageBytes / 14;

// The header of an allocation. The hashes follow it.
struct HashLog::Segment {
  Segment* previous;
  std::size_t size_bytes;
  std::size_t entry_count;

  std::uint64_t* get_entries() noexcept { return reinterpret_cast<std::uint64_t*>(this + 1); }
  [[nodiscard]] std::size_t get_free_count() const noexcept {
    return (size_bytes - sizeof(Segment)) / sizeof(std::uint64_t) - entry_count;
  }
};

void HashLog::add_segment(std::size_t expected_entry_count) {
  const std::size_t capacity = std::max(expected_entry_count - entry_count_, entry_count_ / 32);
  std::size_t size_bytes = sizeof(Segment) + capacity * sizeof(std::uint64_t);
  if (entry_count_ >= kMinEntriesForHugePages && is_mapped(kHugePageBytes, memory_)) {
    size_bytes = ceil_div(size_bytes, kHugePageBytes) * kHugePageBytes;
  }
  last_segment_ = new (allocate_bytes(size_bytes, memory_)) Segment{last_segment_, size_bytes, 0};
}

void HashLog::append(const HashSpan& hashes, std::size_t expected_entry_count) {
  for (std::size_t first = 0; first < hashes.count;) {
    if (last_segment_ == nullptr || last_segment_->get_free_count() == 0) {
      add_segment(expected_entry_count);
    }
    Segment& segment = *last_segment_;
    const std::size_t count = std::min(hashes.count - first, segment.get_free_count());
    std::memcpy(segment.get_entries() + segment.entry_count,
                offset_bytes(hashes.data, first * sizeof(std::uint64_t)),
                count * sizeof(std::uint64_t));
    segment.entry_count += count;
    entry_count_ += count;
    first += count;
  }
}

void HashLog::clear() noexcept {
  while (last_segment_ != nullptr) {
    Segment* const segment = last_segment_;
    last_segment_ = segment->previous;
    free_bytes(segment, segment->size_bytes, memory_);
  }
  entry_count_ = 0;
}

// The newest segment comes first, because it is the most likely to be in the cache.
void HashLog::for_each_span(HashVisitor visit) const {
  for (Segment* segment = last_segment_; segment != nullptr; segment = segment->previous) {
    visit({segment->get_entries(), segment->entry_count});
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
