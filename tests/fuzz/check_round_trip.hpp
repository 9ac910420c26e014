// The property that the parser fuzzers check: any bytes give either an Error or a working filter.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <keys.hpp>
#include <mismatch.hpp>
#include <source_location>
#include <stored_bytes.hpp>

namespace test {

inline void require(bool condition,
                    std::source_location location = std::source_location::current()) {
  if (condition) return;
  std::puts(std::format("{}:{}: failed", location.file_name(), location.line()).c_str());
  std::abort();
}

template <class F>
void check_round_trip(Bytes bytes) {
  // Parquet's filters have no key normalization.
  constexpr bool kIsNative = requires(const F& filter) { filter.get_key_normalization(); };
  const auto deserialize = [](Bytes stored) {
    if constexpr (kIsNative) {
      return deserialize_with_stored_normalization<F>(stored);
    } else {
      return F::deserialize(stored);
    }
  };
  std::optional<F> loaded;
  if (catch_error([&] { loaded = deserialize(bytes); }) || !loaded) return;
  F& filter = *loaded;
  require(filter.size_bytes() < bytes.size());
  require(filter.estimate_fpr() >= 0 && filter.estimate_fpr() <= 1);
  require(deserialize(filter.serialize()) == filter);

  const std::vector<std::uint64_t> keys = make_sequence(bytes.size(), 21);
  std::array<std::uint8_t, 3> bitmap{};
  if constexpr (std::same_as<F, ScalableFilter>) {
    // A valid header may ask for a next stage of any size.
    filter = deserialize_with_stored_normalization<F>(bytes, 1 << 20);
    if (catch_error([&] { filter.add_batch(keys); })) return;
  } else {
    const auto view = [&] {
      if constexpr (kIsNative) {
        return F::View::open(bytes, filter.get_key_normalization());
      } else {
        return F::View::open(bytes);
      }
    }();
    require(view.check_batch(keys, bitmap) == filter.check_batch(keys, bitmap));
    require(view.estimate_count() == filter.estimate_count());
    require(view.is_over_capacity() == filter.is_over_capacity());
    filter.add_batch(keys);
    filter.merge(view);
  }
  require(filter.check_batch(keys, bitmap) == keys.size());
  if constexpr (std::same_as<F, CountingFilter>) require(filter.remove_batch(keys) == keys.size());
  require(deserialize(filter.serialize()) == filter);
}

}  // namespace test
