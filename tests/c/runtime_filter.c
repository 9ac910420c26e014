#include "support.h"

static bloomline_runtime_filter* build_runtime_filter(const bloomline_column* columns,
                                                      size_t column_count,
                                                      const bloomline_options* options) {
  bloomline_builder* builder = nullptr;
  bloomline_runtime_filter* filter = nullptr;
  CHECK_OK(bloomline_builder_create(0.01, options, &builder));
  CHECK_OK(bloomline_builder_add_rows(builder, columns, column_count));
  CHECK_OK(bloomline_builder_build_runtime_filter(builder, &filter));
  bloomline_builder_free(builder);
  return filter;
}

static void test_stored_runtime_filter_describes_its_keys(void) {
  bloomline_runtime_filter* filter = build_runtime_filter(&kIdColumn, 1, nullptr);
  ByteBuffer stored = {};
  CHECK_OK(bloomline_runtime_filter_serialize_to(filter, append_bytes, &stored));
  bloomline_runtime_filter_free(filter);
  CHECK(stored.size == 80);
  CHECK_ERROR(bloomline_runtime_filter_deserialize(stored.bytes, 79, nullptr, &filter),
              BLOOMLINE_CORRUPT, "checksum");
  CHECK_OK(bloomline_runtime_filter_deserialize(stored.bytes, stored.size, nullptr, &filter));

  bloomline_runtime_filter_info info = {};
  CHECK_OK(bloomline_runtime_filter_get_info(filter, &info));
  CHECK(info.is_exact && !info.is_empty && !info.passes_all && !info.has_null);
  CHECK(info.has_bounds && info.min_key == -1 && info.max_key == 1000);
  int64_t keys[5] = {};
  size_t count = 0;
  bool has_keys = true;
  CHECK_OK(bloomline_runtime_filter_copy_keys(filter, keys, 4, &count, &has_keys));
  CHECK(!has_keys);
  CHECK_OK(bloomline_runtime_filter_copy_keys(filter, keys, 5, &count, &has_keys));
  CHECK(has_keys && count == 5 && keys[0] == -1 && keys[3] == 42);

  CHECK(bloomline_runtime_filter_check(filter, 42) && !bloomline_runtime_filter_check(filter, 43));
  CHECK(bloomline_runtime_filter_check_range(filter, 8, 42));
  CHECK(!bloomline_runtime_filter_check_range(filter, 8, 41));
  const int64_t min_keys[3] = {8, 7, 1001};
  const int64_t max_keys[3] = {41, 7, 2000};
  const bloomline_column* const minima = COLUMN(.values = min_keys, .rows = 3);
  uint8_t bitmap = 0;
  CHECK_OK(bloomline_runtime_filter_check_ranges(
      filter, minima, COLUMN(.values = max_keys, .rows = 3), &bitmap, 1, &count));
  CHECK(bitmap == 2 && count == 1);
  CHECK_OK(bloomline_runtime_filter_check_batch(filter, minima, &bitmap, 1, nullptr));
  CHECK(bitmap == 2);
  uint32_t rows[3] = {};
  CHECK_OK(bloomline_runtime_filter_select(filter, minima, rows, 3, &count));
  CHECK(count == 1 && rows[0] == 1);
  bloomline_runtime_filter_free(filter);
}

// The builder cannot tell such a key from the hash of a string or a float.
static void test_single_keys_give_no_bounds(void) {
  bloomline_builder* builder = nullptr;
  bloomline_runtime_filter* filter = nullptr;
  CHECK_OK(bloomline_builder_create(0.01, nullptr, &builder));
  CHECK_OK(bloomline_builder_add(builder, bloomline_hash_double(1.5)));
  CHECK_OK(bloomline_builder_build_runtime_filter(builder, &filter));
  bloomline_runtime_filter_info info = {};
  CHECK_OK(bloomline_runtime_filter_get_info(filter, &info));
  CHECK(!info.has_bounds && bloomline_runtime_filter_check(filter, bloomline_hash_double(1.5)));
  bloomline_runtime_filter_free(filter);
  bloomline_builder_free(builder);
}

static void test_probe_outlives_its_filter(void) {
  MemoryTracker tracker = {.max_bytes = 1 << 20};
  bloomline_runtime_filter* const filter =
      build_runtime_filter(&kIdColumn, 1, OPTIONS(.allocator = make_allocator(&tracker)));
  bloomline_runtime_probe* probe = nullptr;
  CHECK_OK(bloomline_runtime_probe_create(filter, &probe));
  bloomline_runtime_filter_free(filter);

  const int64_t values[3] = {6, 7, 8};
  const int64_t indices[4] = {1, 0, 2, 1};
  const bloomline_column* const value_column = COLUMN(.values = values, .rows = 3);
  const bloomline_column* const index_column = COLUMN(.values = indices, .rows = 4);
  uint32_t rows[4] = {};
  size_t count = 0;
  uint8_t bitmap = 0;
  CHECK_OK(bloomline_runtime_probe_select(probe, value_column, rows, 4, &count));
  CHECK(count == 1 && rows[0] == 1);
  CHECK_OK(bloomline_runtime_probe_check_batch(probe, value_column, &bitmap, 1, nullptr));
  CHECK(bitmap == 2);
  CHECK_ERROR(bloomline_runtime_probe_select_by_dictionary(probe, index_column, rows, 4, &count),
              BLOOMLINE_INVALID_ARGUMENT, "set_dictionary");
  CHECK_OK(bloomline_runtime_probe_set_dictionary(probe, value_column));
  CHECK_OK(bloomline_runtime_probe_select_by_dictionary(probe, index_column, rows, 4, &count));
  CHECK(count == 2 && rows[0] == 0 && rows[1] == 3);
  bloomline_probe_statistics statistics = {};
  CHECK_OK(bloomline_runtime_probe_get_statistics(probe, &statistics));
  CHECK(statistics.row_count == 10 && statistics.selected_row_count == 4 && !statistics.is_paused);
  bloomline_runtime_probe_free(probe);
  CHECK(tracker.allocated_bytes == 0);
}

static void test_probe_selects_by_two_columns(void) {
  const int64_t other_ids[5] = {-1, 0, 7, 0, 0};
  const bloomline_column build_columns[2] = {kIdColumn, kIdColumn};
  const bloomline_column probe_columns[2] = {kIdColumn, {.values = other_ids, .rows = 5}};
  bloomline_runtime_filter* const filter = build_runtime_filter(build_columns, 2, nullptr);
  bloomline_runtime_probe* probe = nullptr;
  CHECK_OK(bloomline_runtime_probe_create(filter, &probe));
  uint32_t rows[5] = {};
  size_t count = 0;
  const size_t allocation_count = get_allocation_count();
  CHECK_OK(bloomline_runtime_probe_select_rows(probe, probe_columns, 2, rows, 5, &count));
  CHECK(count == 2 && rows[0] == 0 && rows[1] == 2 && get_allocation_count() == allocation_count);
  CHECK_ERROR(bloomline_runtime_probe_select_rows(probe, nullptr, 0, rows, 5, &count),
              BLOOMLINE_INVALID_ARGUMENT, "columns is empty");
  bloomline_runtime_probe_free(probe);
  bloomline_runtime_filter_free(filter);
}

void run_runtime_filter_tests(void) {
  test_stored_runtime_filter_describes_its_keys();
  test_single_keys_give_no_bounds();
  test_probe_outlives_its_filter();
  test_probe_selects_by_two_columns();
}
