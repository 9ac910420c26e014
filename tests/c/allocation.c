#include "support.h"

enum { kRowCount = 3000 };

static void test_key_calls_allocate_nothing(const bloomline_options* options) {
  static uint64_t integers[kRowCount];
  static bloomline_slice slices[kRowCount];
  static uint64_t hashes[kRowCount];
  static uint32_t rows[kRowCount];
  static bool results[kRowCount];
  static uint8_t bitmaps[2 * kRowCount / 8];
  for (size_t i = 0; i < kRowCount; ++i) {
    integers[i] = i;
    slices[i] = (bloomline_slice){&integers[i], 1 + i % 8};
  }
  const bloomline_column columns[2] = {
      {.values = integers, .rows = kRowCount},
      {.type = BLOOMLINE_SLICES, .values = slices, .rows = kRowCount}};

  size_t count_before = get_allocation_count();
  bloomline_filter* const filter = make_filter(options);
  const bloomline_filter* const filters[2] = {filter, filter};
  bloomline_index* index = nullptr;
  CHECK_OK(bloomline_index_create(filters, 2, nullptr, &index));
  CHECK(get_allocation_count() > count_before);

  count_before = get_allocation_count();
  size_t count = 0;
  bloomline_shape shape;
  CHECK_OK(bloomline_hash_batch(columns, 2, hashes, kRowCount));
  CHECK_OK(bloomline_shape_for_fpr(1000, 0.01, options, &shape));
  CHECK_OK(bloomline_add(filter, bloomline_hash_bytes("key", 3)));
  CHECK_OK(bloomline_check_filters(filters, 2, 1, bitmaps, 1, nullptr));
  CHECK_OK(bloomline_index_select_filters(index, 1, rows, 2, &count));
  for (const bloomline_column* keys = columns; keys != columns + 2; ++keys) {
    CHECK_OK(bloomline_add_batch(filter, keys));
    CHECK_OK(bloomline_add_batch_concurrent(filter, keys));
    CHECK_OK(bloomline_check_and_add_batch(filter, keys, bitmaps, sizeof bitmaps, nullptr));
    CHECK_OK(bloomline_check_batch(filter, keys, bitmaps, sizeof bitmaps, nullptr));
    CHECK_OK(bloomline_check_batch_bools(filter, keys, results, kRowCount, nullptr));
    CHECK_OK(bloomline_select(filter, keys, rows, kRowCount, &count));
    CHECK_OK(bloomline_select_concurrent(filter, keys, rows, kRowCount, &count));
    CHECK_OK(bloomline_check_filters_batch(filters, 2, keys, bitmaps, sizeof bitmaps, nullptr));
  }
  CHECK(get_allocation_count() == count_before);
  bloomline_index_free(index);
  bloomline_free(filter);
}

static void test_copy_outlives_allocator_of_source(int32_t kind) {
  MemoryTracker tracker = {.max_bytes = 1 << 20};
  bloomline_filter* const filter =
      make_filter(OPTIONS(.kind = kind, .allocator = make_allocator(&tracker)));
  const size_t filter_bytes = tracker.allocated_bytes;
  CHECK(filter_bytes >= get_info(filter).shape.size_bytes);
  bloomline_filter* copy = nullptr;
  CHECK_OK(bloomline_copy(filter, &copy));
  CHECK(tracker.allocated_bytes == 2 * filter_bytes);
  bloomline_free(filter);
  CHECK_OK(bloomline_add_batch(copy, &kIdColumn));
  bloomline_free(copy);
  CHECK(tracker.allocated_bytes == 0);
}

static void test_allocator_failure(void) {
  MemoryTracker tracker = {.max_bytes = 1 << 20};
  bloomline_options options = {.allocator = make_allocator(&tracker)};
  bloomline_filter* filter = nullptr;
  CHECK_ERROR(bloomline_with_bytes(1 << 24, &options, &filter), BLOOMLINE_OUT_OF_MEMORY,
              "bloomline_with_bytes: out of memory");
  options.allocator.deallocate = nullptr;
  CHECK_ERROR(bloomline_with_bytes(64, &options, &filter), BLOOMLINE_INVALID_ARGUMENT,
              "allocator.deallocate is null");
  CHECK(filter == nullptr && tracker.allocated_bytes == 0);
}

void run_allocation_tests(void) {
  test_key_calls_allocate_nothing(nullptr);
  test_key_calls_allocate_nothing(OPTIONS(.layout = BLOOMLINE_LAYOUT_REGISTER_BLOCKED));
  test_copy_outlives_allocator_of_source(BLOOMLINE_BLOCKED);
  test_copy_outlives_allocator_of_source(BLOOMLINE_COUNTING);
  test_copy_outlives_allocator_of_source(BLOOMLINE_PARQUET_INT64);
  test_copy_outlives_allocator_of_source(BLOOMLINE_SCALABLE);
  test_allocator_failure();
}
