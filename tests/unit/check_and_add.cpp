// Check-and-add gives the results and the blocks of a sequential loop.
#include "support.hpp"

namespace test {

TEST_SUITE_BEGIN("kernels");

TEST_CASE("check-and-add equals a loop of check and add, at any distance between repeats") {
  for_each_target([] {
    Random random(1);
    for (const Options& options : kKernelOptions) {
      // In one block every key conflicts with its neighbors, and the largest size prefetches.
      for (const std::size_t block_count : {1U, 16U, 50'001U}) {
        INFO("k ", options.k, ", layout ", options.layout, ", ", block_count, " blocks");
        auto single = Filter::with_bytes(64 * block_count, options);
        Filter batch = single;
        Filter single_concurrent = single;
        Filter batch_concurrent = single;
        reference::Filter expected = make_reference(single);
        for (const std::size_t key_count : {1U, 9U, 33U, 1500U}) {
          std::vector<std::uint64_t> keys;
          std::vector<std::uint8_t> expected_bitmap = make_bitmap(key_count);
          std::vector<std::uint8_t> bitmap = expected_bitmap;
          std::vector<std::uint8_t> concurrent_bitmap = expected_bitmap;
          std::size_t present_count = 0;
          for (std::size_t row = 0; row < key_count; ++row) {
            const std::size_t distance = 1 + random() % (std::size_t{2} << random() % 10);
            keys.push_back(distance <= row && random() % 2 == 0 ? keys[row - distance] : random());
            set_bit(expected_bitmap, row, expected.check(keys[row]));
            present_count += expected.check(keys[row]);
            expected.add(keys[row]);
            set_bit(bitmap, row, single.check_and_add(keys[row]));
            set_bit(concurrent_bitmap, row, single_concurrent.check_and_add_concurrent(keys[row]));
          }
          CHECK_BYTES_EQUAL(bitmap, expected_bitmap);
          CHECK_BYTES_EQUAL(concurrent_bitmap, expected_bitmap);
          std::ranges::fill(bitmap, 0xa5);
          CHECK(batch.check_and_add_batch(keys, bitmap) == present_count);
          CHECK_BYTES_EQUAL(bitmap, expected_bitmap);
          std::ranges::fill(bitmap, 0xa5);
          CHECK(batch_concurrent.check_and_add_batch_concurrent(keys, bitmap) == present_count);
          CHECK_BYTES_EQUAL(bitmap, expected_bitmap);
        }
        for (const Filter* filter : {&single, &batch, &single_concurrent, &batch_concurrent}) {
          CHECK_BYTES_EQUAL(filter->blocks(), expected.get_blocks());
        }
      }
    }
  });
}

TEST_CASE("check-and-add does not add a null row, and reports it by the null policy") {
  const std::array keys = {7, 8, 7, 8, 8};
  const std::array<std::uint8_t, 1> validity = {0b11101};
  for (const Nulls nulls : {Nulls::miss, Nulls::pass}) {
    auto filter = Filter::with_bytes(640);
    std::array<std::uint8_t, 1> bitmap{};
    CHECK(filter.check_and_add_batch(Column(keys).with_validity(validity, 0, nulls), bitmap) ==
          (nulls == Nulls::pass ? 3 : 2));
    CHECK(bitmap[0] == (nulls == Nulls::pass ? 0b10110 : 0b10100));
  }
}

TEST_SUITE_END();

}  // namespace test
