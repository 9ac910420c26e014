// Keys of several columns.
#include "support.hpp"

namespace test {

TEST_SUITE_BEGIN("kernels");

TEST_CASE("several columns combine in order, with their nulls") {
  for_each_target([] {
    Random random(3);
    const auto ids = make_random_keys<std::int32_t>(random, 1100);
    const auto names = make_random_keys<std::string>(random, ids.size());
    const auto validity = make_random_keys<std::uint8_t>(random, ids.size());
    std::vector<std::uint64_t> expected(ids.size());
    for (std::size_t row = 0; row < ids.size(); ++row) {
      const std::uint64_t name_hash = reference::hash(names[row]);
      const std::uint64_t id_hash =
          get_bit(validity, 5 + row) ? reference::hash(ids[row]) : kNullHash;
      expected[row] = reference::mix(reference::mix(id_hash) + name_hash) +
                      (get_bit(validity, row) ? name_hash : kNullHash);
    }
    const std::array columns = {Column(ids).with_validity(validity, 5), Column(names),
                                Column(names).with_validity(validity)};
    std::vector<std::uint64_t> hashes(ids.size());
    hash_batch(columns, hashes);
    CHECK_RANGES_EQUAL(hashes, expected);
    hash_batch({names}, hashes);
    CHECK(hashes[7] == hash(names[7]));
    hash_batch(columns.size(), [&](std::size_t index) { return columns[index]; }, hashes);
    CHECK_RANGES_EQUAL(hashes, expected);
    CHECK(hash_combine(1, 2) == reference::mix(1) + 2);
  });
}

TEST_CASE("hash_batch throws invalid_argument for no columns, and for columns of different sizes") {
  std::array<std::uint64_t, 20> hashes{};
  CHECK_ERROR(hash_batch(std::span<const Column>(), hashes), invalid_argument, "hash_batch");
  CHECK_ERROR(hash_batch({make_sequence(0, 16), make_sequence(0, 17)}, hashes), invalid_argument,
              "16", "17");
}

TEST_SUITE_END();

}  // namespace test
