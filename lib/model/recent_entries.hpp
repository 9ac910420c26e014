// The cache behind the sizing calls.
#pragma once

#include <algorithm>
#include <array>

namespace bloomline::detail {

// The values of the most recent keys, replaced in turn. It is zero-initialized and trivially
// destructible, so a thread-local one costs a thread nothing until it is used. No valid key is all
// zeros.
template <class Key, class Value, std::size_t kSize>
struct RecentEntries {
  std::array<Key, kSize> keys;
  std::array<Value, kSize> values;
  std::size_t next_index;

  // If `compute` throws, the cache is unchanged.
  Value& find_or_insert(const Key& key, auto compute) {
    const auto index = static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin());
    if (index != kSize) return values[index];
    values[next_index % kSize] = compute();
    keys[next_index % kSize] = key;
    return values[next_index++ % kSize];
  }
};

}  // namespace bloomline::detail
