// The thresholds that decide between strategies, each with its reason. They change speed only.
#pragma once

#include <cstddef>

namespace bloomline::detail {

// Above this size a filter exceeds L2, and prefetching gains more than it costs.
inline constexpr std::size_t kMinPrefetchBytes = std::size_t{512} << 10;

// CPUs without AVX-512 have a small L2, and interleaved prefetches are cheap. So from this batch
// size on, they prefetch from a smaller filter size.
inline constexpr std::size_t kMinLongBatchSize = 256;
inline constexpr std::size_t kMinInterleavedCheckPrefetchBytes = std::size_t{128} << 10;
inline constexpr std::size_t kMinInterleavedUpdatePrefetchBytes = std::size_t{320} << 10;

// Above this size, most blocks are in DRAM.
inline constexpr std::size_t kLastLevelCacheBytes = std::size_t{16} << 20;

// Prefetch distances, in groups of 16 keys. DRAM needs about 100 outstanding loads. For a filter in
// L3, that many make an add 40% slower than 32 do.
inline constexpr std::size_t kDramPrefetchDistance = 7;
inline constexpr std::size_t kCachePrefetchDistance = 3;

// When blocks come from DRAM, the hardware prefetcher falls behind on the hashes too.
inline constexpr std::size_t kInputPrefetchDistance = 16;

// From these key counts on, a partial group locates all its keys in vectors before it accesses a
// block. That has a fixed latency, which costs updates more than checks.
inline constexpr std::size_t kMinLocatedCheckCount = 4;
inline constexpr std::size_t kMinLocatedUpdateCount = 5;

// Up to this many keys in many filters are prefetched across filters. The distance is in keys, and
// is at least one filter. Each filter has other pages, and a longer one takes more time.
inline constexpr std::size_t kMaxMultiFilterKeys = 64;
inline constexpr std::size_t kMultiFilterPrefetchKeys = 24;

// Sorting a batch by block costs about half a cache miss for each key, so the filter must be far
// larger than the caches.
inline constexpr std::size_t kMinPartitionedFilterBytes = std::size_t{64} << 20;

// A dictionary is probed once for each value, and its rows look up the results, if it has at least
// this many rows per value. The result bitmap is on the stack, which limits the number of values.
inline constexpr std::size_t kMinRowsPerDictionaryValue = 2;
inline constexpr std::size_t kMaxDictionaryTableSize = std::size_t{1} << 17;

// Fewer strings than this are hashed one by one, because the passes over a tile have a fixed cost.
inline constexpr std::size_t kMinTiledStringCount = 32;
// The stack limit of a call with 64 keys does not allow both those passes and a copy of the tile.
inline constexpr std::size_t kMinCopiedTiledStringCount = 65;

// The prefetch distances of a concurrent writer, in groups. That of locks is short, so that another
// writer rarely takes a lock's cache line between the prefetch and the use.
inline constexpr std::size_t kLockedBlockPrefetchDistance = 5;
inline constexpr std::size_t kLockPrefetchDistance = 2;

}  // namespace bloomline::detail
