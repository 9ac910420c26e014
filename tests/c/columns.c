#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "support.h"

// Checks that the two rows of `keys` have the given hashes.
#define CHECK_HASHES(keys, first, second) CHECK(has_hashes(keys, first, second))

static bool has_hashes(const bloomline_column* keys, uint64_t first, uint64_t second) {
  uint64_t hashes[2] = {};
  return bloomline_hash_batch(keys, 1, hashes, 2) == BLOOMLINE_OK && hashes[0] == first &&
         hashes[1] == second;
}

#define NUMBERS(column_type, T, ...) \
  COLUMN(.type = (column_type), .values = (const T[]){__VA_ARGS__}, .rows = 2)

static void test_numeric_columns(void) {
  CHECK_HASHES(NUMBERS(BLOOMLINE_INT64, int64_t, 3, -1), 3, UINT64_MAX);
  CHECK_HASHES(NUMBERS(BLOOMLINE_UINT64, uint64_t, 3, UINT64_MAX), 3, UINT64_MAX);
  CHECK_HASHES(NUMBERS(BLOOMLINE_INT32, int32_t, 3, -1), 3, UINT64_MAX);
  CHECK_HASHES(NUMBERS(BLOOMLINE_UINT32, uint32_t, 3, UINT32_MAX), 3, UINT32_MAX);
  CHECK_HASHES(NUMBERS(BLOOMLINE_INT16, int16_t, 3, -1), 3, UINT64_MAX);
  CHECK_HASHES(NUMBERS(BLOOMLINE_UINT16, uint16_t, 3, UINT16_MAX), 3, UINT16_MAX);
  CHECK_HASHES(NUMBERS(BLOOMLINE_INT8, int8_t, 3, -1), 3, UINT64_MAX);
  CHECK_HASHES(NUMBERS(BLOOMLINE_UINT8, uint8_t, 3, UINT8_MAX), 3, UINT8_MAX);
  const uint64_t half = bloomline_hash_double(0.5);
  CHECK_HASHES(NUMBERS(BLOOMLINE_FLOAT, float, 3, 0.5F), 3, half);
  CHECK_HASHES(NUMBERS(BLOOMLINE_DOUBLE, double, 3, 0.5), 3, half);
  CHECK_HASHES(NUMBERS(BLOOMLINE_HALF_FLOAT, uint16_t, 0x4200, 0x3800), 3, half);
  CHECK_HASHES(NUMBERS(BLOOMLINE_INT128, int64_t, 3, 0, -1, -1), 3, UINT64_MAX);
  uint64_t max_uint128 = 0;
  CHECK_OK(bloomline_hash_decimal((const int64_t[]){-1, -1, 0}, 17, 0, &max_uint128));
  CHECK_HASHES(NUMBERS(BLOOMLINE_UINT128, int64_t, 3, 0, -1, -1), 3, max_uint128);
  CHECK_HASHES(COLUMN(.type = BLOOMLINE_BOOLEANS, .values = "\x00\x01", .rows = 2, .first_row = 7),
               0, 1);
}

static void test_decimal_and_time_columns(void) {
  uint64_t expected = 0;
  CHECK_OK(bloomline_hash_decimal(&(const int16_t){1230}, 2, 3, &expected));
  CHECK_HASHES(COLUMN(.type = BLOOMLINE_DECIMAL, .values = (const int32_t[]){300, 123}, .rows = 2,
                      .width = 4, .scale = 2),
               3, expected);

  CHECK_OK(bloomline_hash_time(86400, BLOOMLINE_SECONDS, &expected));
  CHECK_HASHES(COLUMN(.type = BLOOMLINE_TIME32, .values = (const int32_t[]){1, 1}, .rows = 2,
                      .unit = BLOOMLINE_DAYS),
               expected, expected);
  const int64_t microseconds[2] = {86400000000, 86400000000};
  CHECK_HASHES(COLUMN(.type = BLOOMLINE_TIME64, .values = microseconds, .rows = 2,
                      .unit = BLOOMLINE_MICROSECONDS),
               expected, expected);
  CHECK_ERROR(bloomline_hash_time(1, 0, &expected), BLOOMLINE_INVALID_ARGUMENT, "unit is 0");
}

