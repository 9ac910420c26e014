// The set behind the command's dedup.
#include <bloomline/detail/exact_set.hpp>
#include <random>
#include <unordered_set>

#include "support.hpp"

namespace test {

using detail::ExactSet;

TEST_SUITE_BEGIN("api");

TEST_CASE("an exact set agrees with std::unordered_set while it grows") {
  std::mt19937_64 generator(1);
  ExactSet set({.seed = 7});
  std::unordered_set<std::uint64_t> expected_keys;
  for (int batch = 0; batch < 60; ++batch) {
    std::vector<std::uint64_t> keys(generator() % 3000);
    for (std::uint64_t& key : keys) key = generator() % 60'000 << batch % 3 * 20;
    std::vector<std::uint8_t> expected_checks((keys.size() + 7) / 8);
    std::vector<std::uint8_t> expected_repeats = expected_checks;
    std::vector<std::uint8_t> bitmap = expected_checks;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      expected_checks[i / 8] |= static_cast<std::uint8_t>(expected_keys.contains(keys[i]) << i % 8);
    }
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const bool is_repeat = !expected_keys.insert(keys[i]).second;
      expected_repeats[i / 8] |= static_cast<std::uint8_t>(is_repeat << i % 8);
    }
    set.check_batch(keys, bitmap);
    CHECK_RANGES_EQUAL(bitmap, expected_checks);
    set.check_and_add_batch(keys, bitmap);
    CHECK_RANGES_EQUAL(bitmap, expected_repeats);
  }
  CHECK(set.get_key_count() == expected_keys.size());
  CHECK(set.get_memory_bytes() <= 14 * expected_keys.size());
}

TEST_CASE("a stored exact set has 8 bytes per key, in any order of adds") {
  for (const std::size_t key_count : {0UZ, 1UZ, 30'000UZ}) {
    std::vector<std::uint64_t> keys(key_count);
    std::ranges::iota(keys, 0);
    const Options options{
        .seed = 3, .key_kind = KeyKind::text, .key_normalization = {.trim = true}};
    ExactSet set(options);
    set.add_batch(keys);
    const std::vector<std::byte> stored = serialize_exact_set(set);
    CHECK(stored.size() == 64 + 8 * key_count);
    const StoredInfo info = inspect(stored);
    CHECK(info.format_version == 3);
    CHECK(info.kind == Kind::exact_set);
    CHECK(info.serialized_size == stored.size());

    std::ranges::reverse(keys);
    ExactSet reversed(options);
    reversed.add_batch(keys);
    CHECK_BYTES_EQUAL(serialize_exact_set(reversed), stored);

    const ExactSet loaded = deserialize_exact_set(stored, options.key_normalization);
    std::vector<std::uint8_t> bitmap(key_count / 8 + 1);
    CHECK(loaded.check_batch(keys, bitmap) == key_count);
    CHECK_BYTES_EQUAL(serialize_exact_set(loaded), stored);
    CHECK_ERROR(deserialize_exact_set(stored), incompatible, "trim = true");
    CHECK_ERROR(Filter::deserialize(stored), unsupported, "dedup state");
  }
}

TEST_CASE("every changed bit and every truncation of a stored exact set throws") {
  ExactSet set;
  set.add_batch(std::vector{1, 2, 3});
  std::vector<std::byte> stored = serialize_exact_set(set);
  for (std::size_t bit = 0; bit < 8 * stored.size(); ++bit) {
    stored[bit / 8] ^= std::byte{1} << bit % 8;
    CHECK_THROWS_AS(std::ignore = deserialize_exact_set(stored), Error);
    stored[bit / 8] ^= std::byte{1} << bit % 8;
  }
  for (std::size_t size = 0; size < stored.size(); ++size) {
    CHECK_ERROR(deserialize_exact_set(std::span(stored).first(size)), corrupt, "truncated");
  }
  std::swap_ranges(&stored[64], &stored[72], &stored[72]);
  CHECK_ERROR(deserialize_exact_set(stored), corrupt, "not ascending");
}

TEST_SUITE_END();

}  // namespace test
