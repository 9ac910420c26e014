// Many threads on one filter. Checks take no lock, and neither do the adds of a layout whose key is
// one atomic word. For the default layout that would take k atomic ORs, about 27 ns a key. So a
// writer mixes, prefetches and sorts a chunk of keys without a lock, and then locks one partition
// at a time for the updates of blocks that are already in its cache.
#include <cassert>
#include <mutex>
#include <numeric>
#include <utility>

#include "base/bits.hpp"
#include "batch/driver.hpp"
#include "batch/partition_lock.hpp"

namespace bloomline::detail {
namespace {

// Prefetches for ownership, so that the store needs no second coherence request.
void prefetch_for_write(const void* address) {
#ifdef __x86_64__
  // Compilers emit this only for CPUs that advertise it, although others treat it as a no-op.
  asm volatile("prefetchw %0" : : "m"(*static_cast<const char*>(address)));
#else
  __builtin_prefetch(address, 1);
#endif
}

// From a block index to its partition.
int get_partition_shift(const FilterData& filter) {
  return std::bit_width((filter.block_count - 1) / kLockPartitionCount);
}

// The keys of a chunk, sorted by partition with a counting sort. It is stable, so a repeat follows
// its first occurrence.
class PartitionedChunk {
 public:
  PartitionedChunk(const FilterStorage& filter, const HashSpan& hashes) : filter_(filter) {
    assert(hashes.count >= 1 && hashes.count <= kChunkSize);
    get_kernels(filter).locate(filter, hashes, keys_.block_indices.data(), keys_.probes.data());
    const int shift = get_partition_shift(filter);
    const std::size_t key_count = hashes.count;
    // The cache misses are most of an add, so they are spread over both passes of the sort. The
    // load limits the outstanding prefetches. A CPU drops those beyond its limit, and each dropped
    // one would cost a whole miss under a lock.
    const auto get_block = [&, blocks = filter.blocks](std::size_t key) {
      return blocks + std::size_t{keys_.block_indices[std::min(key, key_count - 1)]} * kBlockBytes;
    };
    for (std::size_t i = 0; i < std::min(kLockPrefetchKeys, key_count); ++i) {
      prefetch_for_write(get_block(i));
    }
    const auto for_each_key = [&](std::size_t first_loaded_key, auto visit) {
      for (std::size_t i = 0; i < key_count / 2; ++i) {
        prefetch_for_write(get_block(first_loaded_key + i + kLockPrefetchKeys));
        auto* const word = reinterpret_cast<std::uint32_t*>(get_block(first_loaded_key + i));
        static_cast<void>(std::atomic_ref(*word).load(std::memory_order_relaxed));
        visit(2 * i);
        visit(2 * i + 1);
      }
      if (key_count % 2 != 0) visit(key_count - 1);
    };
    // In one pass, each load of a count would wait for the store of the key before it.
    std::array<std::uint32_t, kChunkSize> ranks;
    std::array<std::uint32_t, kLockPartitionCount> counts{};
    for_each_key(0, [&](std::size_t i) { ranks[i] = counts[keys_.block_indices[i] >> shift]++; });
    std::partial_sum(counts.begin(), counts.end(), starts_.begin() + 1);
    for_each_key(key_count / 2, [&](std::size_t i) {
      order_[starts_[keys_.block_indices[i] >> shift] + ranks[i]] = static_cast<std::uint16_t>(i);
    });
    // Writers start at different partitions.
    rotation_ = static_cast<int>(keys_.block_indices[0] >> shift);
  }

  // Bit i is set if the partition that this writer visits in position i has keys.
  [[nodiscard]] std::uint32_t get_occupied_mask() const {
    static_assert(kLockPartitionCount == 32);
    std::uint32_t mask = 0;
    for (std::size_t i = 0; i < kLockPartitionCount; ++i) {
      mask |= std::uint32_t{starts_[i] != starts_[i + 1]} << i;
    }
    return std::rotr(mask, rotation_);
  }

  // Updates the partition of the lowest bit of `mask`.
  // Returns false if the partition is locked and `should_wait` is not set.
  bool update_partition(std::uint32_t mask, bool should_wait, std::uint8_t* results) const {
    const std::size_t partition = get_partition(mask);
    PartitionLock lock(filter_.get_lock(partition));
    if (should_wait) {
      lock.lock();
    } else if (!lock.try_lock()) {
      return false;
    }
    const std::scoped_lock guard(std::adopt_lock, lock);
    prefetch_for_write(&filter_.get_lock(get_partition(mask & (mask - 1))));
    get_kernels(filter_).check_and_add_located(filter_, keys_, get_keys(partition), results);
    return true;
  }

