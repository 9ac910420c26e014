// Not public: the parts of a FilterBuilder that its inline members use.
#pragma once

#include <algorithm>
#include <cstdint>

#include "bloomline/key.hpp"

namespace bloomline::detail {

class HashCollector;

// What the hashes say about the keys. The domain of a union is the larger of the two.
enum class KeyDomain : std::uint8_t {
  signed_integers,  // Each key is its hash, read as int64_t.
  integers,         // Likewise, but a negative hash may be an unsigned key from 2^63 on.
  other,            // An integer or a time is a key only if its hash is present.
  rows,             // Keys of several columns, whose hashes say nothing about any one of them.
};

template <class K>
consteval KeyDomain get_key_domain() {
  if (!IntegerKey<K>) return KeyDomain::other;
  return std::is_unsigned_v<K> && sizeof(K) == 8 ? KeyDomain::integers : KeyDomain::signed_integers;
}

// The largest span of bounds that a bitmap can have, so that the index of every bit fits int32_t.
inline constexpr std::uint64_t kMaxBitmapSpan = INT32_MAX - 1;

// The smallest and the largest of some hashes, read as int64_t. It starts empty.
struct HashBounds {
  std::int64_t min_hash = INT64_MAX;
  std::int64_t max_hash = INT64_MIN;

  [[nodiscard]] bool is_empty() const noexcept { return min_hash > max_hash; }

  // The largest hash minus the smallest.
  [[nodiscard]] std::uint64_t get_span() const noexcept {
    return static_cast<std::uint64_t>(max_hash) - static_cast<std::uint64_t>(min_hash);
  }

  void extend(const HashBounds& other) noexcept {
    min_hash = std::min(min_hash, other.min_hash);
    max_hash = std::max(max_hash, other.max_hash);
  }
};

// What stays known about a set of keys when its hashes are gone.
struct KeySummary {
  HashBounds bounds;
  KeyDomain domain = KeyDomain::signed_integers;
  bool has_null = false;

  void merge(const KeySummary& other) noexcept {
    bounds.extend(other.bounds);
    domain = std::max(domain, other.domain);
    has_null = has_null || other.has_null;
  }
};

// Free entries of a builder's log, which an inline add fills.
struct HashCursor {
  std::uint64_t* next = nullptr;
  std::uint64_t* end = nullptr;
};

// The sizing call that a builder makes once it knows the key count.
struct BuilderSizing {
  double value;  // The FPR, or the bits per key.
  bool is_bits_per_key;
};

}  // namespace bloomline::detail