static void test_string_columns(void) {
  static const char kText[] = "abcmore than twelve";
  const uint64_t first = bloomline_hash_bytes(kText, 3);
  const uint64_t second = bloomline_hash_bytes(kText + 3, 16);
  const bloomline_slice slices[2] = {{kText, 3}, {kText + 3, 16}};
  CHECK_HASHES(COLUMN(.type = BLOOMLINE_SLICES, .values = slices, .rows = 2), first, second);
  CHECK_HASHES(COLUMN(.type = BLOOMLINE_OFFSETS32, .values = (const int32_t[]){0, 3, 19}, .rows = 2,
                      .bytes = kText, .byte_count = 19),
               first, second);
  CHECK_HASHES(COLUMN(.type = BLOOMLINE_OFFSETS64, .values = (const int64_t[]){0, 3, 19}, .rows = 2,
                      .bytes = kText, .byte_count = 19),
               first, second);
  CHECK_HASHES(COLUMN(.type = BLOOMLINE_FIXED_WIDTH, .values = kText, .rows = 2, .width = 3), first,
               bloomline_hash_bytes("mor", 3));

  const struct {
    int32_t size;
    char prefix[4];
    int32_t buffer_index;
    int32_t offset;
  } arrow_views[2] = {{3, "abc", 0, 0}, {16, {'m', 'o', 'r', 'e'}, 0, 3}};
  CHECK_HASHES(COLUMN(.type = BLOOMLINE_ARROW_VIEWS, .values = arrow_views, .rows = 2,
                      .buffers = (const void* const[]){kText},
                      .buffer_sizes = (const int64_t[]){19}, .buffer_count = 1),
               first, second);
  const struct {
    int32_t size;
    char prefix[4];
    const char* data;
  } pointer_views[2] = {{3, "abc", nullptr}, {16, {'m', 'o', 'r', 'e'}, kText + 3}};
  CHECK_HASHES(COLUMN(.type = BLOOMLINE_POINTER_VIEWS, .values = pointer_views, .rows = 2), first,
               second);
}

static void release_schema(struct ArrowSchema* schema) { schema->release = nullptr; }
static void release_array(struct ArrowArray* array) { array->release = nullptr; }

static void test_encoded_columns(void) {
  const bloomline_column indices = {.type = BLOOMLINE_INT8, .values = "\x03\x01", .rows = 2};
  CHECK_HASHES(
      COLUMN(.type = BLOOMLINE_DICTIONARY, .indices = &indices, .encoded_values = &kIdColumn), 1000,
      42);
  CHECK_HASHES(COLUMN(.type = BLOOMLINE_DICTIONARY, .indices = &indices,
                      .encoded_values = &kIdColumn, .validity = (const uint8_t[]){2}),
               BLOOMLINE_NULL_HASH, 42);
  const bloomline_column run_ends = {
      .type = BLOOMLINE_INT32, .values = (const int32_t[]){2, 5, 6, 7, 9}, .rows = 5};
  CHECK_HASHES(COLUMN(.type = BLOOMLINE_RUN_END, .rows = 2, .first_row = 4, .indices = &run_ends,
                      .encoded_values = &kIdColumn),
               42, 7);

  const struct ArrowSchema schema = {.format = "l", .release = release_schema};
  const void* buffers[2] = {(const uint8_t[]){0x1b}, kIds};
  const struct ArrowArray array = {.length = 2,
                                   .null_count = 1,
                                   .offset = 1,
                                   .n_buffers = 2,
                                   .buffers = buffers,
                                   .release = release_array};
  CHECK_HASHES(COLUMN(.type = BLOOMLINE_ARROW, .arrow_schema = &schema, .arrow_array = &array), 42,
               BLOOMLINE_NULL_HASH);
}

static void test_validity_and_selection(void) {
  bloomline_filter* const filter = make_filter(nullptr);
  const uint8_t validity = 0x0f << 1;
  bloomline_column keys = {.values = kIds, .rows = 5, .validity = &validity, .validity_offset = 1};
  CHECK_OK(bloomline_add_batch(filter, &keys));
  CHECK(check_keys(filter, &kIdColumn) == 0x0f);

  uint32_t rows[3] = {0, 3, 4};
  size_t hit_count = 9;
  keys.has_selection = true;
  CHECK_OK(bloomline_select(filter, &keys, rows, 3, &hit_count));
  CHECK(hit_count == 0);
  keys.selection = rows;
  keys.selection_count = 3;
  keys.nulls_pass = true;
  CHECK_OK(bloomline_select(filter, &keys, rows, 3, &hit_count));
  CHECK(hit_count == 3);
  keys.nulls_pass = false;
  CHECK_OK(bloomline_select(filter, &keys, rows, 3, &hit_count));
  CHECK(hit_count == 2 && rows[1] == 3);

  const bloomline_column columns[2] = {{.values = kIds, .rows = 2},
                                       {.values = kIds + 2, .rows = 2}};
  uint64_t hashes[2];
  CHECK_OK(bloomline_hash_batch(columns, 2, hashes, 2));
  CHECK(hashes[1] == bloomline_hash_combine(42, 1000));
  bloomline_free(filter);
}