 private:
  [[nodiscard]] std::size_t get_partition(std::uint32_t mask) const {
    return static_cast<std::size_t>(std::countr_zero(mask) + rotation_) % kLockPartitionCount;
  }

  [[nodiscard]] std::span<const std::uint16_t> get_keys(std::size_t partition) const {
    return {order_.data() + starts_[partition], order_.data() + starts_[partition + 1]};
  }

  const FilterStorage& filter_;
  LocatedKeys keys_;
  std::array<std::uint16_t, kChunkSize> order_;
  std::array<std::uint32_t, kLockPartitionCount + 1> starts_{};
  int rotation_;
};

// Unless `results` is null, results[i] says whether key i was present.
void add_chunk_locked(const FilterStorage& filter, const HashSpan& hashes, std::uint8_t* results) {
  if (hashes.count == 0) return;
  const PartitionedChunk chunk(filter, hashes);
  std::uint32_t pending_mask = chunk.get_occupied_mask();
  // A locked partition is skipped, until only locked ones remain.
  for (bool should_wait = false; pending_mask != 0;) {
    const std::uint32_t previous_mask = pending_mask;
    for (std::uint32_t remaining_mask = pending_mask; remaining_mask != 0;
         remaining_mask &= remaining_mask - 1) {
      if (chunk.update_partition(remaining_mask, std::exchange(should_wait, false), results)) {
        pending_mask &= ~(remaining_mask & (0 - remaining_mask));
      }
    }
    should_wait = pending_mask == previous_mask;
  }
}

}  // namespace

std::size_t check_column_concurrent(const FilterData& filter, const ColumnData& column,
                                    const ResultSpan& results) {
  return check_with_kernel(filter, get_kernels(filter).check_concurrent, column, results);
}

bool check_hash_concurrent(const FilterData& filter, std::uint64_t hash) noexcept {
  return get_kernels(filter).check_one_concurrent(filter, hash);
}

void add_column_concurrent(const FilterStorage& filter, const ColumnData& column) {
  constexpr const char* kCall = "add_batch_concurrent";
  const Kernels& kernels = get_kernels(filter);
  if (kernels.add_lock_free != nullptr) {
    update_with_kernel(kCall, filter, kernels.add_lock_free, column);
    return;
  }
  const KeyColumns keys{*kernels.columns, column};
  validate_keys(kCall, keys);
  // Repeats::ignore would add the table of a dictionary to the stack that add_chunk_locked needs.
  for_each_hash_chunk(keys,
                      column.encoding == RowEncoding::dictionary ? Repeats::keep : Repeats::ignore,
                      [&](const HashSpan& hashes) { add_chunk_locked(filter, hashes, nullptr); });
}

std::size_t check_and_add_column_concurrent(const FilterStorage& filter, const ColumnData& column,
                                            std::span<std::uint8_t> bitmap) {
  const Kernels& kernels = get_kernels(filter);
  if (kernels.check_and_add_lock_free != nullptr) {
    return check_and_add_with_kernel(filter, kernels.check_and_add_lock_free, column, bitmap);
  }
  return check_and_add_rows(
      {*kernels.columns, column}, bitmap, [&](const HashSpan& hashes, std::uint8_t* bits) {
        std::array<std::uint8_t, kChunkSize> results{};
        add_chunk_locked(filter, hashes, results.data());
        for (std::size_t i = 0; i < ceil_div(hashes.count, 8); ++i) {
          bits[i] = pack_bytes_to_bits(load_unaligned<std::uint64_t>(results.data(), i));
        }
      });
}

bool check_and_add_hash_concurrent(const FilterStorage& filter, std::uint64_t hash) noexcept {
  const Kernels& kernels = get_kernels(filter);
  if (kernels.check_and_add_one_lock_free != nullptr) {
    return kernels.check_and_add_one_lock_free(filter, hash);
  }
  // This also takes the cache miss outside the lock.
  if (kernels.check_one_concurrent(filter, hash)) return true;
  const auto offset = static_cast<std::size_t>(kernels.find_address(filter, hash) - filter.blocks);
  PartitionLock lock(filter.get_lock(offset / kBlockBytes >> get_partition_shift(filter)));
  const std::scoped_lock guard(lock);
  return kernels.check_and_add_one_locked(filter, hash);
}

}  // namespace bloomline::detail
