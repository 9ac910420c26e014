// XXH64 of a chunk of strings. Its branches on the length cost more than its arithmetic, so strings
// of equal length are hashed together, by a loop that is compiled for that length.
#include <algorithm>
#include <utility>

#include "base/bits.hpp"
#include "parquet/hash.hpp"

namespace bloomline::detail::parquet {
namespace {

// Longer strings share one loop.
constexpr std::size_t kLongSize = 33;

template <std::size_t kSize>
struct LengthLoops {
  [[gnu::always_inline]] static std::uint64_t hash_slice(const ByteSlice& slice) {
    return hash_plain(slice.data, kSize == kLongSize ? slice.size : kSize);
  }

  // Hashes the strings of this length from `index` on, and returns the index of the first other.
  [[gnu::flatten]] static std::size_t hash_run(std::span<const ByteSlice> slices, std::size_t index,
                                               std::uint64_t* hashes) {
    for (; index < slices.size() && std::min(slices[index].size, kLongSize) == kSize; ++index) {
      hashes[index] = hash_slice(slices[index]);
    }
    return index;
  }

  // Hashes the list that starts at `index`. `hashes` holds its links, and slices.size() ends it.
  [[gnu::flatten]] static void hash_list(std::span<const ByteSlice> slices, std::size_t index,
                                         std::uint64_t* hashes) {
    while (index != slices.size()) index = std::exchange(hashes[index], hash_slice(slices[index]));
  }

  [[gnu::flatten]] static void hash_array(const void* data, std::size_t width, std::size_t count,
                                          std::uint64_t* hashes) {
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = hash_slice({offset_bytes(data, i * width), width});
    }
  }
};

struct LoopTableEntry {
  decltype(&LengthLoops<0>::hash_run) hash_run;
  decltype(&LengthLoops<0>::hash_list) hash_list;
  decltype(&LengthLoops<0>::hash_array) hash_array;
};

template <std::size_t... kSizes>
constexpr auto make_loop_table(std::index_sequence<kSizes...>) {
  return std::array{LoopTableEntry{LengthLoops<kSizes>::hash_run, LengthLoops<kSizes>::hash_list,
                                   LengthLoops<kSizes>::hash_array}...};
}

const LoopTableEntry& get_loops(std::size_t size) {
  static constexpr auto kTable = make_loop_table(std::make_index_sequence<kLongSize + 1>());
  return kTable[std::min(size, kLongSize)];
}

// Estimates from the first strings whether runs of one length are short.
bool has_mixed_lengths(std::span<const ByteSlice> slices) {
  constexpr std::size_t kSampleSize = 32;
  if (slices.size() < 4 * kSampleSize) return false;
  std::size_t change_count = 0;
  for (std::size_t i = 0; i < kSampleSize; ++i) {
    change_count += slices[i].size != slices[i + 1].size;
  }
  return change_count > kSampleSize / 4;
}

}  // namespace

void hash_fixed_width(const void* data, std::size_t width, std::size_t count,
                      std::uint64_t* hashes) {
  get_loops(width).hash_array(data, width, count, hashes);
}

void hash_slices(std::span<const ByteSlice> slices, std::uint64_t* hashes) {
  const std::size_t count = slices.size();
  if (!has_mixed_lengths(slices)) {
    for (std::size_t i = 0; i < count;) i = get_loops(slices[i].size).hash_run(slices, i, hashes);
    return;
  }
  // A bucket sort by length. Each bucket is a linked list whose links are stored in `hashes`.
  std::array<std::size_t, 128> list_heads;
  list_heads.fill(count);
  for (std::size_t i = count; i-- > 0;) {
    __builtin_prefetch(slices[i].data);
    hashes[i] = std::exchange(list_heads[std::min(slices[i].size, list_heads.size() - 1)], i);
  }
  for (std::size_t size = 0; size < list_heads.size(); ++size) {
    if (list_heads[size] != count) get_loops(size).hash_list(slices, list_heads[size], hashes);
  }
}

}  // namespace bloomline::detail::parquet
