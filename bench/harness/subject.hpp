// One filter of any library, behind one interface.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <functional>

#include "harness/keys.hpp"

namespace bench {

inline constexpr std::size_t kBatchSize = 2048;

// Processes `keys` in batches of `batch_size`. A check writes one bit, or one byte of 0 or 1, for
// each key, and reuses `results` for each batch.
template <class Key>
using BatchCall =
    std::function<void(std::span<const Key> keys, std::size_t batch_size, std::uint8_t* results)>;

template <class Key>
struct Subject {
  std::string name;
  std::size_t size_bytes = 0;

  // The library's alternative ways to do each operation. The fastest is reported.
  std::vector<BatchCall<Key>> add_calls{};
  std::vector<BatchCall<Key>> check_calls{};

  bool is_immutable = false;  // An add call replaces the filter, so it must get all keys at once.
};

template <class Key>
using SubjectList = std::vector<Subject<Key>>;

// Calls `process(batch)` for each consecutive batch of `keys`.
template <class Key>
void for_each_batch(std::span<const Key> keys, std::size_t batch_size, const auto& process) {
  for (std::size_t i = 0; i < keys.size(); i += batch_size) {
    process(keys.subspan(i, std::min(batch_size, keys.size() - i)));
    benchmark::ClobberMemory();
  }
}

// Wraps `process(batch, results)`. It is inlined, so a short batch has no indirect call.
template <class Key>
BatchCall<Key> make_batch_call(auto process) {
  return [process](std::span<const Key> keys, std::size_t batch_size, std::uint8_t* results) {
    for_each_batch(keys, batch_size, [&](std::span<const Key> batch) { process(batch, results); });
  };
}

// Makes a subject that calls `add(filter, key)` and `check(filter, key)` for one key at a time.
template <class Key, class Filter>
Subject<Key> make_loop_subject(std::string name, std::size_t size_bytes,
                               std::shared_ptr<Filter> filter, auto add, auto check) {
  const auto add_keys = [=](std::span<const Key> keys, std::uint8_t* /*results*/) {
    Filter& instance = *filter;
    for (const Key& key : keys) add(instance, key);
  };
  const auto check_keys = [=](std::span<const Key> keys, std::uint8_t* __restrict results) {
    Filter& instance = *filter;
    for (const Key& key : keys) *results++ = static_cast<std::uint8_t>(check(instance, key));
  };
  return {std::move(name),
          size_bytes,
          {make_batch_call<Key>(add_keys)},
          {make_batch_call<Key>(check_keys)}};
}

}  // namespace bench
