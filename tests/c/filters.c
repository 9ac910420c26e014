#include "support.h"

static void test_batch_outputs(const bloomline_options* options) {
  bloomline_filter* const filter = make_filter(options);
  uint64_t scratch[8];
  CHECK_OK(bloomline_add_batch_scratch(filter, COLUMN(.values = kIds + 1, .rows = 2), scratch,
                                       sizeof scratch));
  uint8_t bitmap = 0;
  bool results[5];
  uint32_t rows[5];
  size_t hit_count = 0;
  CHECK_OK(bloomline_check_batch_scratch(filter, &kIdColumn, &bitmap, 1, &hit_count, scratch,
                                         sizeof scratch));
  CHECK(bitmap == 6 && hit_count == 2);
  CHECK_OK(bloomline_check_batch_concurrent(filter, &kIdColumn, &bitmap, 1, &hit_count));
  CHECK(bitmap == 6 && hit_count == 2);
  CHECK_OK(bloomline_check_batch_bools(filter, &kIdColumn, results, 5, &hit_count));
  CHECK(memcmp(results, "\0\1\1\0\0", 5) == 0 && hit_count == 2);
  CHECK_OK(bloomline_select(filter, &kIdColumn, rows, 5, &hit_count));
  CHECK(hit_count == 2 && rows[0] == 1 && rows[1] == 2);
  CHECK_OK(bloomline_select_concurrent(filter, &kIdColumn, rows, 5, &hit_count));
  CHECK(hit_count == 2 && rows[0] == 1 && rows[1] == 2);
  bloomline_prefetch(filter, 42);
  CHECK(bloomline_check(filter, 42) && bloomline_check_concurrent(filter, 42));

  CHECK_ERROR(bloomline_check_batch(filter, &kIdColumn, &bitmap, 0, nullptr),
              BLOOMLINE_INVALID_ARGUMENT, "bitmap");
  CHECK_ERROR(bloomline_select(filter, &kIdColumn, rows, 4, &hit_count), BLOOMLINE_INVALID_ARGUMENT,
              "rows");
  CHECK_OK(bloomline_clear(filter));
  CHECK(check_keys(filter, &kIdColumn) == 0);
  bloomline_free(filter);
}

static void test_check_and_add(const bloomline_options* options) {
  bloomline_filter* const filter = make_filter(options);
  CHECK_ERROR(bloomline_check_and_add(filter, 7, nullptr), BLOOMLINE_INVALID_ARGUMENT,
              "was_present is null");
  bool was_present = true;
  CHECK_OK(bloomline_check_and_add(filter, 7, &was_present));
  CHECK(!was_present);
  uint8_t bitmap = 0;
  size_t hit_count = 0;
  CHECK_OK(bloomline_check_and_add_batch(
      filter, COLUMN(.values = (const int64_t[]){1, 7, 1, 2}, .rows = 4), &bitmap, 1, &hit_count));
  CHECK(bitmap == 6 && hit_count == 2 && bloomline_check(filter, 2) && !bloomline_check(filter, 3));
  bloomline_free(filter);
}

static void test_sizing(int32_t layout) {
  const bloomline_options options = {.seed = 3,
                                     .key_kind = BLOOMLINE_KEYS_TEXT,
                                     .key_normalization = {.trim = true},
                                     .layout = layout};
  bloomline_shape shape;
  double fpr = 1;
  CHECK_OK(bloomline_shape_for_fpr(1000, 0.01, &options, &shape));
  CHECK_OK(bloomline_model_fpr(BLOOMLINE_BLOCKED, shape, 1000, &fpr));
  CHECK(shape.layout == layout && fpr > 0.005 && fpr <= 0.01);

  bloomline_filter* const filter = make_filter(&options);
  const bloomline_info info = get_info(filter);
  CHECK(info.shape.size_bytes == shape.size_bytes && info.shape.k == shape.k &&
        info.shape.layout == layout);
  CHECK(info.seed == 3 && info.key_kind == BLOOMLINE_KEYS_TEXT && info.key_normalization.trim &&
        !info.key_normalization.ignore_case);
  CHECK(info.sizing_target.key_count == 1000 && info.sizing_target.fpr == 0.01);
  for (uint64_t key = 1; key <= 3000; ++key) {
    CHECK_OK(bloomline_add(filter, key));
    if (key != 500 && key != 3000) continue;
    bool is_over_capacity = false;
    CHECK_OK(bloomline_is_over_capacity(filter, &is_over_capacity));
    CHECK(is_over_capacity == (key == 3000));
  }
  bloomline_free(filter);
}

