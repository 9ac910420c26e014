#include "batch/partitioner.hpp"

#include <cassert>
#include <memory>
#include <utility>

#include "base/bits.hpp"
#include "batch/results.hpp"

namespace bloomline::detail {
namespace {

// One pass of a radix sort by block index, into fixed ranges of the scratch memory. The pass is
// stable, so the partition of each key is enough to restore the caller's order of the results.
class Partitioner {
 public:
  // Checks into `bitmap`, or adds if that is null.
  Partitioner(const FilterData& filter, std::span<std::byte> scratch, std::uint8_t* bitmap);

  // Takes at most kChunkSize hashes. It flushes when the scratch memory is full.
  void push(HashSpan hashes);

  // Probes the pending keys.
  void flush();

 private:
  // A partition's index fits a byte, and it has at least 1 MiB of blocks.
  static constexpr std::size_t kMaxPartitionCount = 256;
  static constexpr int kMinShift = 14;

  [[nodiscard]] std::byte* get_start(std::size_t partition) const {
    return hashes_ + partition * stride_;
  }
  // It is not inlined, so that its buffers are not on the stack during a flush.
  [[gnu::noinline]] void scatter_hashes(HashSpan hashes);
  void probe_partition(std::size_t partition);
  [[gnu::noinline]] void write_results();

  const FilterData& filter_;
  const Kernels& kernels_;
  std::uint8_t* bitmap_;
  int shift_;  // From a block index to its partition.
  std::size_t partition_count_;
  std::size_t stride_;  // The bytes between the hashes of adjacent partitions.
  std::byte* hashes_;
  std::uint8_t* key_partitions_;  // Of each pending key, in the caller's order.
  std::size_t pending_count_ = 0;
  std::size_t flushed_count_ = 0;
  std::array<std::byte*, kMaxPartitionCount> ends_{};
};

Partitioner::Partitioner(const FilterData& filter, std::span<std::byte> scratch,
                         std::uint8_t* bitmap)
    : filter_(filter),
      kernels_(get_kernels(filter)),
      bitmap_(bitmap),
      shift_(std::max(std::bit_width((filter.block_count - 1) / kMaxPartitionCount), kMinShift)),
      partition_count_(((filter.block_count - 1) >> shift_) + 1) {
  void* start = scratch.data();
  std::size_t size = scratch.size();
  hashes_ = static_cast<std::byte*>(std::align(64, 0, start, size));
  // An odd number of cache lines, so that the ends of the partitions do not share cache sets.
  stride_ = 64 * ((size / kScratchBytesPerKey / partition_count_ / 8 - 1) | 1);
  key_partitions_ = reinterpret_cast<std::uint8_t*>(get_start(partition_count_));
  for (std::size_t i = 0; i < partition_count_; ++i) ends_[i] = get_start(i);
}

void Partitioner::push(HashSpan hashes) {
  assert(hashes.count <= kChunkSize && 8 * hashes.count <= stride_);
  // Any partition may get the whole chunk.
  for (std::size_t i = 0; i < partition_count_; ++i) {
    if (static_cast<std::size_t>(get_start(i + 1) - ends_[i]) < 8 * hashes.count) flush();
  }
  scatter_hashes(hashes);
}

void Partitioner::scatter_hashes(HashSpan hashes) {
  std::array<std::uint32_t, kChunkSize> block_indices;
  kernels_.locate(filter_, hashes, block_indices.data(), nullptr);
  const int shift = shift_;
  if (bitmap_ != nullptr) {
    std::uint8_t* const key_partitions = key_partitions_ + pending_count_;
    for (std::size_t i = 0; i < hashes.count; ++i) {
      key_partitions[i] = static_cast<std::uint8_t>(block_indices[i] >> shift);
    }
  }
  // In one pass, each load of an end would wait for the store of the key before it.
  std::array<std::byte*, kChunkSize> destinations;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < hashes.count; ++i) {
    std::byte*& end = ends_[block_indices[i] >> shift];
    destinations[i] = std::exchange(end, end + 8);
  }
  // The hardware prefetcher tracks fewer streams than this, and stops at the end of the chunk.
  const auto next_chunk = reinterpret_cast<std::uintptr_t>(hashes.data) + 8 * hashes.count;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < hashes.count; ++i) {
    store_unaligned(hashes[i], destinations[i]);
    __builtin_prefetch(destinations[i] + 64, 1);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be past the input.
    if (i % 8 == 0) __builtin_prefetch(reinterpret_cast<const void*>(next_chunk + 8 * i));
  }
  pending_count_ += hashes.count;
}

