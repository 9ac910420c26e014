// The keys that filters are filled and probed with.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

using IntKey = std::uint64_t;
using TextKey = std::string_view;
using IdKey = std::array<unsigned char, 16>;  // A UUID, for example.

// Expands MACRO(Key) for each key type, for explicit instantiations.
#define BENCH_FOR_EACH_KEY_TYPE(MACRO) \
  MACRO(IntKey) MACRO(std::uint32_t) MACRO(double) MACRO(IdKey) MACRO(TextKey)

template <class Key>
struct KeyList {
  std::vector<Key> keys;
  std::string text{};  // The bytes of text keys, in order and without gaps.
};

// Shared, because the cells that read the keys outlive the function that makes them.
template <class Key>
using SharedKeys = std::shared_ptr<const KeyList<Key>>;

// Returns the pseudo-random keys with the indices [first_index, first_index + key_count). Different
// indices give different keys. Text keys are URLs.
template <class Key>
SharedKeys<Key> generate_keys(std::uint64_t first_index, std::size_t key_count);

// Takes ownership of `keys`. Text keys are copied into one buffer, as a column holds them.
template <class Key>
SharedKeys<Key> share_keys(std::vector<Key> keys);

// Does what share_keys does, after a seeded shuffle. Key is IntKey or TextKey.
template <class Key>
SharedKeys<Key> shuffle_keys(std::vector<Key> keys);

// Returns `sample_count` draws from the first `key_count` keys, key i with weight 1 / (i + 1).
SharedKeys<IntKey> sample_zipf_keys(std::size_t key_count, std::size_t sample_count);

// Returns the distinct lines of a file, shuffled. Throws if it is unreadable or has fewer than 2.
SharedKeys<TextKey> read_lines(const std::string& path);

}  // namespace bench