static void test_merge_keeps_larger_size(int32_t kind) {
  const bloomline_options options = {.kind = kind, .mergeable = true};
  bloomline_filter* large = nullptr;
  bloomline_filter* small = nullptr;
  CHECK_OK(bloomline_for_fpr(100000, 0.01, &options, &large));
  CHECK_OK(bloomline_for_bits_per_key(100, 10, &options, &small));
  const uint64_t large_bytes = get_info(large).shape.size_bytes;
  CHECK_OK(bloomline_add_batch(large, &kIdColumn));
  CHECK_OK(bloomline_merge(large, small));
  CHECK_OK(bloomline_merge(small, large));
  CHECK(get_info(small).shape.size_bytes == large_bytes && are_equal(small, large));

  CHECK_OK(bloomline_clear(small));
  CHECK_OK(bloomline_add_batch(small, COLUMN(.values = kIds, .rows = 2)));
  CHECK_OK(bloomline_intersect(large, small));
  CHECK(check_keys(large, &kIdColumn) == 3);
  CHECK_OK(bloomline_fold_to_fpr(large, 0.01));
  CHECK(get_info(large).shape.size_bytes <= 64 && (check_keys(large, &kIdColumn) & 3) == 3);
  bloomline_free(large);
  bloomline_free(small);
}

static void test_clear_after_pass_all_restores_size(void) {
  bloomline_filter* const filter = make_filter(nullptr);
  const uint64_t size_bytes = get_info(filter).shape.size_bytes;
  bloomline_filter* pass_all = nullptr;
  double fpr = 0;
  CHECK_OK(bloomline_pass_all(&pass_all));
  CHECK_OK(bloomline_merge(filter, pass_all));
  CHECK_OK(bloomline_estimate_fpr(filter, &fpr));
  CHECK(fpr == 1 && get_info(filter).passes_all);
  CHECK_OK(bloomline_clear(filter));
  CHECK(get_info(filter).shape.size_bytes == size_bytes && !bloomline_check(filter, 1));
  bloomline_free(filter);
  bloomline_free(pass_all);
}

static void test_counts_are_exact(void) {
  bloomline_filter* const filter = make_filter(OPTIONS(.kind = BLOOMLINE_COUNTING));
  bloomline_filter* const empty = make_filter(OPTIONS(.kind = BLOOMLINE_COUNTING));
  for (int i = 0; i < 40; ++i) CHECK_OK(bloomline_add_batch(filter, &kIdColumn));
  size_t overflow_bytes = 0;
  uint64_t stuck_count = 1;
  CHECK_OK(bloomline_get_overflow_bytes(filter, &overflow_bytes));
  CHECK_OK(bloomline_stuck_counters(filter, &stuck_count));
  CHECK(overflow_bytes > 0 && stuck_count == 0);

  bool removed = false;
  size_t removed_count = 0;
  CHECK_OK(bloomline_remove(filter, 42, &removed));
  for (int i = 0; i < 40; ++i) CHECK_OK(bloomline_remove_batch(filter, &kIdColumn, &removed_count));
  CHECK(removed && removed_count == 4 && are_equal(filter, empty));
  bloomline_free(filter);
  bloomline_free(empty);
}

static void test_scalable_filter_grows_to_byte_limit(void) {
  bloomline_filter* const filter =
      make_filter(OPTIONS(.kind = BLOOMLINE_SCALABLE, .max_bytes = 100000));
  uint64_t key_count = 0;
  while (key_count < 1000000 && bloomline_add(filter, key_count) == BLOOMLINE_OK) ++key_count;
  CHECK(bloomline_add(filter, key_count) == BLOOMLINE_LIMIT_EXCEEDED);
  size_t stage_count = 0;
  CHECK_OK(bloomline_get_stage_count(filter, &stage_count));
  CHECK(stage_count > 1 && get_info(filter).shape.size_bytes <= 100000);
  for (uint64_t key = 0; key < key_count; ++key) CHECK(bloomline_check(filter, key));
  bloomline_free(filter);
}