// A check leaves a byte for each result at the start of the partition, over hashes it has read.
void Partitioner::probe_partition(std::size_t partition) {
  std::byte* const start = get_start(partition);
  const auto key_count = static_cast<std::size_t>(ends_[partition] - start) / 8;
  const std::size_t first_byte = (partition << shift_) * kBlockBytes;
  const std::size_t size = std::min(kBlockBytes << shift_, filter_.get_size_bytes() - first_byte);
  // Reading the blocks in order is faster than a miss on each, if most will be needed.
  if (key_count >= size / kBlockBytes) {
    const volatile std::byte* const blocks = filter_.blocks + first_byte;
    for (std::size_t offset = 0; offset < size; offset += kBlockBytes) {
      [[maybe_unused]] const std::byte loaded = blocks[offset];
    }
  }
  if (bitmap_ == nullptr) {
    kernels_.add(filter_, {start, key_count, size});
    return;
  }
  for (std::size_t first = 0; first < key_count; first += kInPlaceChunkSize) {
    const std::size_t count = std::min(kInPlaceChunkSize, key_count - first);
    std::array<std::uint64_t, kInPlaceChunkSize / 64> hits;
    kernels_.check(filter_, {start + 8 * first, count, size}, hits.data());
    kernels_.columns->expand_bits(hits.data(), count,
                                  reinterpret_cast<std::uint8_t*>(start + first));
  }
}

// Replays the sort. Only the last flush of a batch ends within a byte.
void Partitioner::write_results() {
  std::array<const std::byte*, kMaxPartitionCount> next_results;
  for (std::size_t i = 0; i < partition_count_; ++i) next_results[i] = get_start(i);
  std::uint8_t* const output = bitmap_ + flushed_count_ / 8;
  const std::uint8_t* const key_partitions = key_partitions_;
  const auto write_byte = [&](std::size_t first, std::size_t count) {
    unsigned bits = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::byte* const result = next_results[key_partitions[first + i]]++;
      bits |= static_cast<unsigned>(*result) << i;
      if (i == 0) __builtin_prefetch(result + 64);
    }
    output[first / 8] = static_cast<std::uint8_t>(bits);
  };
  const std::size_t whole_count = pending_count_ - pending_count_ % 8;
  for (std::size_t first = 0; first < whole_count; first += 8) write_byte(first, 8);
  if (whole_count != pending_count_) write_byte(whole_count, pending_count_ - whole_count);
}

void Partitioner::flush() {
  for (std::size_t i = 0; i < partition_count_; ++i) {
    probe_partition(i);
    ends_[i] = get_start(i);
  }
  if (bitmap_ != nullptr) write_results();
  flushed_count_ += std::exchange(pending_count_, 0);
}

// Probes every key into `bitmap`. It is not inlined, so that it releases its buffers.
[[gnu::noinline]] void probe_partitions(const FilterData& filter, const KeyColumns& keys,
                                        std::span<std::byte> scratch, std::uint8_t* bitmap) {
  Partitioner partitioner(filter, scratch, bitmap);
  BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, keys);
  while (chunk.advance()) partitioner.push(chunk.hash_keys());
  partitioner.flush();
}

}  // namespace

std::size_t check_partitioned(const FilterData& filter, const ColumnData& column,
                              const ResultSpan& results, std::span<std::byte> scratch) {
  assert(results.format == ResultSpan::Format::bitmap);
  const KeyColumns keys{*get_kernels(filter).columns, column};
  require_result_size("check_batch", results, column.selected_count);
  validate_keys("check_batch", keys);
  auto* const bitmap = static_cast<std::uint8_t*>(results.data);
  probe_partitions(filter, keys, scratch, bitmap);

  ResultWriter writer(keys, results);
  BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, keys, kInPlaceChunkSize);
  while (chunk.advance()) {
    writer.write_chunk(chunk.get_first(), chunk.get_count(), bitmap + chunk.get_first() / 8,
                       chunk.get_validity());
  }
  return writer.get_hit_count();
}

void add_partitioned(const FilterData& filter, const ColumnData& column,
                     std::span<std::byte> scratch) {
  const KeyColumns keys{*get_kernels(filter).columns, column};
  validate_keys("add_batch", keys);
  Partitioner partitioner(filter, scratch, nullptr);
  for_each_hash_chunk(keys, Repeats::keep,
                      [&](const HashSpan& hashes) { partitioner.push(hashes); });
  partitioner.flush();
}

}  // namespace bloomline::detail
