#include "set/range_bitmap.hpp"

#include <cassert>
#include <utility>

#include "base/bits.hpp"
#include "base/memory.hpp"
#include "base/stack_array.hpp"

namespace bloomline::detail {

RangeBitmap::RangeBitmap(const HashBounds& bounds, std::pmr::memory_resource* memory, Bytes bits)
    : min_hash_(static_cast<std::uint64_t>(bounds.min_hash)),
      bit_count_(bounds.get_span() + 1),
      memory_(memory),
      words_(reinterpret_cast<std::uint64_t*>(allocate_zeros(get_memory_bytes(), memory))) {
  assert(!bounds.is_empty() && bounds.get_span() <= kMaxBitmapSpan);
  assert(bits.empty() || bits.size() == get_bytes().size());
  std::ranges::copy(bits, reinterpret_cast<std::byte*>(words_));
}

RangeBitmap::~RangeBitmap() { free_bytes(words_, get_memory_bytes(), memory_); }

// By bytes, so that sorted keys wait less often for the previous store.
void RangeBitmap::add_hashes(const HashSpan& hashes) noexcept {
  auto* const bytes = reinterpret_cast<std::uint8_t*>(words_);
  const std::uint64_t min_hash = min_hash_;
  const void* const data = hashes.data;
  for (std::size_t i = 0, count = hashes.count; i < count; ++i) {
    const std::uint64_t offset = load_unaligned<std::uint64_t>(data, i) - min_hash;
    assert(offset < bit_count_);
    bytes[offset / 8] |= static_cast<std::uint8_t>(1U << offset % 8);
  }
}

// The offsets are indices into a table of bits, as those of a dictionary are.
void RangeBitmap::check_hashes(const ColumnKernels& kernels, const HashSpan& hashes,
                               std::uint8_t* results) const noexcept {
  auto* const offsets = BLOOMLINE_STACK_ARRAY(std::uint32_t, std::min(kChunkSize, hashes.count));
  for (std::size_t first = 0; first < hashes.count; first += kChunkSize) {
    const std::size_t count = std::min(kChunkSize, hashes.count - first);
    kernels.clamp_offsets({offset_bytes(hashes.data, 8 * first), count}, min_hash_,
                          static_cast<std::uint32_t>(bit_count_), offsets);
    std::array<std::uint64_t, kChunkSize / 64> hits;
    kernels.look_up_bits(words_, bit_count_ + 1, {.count = count, .indices = offsets}, hits.data());
    std::memcpy(results + first / 8, hits.data(), ceil_div(count, 8));
  }
}

bool RangeBitmap::check_range(const HashBounds& range) const noexcept {
  const std::uint64_t first = get_offset(range.min_hash);
  const std::uint64_t last = get_offset(range.max_hash);
  assert(first <= last && last < bit_count_);
  std::uint64_t word = words_[first / 64] >> first % 64 << first % 64;
  for (std::size_t i = first / 64; i < last / 64; word = words_[++i]) {
    if (word != 0) return true;
  }
  return (word & make_low_mask(last % 64 + 1)) != 0;
}

std::size_t RangeBitmap::count_hashes() const {
  return find_column_kernels().count_bits(words_, 64 * get_word_count());
}

void RangeBitmap::for_each_span(HashVisitor visit, std::size_t max_span_size) const {
  auto* const hashes = BLOOMLINE_STACK_ARRAY(std::uint64_t, max_span_size);
  std::size_t count = 0;
  for (std::size_t i = 0, word_count = get_word_count(); i < word_count; ++i) {
    const std::uint64_t first_hash = min_hash_ + 64 * i;
    for (std::uint64_t word = words_[i]; word != 0; word &= word - 1) {
      if (count == max_span_size) visit({hashes, std::exchange(count, 0)});
      hashes[count++] = first_hash + static_cast<std::uint64_t>(std::countr_zero(word));
    }
  }
  if (count != 0) visit({hashes, count});
}

std::vector<std::int64_t> RangeBitmap::list_hashes() const {
  std::vector<std::int64_t> list;
  for_each_span([&](const HashSpan& hashes) {
    list.append_range(std::span(static_cast<const std::int64_t*>(hashes.data), hashes.count));
  });
  return list;
}

}  // namespace bloomline::detail
