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

static bloomline_builder* copy_through_stored_form(const bloomline_builder* builder) {
  ByteBuffer stored = {};
  bloomline_builder* copy = nullptr;
  CHECK_OK(bloomline_builder_serialize_to(builder, append_bytes, &stored));
  CHECK(bloomline_builder_deserialize(stored.bytes, stored.size - 1, nullptr, &copy) ==
        BLOOMLINE_CORRUPT);
  CHECK_OK(bloomline_builder_deserialize(stored.bytes, stored.size, nullptr, &copy));
  return copy;
}

static void test_stored_builder_keeps_keys_and_pass_all(void) {
  bloomline_builder* builder = nullptr;
  CHECK_OK(bloomline_builder_for_bits_per_key(200, nullptr, &builder));
  CHECK_OK(bloomline_builder_add_batch(builder, &kIdColumn));
  bloomline_builder* copy = copy_through_stored_form(builder);
  bloomline_filter* built = nullptr;
  CHECK_OK(bloomline_builder_build_filter(copy, &built));
  CHECK(check_keys(built, &kIdColumn) == 0x1f && get_info(built).shape.size_bytes == 128);
  bloomline_free(built);
  bloomline_builder_free(copy);

  CHECK_OK(bloomline_builder_give_up(builder));
  copy = copy_through_stored_form(builder);
  CHECK(get_builder_info(copy).passes_all);
  CHECK_OK(bloomline_builder_clear(copy));
  CHECK(!get_builder_info(copy).passes_all);
  bloomline_builder_free(copy);
  bloomline_builder_free(builder);
}

static void test_builder_passes_all_past_byte_limit(void) {
  bloomline_builder* builder = nullptr;
  CHECK_ERROR(bloomline_builder_create(0.01, OPTIONS(.kind = BLOOMLINE_COUNTING), &builder),
              BLOOMLINE_UNSUPPORTED, "BLOOMLINE_COUNTING");
  CHECK_OK(bloomline_builder_create(0.01, OPTIONS(.max_bytes = 2400), &builder));
  for (uint64_t key = 0; key < 3000; ++key) CHECK_OK(bloomline_builder_add(builder, key));
  bloomline_filter* built = nullptr;
  CHECK_OK(bloomline_builder_build_filter(builder, &built));
  CHECK(get_info(built).passes_all);
  bloomline_free(built);
  bloomline_builder_free(builder);
}

void run_builder_tests(void) {
  test_builder_sizes_for_distinct_keys();
  test_stored_builder_keeps_keys_and_pass_all();
  test_builder_passes_all_past_byte_limit();
}