static void test_invalid_options(void) {
  bloomline_filter* filter = nullptr;
  CHECK_ERROR(bloomline_for_fpr(10, 2, nullptr, &filter), BLOOMLINE_INVALID_ARGUMENT, "fpr");
  CHECK_ERROR(bloomline_for_fpr(10, 0.1, nullptr, nullptr), BLOOMLINE_INVALID_ARGUMENT,
              "out is null");
  CHECK_ERROR(bloomline_with_bytes(64, OPTIONS(.kind = -1), &filter), BLOOMLINE_INVALID_ARGUMENT,
              "kind is -1");
  CHECK_ERROR(bloomline_with_bytes(64, OPTIONS(.layout = 256), &filter), BLOOMLINE_INVALID_ARGUMENT,
              "options.layout is 256");
  CHECK_ERROR(bloomline_with_bytes(64, OPTIONS(.key_kind = 3), &filter), BLOOMLINE_INVALID_ARGUMENT,
              "options.key_kind is 3");
  CHECK_ERROR(
      bloomline_with_bytes(64, OPTIONS(.kind = BLOOMLINE_PARQUET_INT32, .seed = 1), &filter),
      BLOOMLINE_INVALID_ARGUMENT, "options.seed");
  CHECK_ERROR(bloomline_with_bytes(64, OPTIONS(.kind = BLOOMLINE_SCALABLE), &filter),
              BLOOMLINE_UNSUPPORTED, "BLOOMLINE_SCALABLE");
  CHECK(filter == nullptr && bloomline_check(filter, 1) && bloomline_check_concurrent(filter, 1));
  CHECK_ERROR(bloomline_add(filter, 1), BLOOMLINE_INVALID_ARGUMENT, "filter is null");
}

static void test_calls_that_a_kind_lacks(void) {
  bloomline_filter* const blocked = make_filter(nullptr);
  bloomline_filter* const counting = make_filter(OPTIONS(.kind = BLOOMLINE_COUNTING));
  bloomline_filter* const scalable = make_filter(OPTIONS(.kind = BLOOMLINE_SCALABLE));
  uint64_t stuck_count = 0;
  CHECK_ERROR(bloomline_remove(blocked, 1, nullptr), BLOOMLINE_UNSUPPORTED,
              "bloomline_remove: not supported for kind BLOOMLINE_BLOCKED");
  CHECK(bloomline_stuck_counters(blocked, &stuck_count) == BLOOMLINE_UNSUPPORTED);
  CHECK(bloomline_intersect(counting, counting) == BLOOMLINE_UNSUPPORTED);
  CHECK(bloomline_fold_to_fpr(counting, 0.1) == BLOOMLINE_UNSUPPORTED);
  CHECK(bloomline_add_concurrent(counting, 1) == BLOOMLINE_UNSUPPORTED);
  CHECK(bloomline_merge(scalable, scalable) == BLOOMLINE_UNSUPPORTED);
  CHECK_ERROR(bloomline_merge(blocked, counting), BLOOMLINE_INCOMPATIBLE,
              "other has kind BLOOMLINE_COUNTING");
  CHECK(!are_equal(blocked, counting) && !are_equal(scalable, blocked));
  bloomline_free(blocked);
  bloomline_free(counting);
  bloomline_free(scalable);
}

void run_filter_tests(void) {
  const bloomline_options register_blocked = {.layout = BLOOMLINE_LAYOUT_REGISTER_BLOCKED};
  test_batch_outputs(nullptr);
  test_batch_outputs(&register_blocked);
  test_batch_outputs(OPTIONS(.kind = BLOOMLINE_COUNTING));
  test_batch_outputs(OPTIONS(.kind = BLOOMLINE_PARQUET_INT64));
  test_batch_outputs(OPTIONS(.kind = BLOOMLINE_SCALABLE));
  test_check_and_add(nullptr);
  test_check_and_add(&register_blocked);
  test_check_and_add(OPTIONS(.kind = BLOOMLINE_SCALABLE));
  test_sizing(BLOOMLINE_LAYOUT_CACHE_LINE);
  test_sizing(BLOOMLINE_LAYOUT_REGISTER_BLOCKED);
  test_merge_keeps_larger_size(BLOOMLINE_BLOCKED);
  test_merge_keeps_larger_size(BLOOMLINE_PARQUET_INT64);
  test_clear_after_pass_all_restores_size();
  test_counts_are_exact();
  test_scalable_filter_grows_to_byte_limit();
  test_invalid_options();
  test_calls_that_a_kind_lacks();
}