static void test_select_overwrites_its_keys(void) {
  bloomline_filter* const filter = make_filter(nullptr);
  for (size_t key_count = 1; key_count <= 40; ++key_count) {
    uint32_t keys[40];
    for (uint32_t i = 0; i < key_count; ++i) keys[i] = 5000 + i;
    const bloomline_column column = {.type = BLOOMLINE_UINT32, .values = keys, .rows = key_count};
    size_t hit_count = 0;
    CHECK_OK(bloomline_add_batch(filter, &column));
    CHECK_OK(bloomline_select(filter, &column, keys, key_count, &hit_count));
    CHECK(hit_count == key_count && keys[key_count - 1] == key_count - 1);
  }
  bloomline_free(filter);
}

static void test_subnormal_float_with_denormals_as_zero(void) {
  const uint64_t expected = bloomline_hash_double(0x1p-140);
#ifdef __x86_64__
  const unsigned control_status = _mm_getcsr();
  _mm_setcsr(control_status | 0x8040);  // Flush to zero, and denormals are zero.
#endif
  CHECK(bloomline_hash_float(0x1p-140F) == expected);
  CHECK_HASHES(NUMBERS(BLOOMLINE_FLOAT, float, 0x1p-140F, 0), expected, 0);
#ifdef __x86_64__
  _mm_setcsr(control_status);
#endif
}

#define CHECK_REJECTED(keys, fragment) \
  CHECK_ERROR(bloomline_add_batch(filter, keys), BLOOMLINE_INVALID_ARGUMENT, fragment)

static void test_invalid_columns(void) {
  bloomline_filter* const filter = make_filter(nullptr);
  CHECK_REJECTED(nullptr, "bloomline_add_batch: column is null");
  CHECK_REJECTED(COLUMN(.type = 99), "column.type is 99");
  CHECK_REJECTED(COLUMN(.rows = 1), "column.values is null");
  CHECK_REJECTED(COLUMN(.values = kIds, .rows = SIZE_MAX), "column.rows is");
  CHECK_REJECTED(COLUMN(.values = kIds, .rows = 1, .selection_count = 1), "selection is null");
  CHECK_REJECTED(COLUMN(.type = BLOOMLINE_FIXED_WIDTH, .values = kIds, .rows = 1), "width");
  CHECK_REJECTED(
      COLUMN(.type = BLOOMLINE_FIXED_WIDTH, .values = kIds, .rows = 4, .width = SIZE_MAX / 2),
      "column.width is");
  CHECK_REJECTED(COLUMN(.type = BLOOMLINE_TIME64, .values = kIds, .rows = 1), "column.unit is 0");
  CHECK_REJECTED(COLUMN(.type = BLOOMLINE_ARROW), "is null");
  bloomline_column cyclic = {.type = BLOOMLINE_DICTIONARY, .indices = &kIdColumn};
  cyclic.encoded_values = &cyclic;
  CHECK_REJECTED(&cyclic, "column.encoded_values has type 24");

  const bloomline_slice slices[2] = {{"a", 1}, {nullptr, 5}};
  bloomline_column keys = {.type = BLOOMLINE_SLICES, .values = slices, .rows = 2};
  CHECK_REJECTED(&keys, "null");
  uint64_t key_count = 9;
  CHECK_OK(bloomline_estimate_count(filter, &key_count));
  CHECK(key_count == 0);
  keys.validity = (const uint8_t[]){1};
  CHECK_OK(bloomline_add_batch(filter, &keys));

  CHECK(bloomline_hash_bytes(nullptr, 0) == bloomline_hash_bytes("", 0));
  CHECK_ERROR(bloomline_hash_bytes(nullptr, 5), BLOOMLINE_NULL_HASH, "data is null");
  CHECK_ERROR(bloomline_hash_decimal(nullptr, 5, 0, &key_count), BLOOMLINE_INVALID_ARGUMENT,
              "unscaled is null");
  bloomline_free(filter);
}

void run_column_tests(void) {
  test_numeric_columns();
  test_decimal_and_time_columns();
  test_string_columns();
  test_encoded_columns();
  test_validity_and_selection();
  test_select_overwrites_its_keys();
  test_subnormal_float_with_denormals_as_zero();
  test_invalid_columns();
}
