// An exact set of 64-bit hashes with a fixed capacity.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>

#include "base/bits.hpp"
#include "bloomline/detail/function_ref.hpp"
#include "kernels/kernel_table.hpp"

namespace bloomline::detail {

using HashVisitor = FunctionRef<void(const HashSpan& hashes)>;

// The size of the spans into which a container gathers its hashes for a HashVisitor.
inline constexpr std::size_t kDefaultSpanSize = 256;

// Linear probing over buckets of one cache line, with a tag byte for each slot. Nothing is erased,
// so a hash is in the first bucket from its home bucket that was not full when it was inserted. It
// takes 10.7 bytes for each unit of capacity.
//
// The caller passes each hash with its `position`, a uniformly distributed function of it. The high
// bits select the home bucket, so the table is nearly sorted by position.
class HashSet {
 public:
  // Makes a set of capacity 0, which allocates nothing and supports no lookup.
  HashSet() = default;
  // The capacity is rounded up to whole buckets.
  HashSet(std::size_t min_capacity, std::pmr::memory_resource* memory);
  HashSet(HashSet&& other) noexcept { swap(other); }
  HashSet& operator=(HashSet other) noexcept {
    swap(other);
    return *this;
  }
  ~HashSet();

  static constexpr std::size_t compute_capacity(std::size_t size_bytes) {
    return size_bytes / kBlockBytes * kMaxMeanLoad;
  }

  // At a high load, most probes also read the next bucket.
  void prefetch(std::uint64_t position) const noexcept {
    __builtin_prefetch(get_home_bucket(position));
    __builtin_prefetch(get_home_bucket(position) + 1);
  }

  [[nodiscard]] bool contains(std::uint64_t hash, std::uint64_t position) const noexcept {
    return find_vacant_bucket(hash, position) == nullptr;
  }

  // Returns whether `hash` is new. The set must not be full.
  bool insert(std::uint64_t hash, std::uint64_t position) noexcept {
    assert(!is_full());
    Bucket* const bucket = find_vacant_bucket(hash, position);
    if (bucket == nullptr) return false;
    bucket->append(hash, get_tag(position));
    ++entry_count_;
    return true;
  }

  // Visits each hash once, in the order of the buckets.
  // A span has at most `max_span_size` hashes, in a buffer on the stack.
  void for_each_span(HashVisitor visit, std::size_t max_span_size = kDefaultSpanSize) const;

  [[nodiscard]] bool is_full() const noexcept { return entry_count_ == get_capacity(); }
  [[nodiscard]] std::size_t get_entry_count() const noexcept { return entry_count_; }
  [[nodiscard]] std::size_t get_capacity() const noexcept { return bucket_count_ * kMaxMeanLoad; }
  [[nodiscard]] std::size_t get_memory_bytes() const noexcept {
    return bucket_count_ * sizeof(Bucket);
  }

 private:
  static constexpr std::size_t kSlotsPerBucket = 7;
  // It is below kSlotsPerBucket, so some bucket is never full, and every probe ends.
  static constexpr std::size_t kMaxMeanLoad = 6;

  // Slots fill in order. Comparing all tags at once makes the branches of a lookup predictable.
  struct Bucket {
    std::array<std::uint64_t, kSlotsPerBucket> slots;
    std::uint64_t metadata;  // Byte i is the tag of slot i, and byte 7 is the number of used slots.

    [[nodiscard]] std::size_t get_used_count() const noexcept { return metadata >> 56; }

    [[nodiscard]] bool contains(std::uint64_t hash, std::uint64_t tag) const noexcept {
      // The zero-byte test. It can also flag a used slot above a match, but never an unused one.
      constexpr std::uint64_t kTagHighBits = (0x80 * kEachByte) >> 8;
      const std::uint64_t difference = metadata ^ (tag * kEachByte);
      for (std::uint64_t matches = (difference - kEachByte) & ~difference & kTagHighBits;
           matches != 0; matches &= matches - 1) {
        if (slots[static_cast<std::size_t>(std::countr_zero(matches)) / 8] == hash) return true;
      }
      return false;
    }

    void append(std::uint64_t hash, std::uint64_t tag) noexcept {
      const std::size_t slot_index = get_used_count();
      metadata += (tag << (8 * slot_index)) + (std::uint64_t{1} << 56);
      slots[slot_index] = hash;
    }
  };

  // From 0x80 to 0xff, so that it differs from the 0 of an unused slot.
  static std::uint64_t get_tag(std::uint64_t position) noexcept {
    return (position >> 8 & 0x7f) | 0x80;
  }

  [[nodiscard]] Bucket* get_home_bucket(std::uint64_t position) const noexcept {
    assert(bucket_count_ != 0);
    return buckets_ + static_cast<std::size_t>((UInt128{position} * bucket_count_) >> 64);
  }

  // Returns the bucket that would take `hash`, or null if the set holds it.
  [[nodiscard]] Bucket* find_vacant_bucket(std::uint64_t hash,
                                           std::uint64_t position) const noexcept {
    for (Bucket* bucket = get_home_bucket(position); !bucket->contains(hash, get_tag(position));) {
      if (bucket->get_used_count() < kSlotsPerBucket) return bucket;
      if (++bucket == buckets_ + bucket_count_) bucket = buckets_;
    }
    return nullptr;
  }

  void swap(HashSet& other) noexcept;

  std::pmr::memory_resource* memory_ = nullptr;
  Bucket* buckets_ = nullptr;
  std::size_t bucket_count_ = 0;
  std::size_t entry_count_ = 0;
};

// Calls visit(index, hash) for each of `hashes` until it returns false, and prefetch(hash) some
// iterations earlier. Returns the number of calls that returned true.
std::size_t visit_with_prefetch(const HashSpan& hashes, auto prefetch, auto visit) {
  constexpr std::size_t kDistance = 24;
  const auto load_hash = [data = hashes.data](std::size_t index) {
    return load_unaligned<std::uint64_t>(data, index);
  };
  const std::size_t count = hashes.count;
  for (std::size_t i = 0; i < std::min(count, kDistance); ++i) prefetch(load_hash(i));
  for (std::size_t i = 0; i < count; ++i) {
    if (i + kDistance < count) prefetch(load_hash(i + kDistance));
    if (!visit(i, load_hash(i))) return i;
  }
  return count;
}

}  // namespace bloomline::detail
