#include "support.h"

static bloomline_builder_info get_builder_info(const bloomline_builder* builder) {
  bloomline_builder_info info = {};
  CHECK_OK(bloomline_builder_get_info(builder, &info));
  return info;
}

static void test_builder_sizes_for_distinct_keys(void) {
  MemoryTracker tracker = {.max_bytes = 1 << 20};
  const bloomline_options options = {.seed = 9, .allocator = make_allocator(&tracker)};
  bloomline_builder* builder = nullptr;
  bloomline_builder* other = nullptr;
  CHECK_OK(bloomline_builder_create(0.01, &options, &builder));
  CHECK_OK(bloomline_builder_add_batch(builder, &kIdColumn));
  CHECK_OK(bloomline_builder_copy(builder, &other));
  for (uint64_t key = 2000; key < 2995; ++key) CHECK_OK(bloomline_builder_add(other, key));
  CHECK_OK(bloomline_builder_merge(builder, other));
  bloomline_builder_free(other);
  const bloomline_builder_info info = get_builder_info(builder);
  CHECK(info.estimated_count == 1000 && info.memory_bytes >= 8000 && !info.passes_all);

  bloomline_filter* built = nullptr;
  CHECK_OK(bloomline_builder_build_filter(builder, &built));
  bloomline_builder_free(builder);
  bloomline_filter* const expected = make_filter(OPTIONS(.seed = 9));
  CHECK_OK(bloomline_add_batch(expected, &kIdColumn));
  for (uint64_t key = 2000; key < 2995; ++key) CHECK_OK(bloomline_add(expected, key));
  CHECK(are_equal(built, expected) && tracker.allocated_bytes > 0);
  bloomline_free(built);
  bloomline_free(expected);
  CHECK(tracker.allocated_bytes == 0);
}

static void test_builder_hashes_restore_it(void) {
  bloomline_builder* builder = nullptr;
  CHECK_OK(bloomline_builder_create(0.01, nullptr, &builder));
  CHECK_OK(bloomline_builder_add_batch(builder, &kIdColumn));
  uint64_t hashes[5];
  size_t hash_count = 0;
  CHECK_OK(bloomline_builder_copy_hashes(builder, nullptr, 0, &hash_count));
  CHECK(hash_count == 5);
  CHECK_ERROR(bloomline_builder_copy_hashes(builder, hashes, 4, &hash_count),
              BLOOMLINE_INVALID_ARGUMENT, "capacity is 4, but must be at least 5");
  CHECK_OK(bloomline_builder_copy_hashes(builder, hashes, 5, &hash_count));
  CHECK_OK(bloomline_builder_give_up(builder));
  CHECK(get_builder_info(builder).passes_all);
  CHECK_OK(bloomline_builder_clear(builder));
  CHECK_OK(bloomline_builder_add_batch(builder, COLUMN(.values = hashes, .rows = 5)));
  bloomline_filter* built = nullptr;
  CHECK_OK(bloomline_builder_build_filter(builder, &built));
  CHECK(check_keys(built, &kIdColumn) == 0x1f && !get_info(built).passes_all);
  bloomline_free(built);
  bloomline_builder_free(builder);
}

static void test_builder_gives_up_past_byte_limit(void) {
  bloomline_builder* builder = nullptr;
  CHECK_ERROR(bloomline_builder_create(0.01, OPTIONS(.kind = BLOOMLINE_COUNTING), &builder),
              BLOOMLINE_UNSUPPORTED, "BLOOMLINE_COUNTING");
  CHECK_OK(bloomline_builder_create(0.01, OPTIONS(.max_bytes = 2400), &builder));
  for (uint64_t key = 0; key < 1000; ++key) CHECK_OK(bloomline_builder_add(builder, key));
  bloomline_filter* built = nullptr;
  CHECK_OK(bloomline_builder_build_filter(builder, &built));
  CHECK(get_info(built).passes_all);
  bloomline_free(built);
  bloomline_builder_free(builder);
}

void run_builder_tests(void) {
  test_builder_sizes_for_distinct_keys();
  test_builder_hashes_restore_it();
  test_builder_gives_up_past_byte_limit();
}
