// The hash of a string, as docs/format.md specifies. Each target inlines its own copy.
#pragma once

#include "base/bits.hpp"

// A host's own settings or copy of wyhash must not reach stored filters.
#undef WYHASH_CONDOM
#include BLOOMLINE_WYHASH_HEADER

namespace bloomline::detail {

// The seed is always zero. The filter's seed comes in later, so one hash serves every filter, and
// no user's seed can be one of those that weaken wyhash.
[[gnu::always_inline]] inline std::uint64_t call_wyhash(const void* data, std::size_t size) {
  return wyhash(data, size, 0, _wyp);
}

// wyhash in two steps, for callers that avoid its branches. It absorbs 16-byte segments into a
// state, and finishes with two operands from the 1 to 16 bytes that remain.
inline constexpr std::size_t kSegmentBytes = 16;

[[gnu::always_inline]] inline std::uint64_t absorb_segments(const void* data,
                                                            std::size_t segment_count) {
  const auto* segment = static_cast<const std::uint8_t*>(data);
  const auto absorb = [&segment](std::size_t secret_index, std::uint64_t state) {
    segment += kSegmentBytes;
    return _wymix(_wyr8(segment - 16) ^ _wyp[secret_index], _wyr8(segment - 8) ^ state);
  };
  std::uint64_t state = _wyp[0];
  if (segment_count >= 4) {
    std::uint64_t other_state = state;
    for (; segment_count >= 4; segment_count -= 4) {
      const std::uint64_t first = absorb(1, state);
      state = first ^ absorb(2, state);
      const std::uint64_t third = absorb(3, other_state);
      other_state = third ^ absorb(4, other_state);
    }
    state ^= other_state;
  }
  for (; segment_count > 0; --segment_count) state = absorb(1, state);
  return state;
}

struct TailOperands {
  std::uint64_t first;
  std::uint64_t second;
};

[[gnu::always_inline]] inline std::uint64_t finish_wyhash(TailOperands tail, std::size_t size,
                                                          std::uint64_t state = _wyp[0]) {
  return _wymix(_wyp[1] ^ size, _wymix(tail.first ^ _wyp[1], tail.second ^ state));
}

// For one to two words: the first and the last, which may overlap.
template <class Word>
[[gnu::always_inline]] inline TailOperands load_end_words(const void* data, std::size_t size) {
  return {load_unaligned<Word>(data),
          load_unaligned<Word>(offset_bytes(data, size - sizeof(Word)))};
}

// For at most 16 bytes.
[[gnu::always_inline]] inline TailOperands load_tail_operands(const void* data, std::size_t size) {
  if (size > 8) return load_end_words<std::uint64_t>(data, size);
  if (size >= 4) return load_end_words<std::uint32_t>(data, size);
  const auto* const bytes = static_cast<const std::uint8_t*>(data);
  return {size > 0 ? _wyr3(bytes, static_cast<unsigned>(size)) : 0, 0};
}

// For 4 to 16 bytes. wyhash branches at 8 bytes, which is unpredictable for words and names, so
// this selects the operands by arithmetic.
[[gnu::always_inline]] inline std::uint64_t hash_short_bytes(const void* data, std::size_t size) {
  const auto* const first = static_cast<const std::uint8_t*>(data);
  const std::uint8_t* const last = first + size - 4;
  const std::size_t wide_mask = 0 - ((size - 1) >> 3);
  return finish_wyhash({_wyr4(first) | ((_wyr4(first + (wide_mask & 4)) << 32) & wide_mask),
                        _wyr4(last - (wide_mask & 4)) | ((_wyr4(last) << 32) & wide_mask)},
                       size);
}

[[gnu::always_inline]] inline std::uint64_t hash_bytes_inline(const void* data, std::size_t size) {
  return size - 4 <= 12 ? hash_short_bytes(data, size) : call_wyhash(data, size);
}

}  // namespace bloomline::detail
