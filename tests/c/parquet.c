#include "support.h"

static void test_probe_of_physical_values(void) {
  bloomline_filter* const filter = make_filter(OPTIONS(.kind = BLOOMLINE_PARQUET_INT32));
  bloomline_filter* const other_type = make_filter(OPTIONS(.kind = BLOOMLINE_PARQUET_INT64));
  bloomline_filter* const blocked = make_filter(nullptr);
  bloomline_probe* probe = nullptr;
  bool may_match = true;
  CHECK(bloomline_probe_create(BLOOMLINE_BLOCKED, &kIdColumn, &probe) == BLOOMLINE_UNSUPPORTED);
  CHECK_OK(bloomline_probe_create(BLOOMLINE_PARQUET_INT32, &kIdColumn, &probe));
  CHECK_OK(bloomline_check_any(filter, probe, &may_match));
  CHECK(!may_match);
  CHECK_OK(bloomline_add_batch(
      filter, COLUMN(.type = BLOOMLINE_INT32, .values = &(const int32_t){5}, .rows = 1)));
  CHECK_OK(bloomline_check_any(filter, probe, &may_match));
  CHECK(may_match);

  // Wider keys are checked by value, so the second one does not wrap to 5.
  const int64_t wide_keys[2] = {5, 5 + (INT64_C(1) << 32)};
  CHECK(check_keys(filter, COLUMN(.values = wide_keys, .rows = 2)) == 1);

  CHECK(bloomline_check_any(other_type, probe, &may_match) == BLOOMLINE_INCOMPATIBLE);
  CHECK(bloomline_check_any(blocked, probe, &may_match) == BLOOMLINE_INCOMPATIBLE);
  CHECK(bloomline_merge(filter, other_type) == BLOOMLINE_INCOMPATIBLE);
  CHECK(bloomline_add(filter, 1) == BLOOMLINE_UNSUPPORTED && bloomline_check(filter, 1));
  bloomline_probe_free(probe);
  bloomline_free(filter);
  bloomline_free(other_type);
  bloomline_free(blocked);
}

static void test_probe_by_logical_type(void) {
  bloomline_parquet_type type = {.physical_type = BLOOMLINE_PHYSICAL_INT64,
                                 .logical_type = BLOOMLINE_LOGICAL_TIMESTAMP,
                                 .unit = BLOOMLINE_MILLISECONDS};
  const bloomline_column seconds = {
      .type = BLOOMLINE_TIME64, .values = kIds + 1, .rows = 1, .unit = BLOOMLINE_SECONDS};
  bloomline_filter* const filter =
      make_filter(OPTIONS(.kind = BLOOMLINE_PARQUET_COLUMN, .parquet_type = type));
  CHECK_OK(bloomline_add_batch(filter, &seconds));

  const bloomline_info info = get_info(filter);
  bloomline_filter* physical = nullptr;
  CHECK_OK(bloomline_over_blocks(info.blocks, info.shape.size_bytes,
                                 OPTIONS(.kind = BLOOMLINE_PARQUET_INT64), &physical));
  CHECK(check_keys(physical, COLUMN(.values = (const int64_t[]){42, 42000}, .rows = 2)) == 2);

  bloomline_probe* probe = nullptr;
  bool may_match = false;
  bool always_matches = true;
  CHECK(bloomline_probe_create_for_type(&type, &kIdColumn, &probe) == BLOOMLINE_INVALID_ARGUMENT);
  CHECK_OK(bloomline_probe_create_for_type(&type, &seconds, &probe));
  CHECK_OK(bloomline_check_any(filter, probe, &may_match));
  CHECK_OK(bloomline_probe_always_matches(probe, &always_matches));
  CHECK(may_match && !always_matches);
  bloomline_probe_free(probe);

  type.unit = 0;
  CHECK_ERROR(bloomline_probe_create_for_type(&type, &seconds, &probe), BLOOMLINE_INVALID_ARGUMENT,
              "parquet_type.unit is 0");
  bloomline_free(physical);
  bloomline_free(filter);
}

static void test_float_column_rounds_keys(void) {
  bloomline_filter* const filter = make_filter(OPTIONS(.kind = BLOOMLINE_PARQUET_FLOAT));
  const bloomline_column keys = {
      .type = BLOOMLINE_DOUBLE, .values = (const double[]){0.1, 0.2}, .rows = 2};
  CHECK_OK(bloomline_add_batch(
      filter, COLUMN(.type = BLOOMLINE_FLOAT, .values = &(const float){0.1F}, .rows = 1)));
  CHECK(check_keys(filter, &keys) == 1);

  bloomline_probe* probe = nullptr;
  bool may_match = false;
  CHECK_OK(bloomline_probe_create(BLOOMLINE_PARQUET_FLOAT, &keys, &probe));
  CHECK_OK(bloomline_check_any(filter, probe, &may_match));
  CHECK(may_match);

  CHECK_OK(bloomline_add_batch(filter, &keys));
  CHECK(check_keys(filter, &keys) == 3);
  bloomline_probe_free(probe);
  bloomline_free(filter);
}

static void test_footer_length(void) {
  bloomline_options options = {.kind = BLOOMLINE_PARQUET_INT64};
  bloomline_filter* filter = nullptr;
  CHECK_OK(bloomline_with_bytes(2048, &options, &filter));
  unsigned char file[5000] = {};
  CHECK_OK(bloomline_serialize(filter, file, sizeof file));
  CHECK(bloomline_parquet_stored_size(file, 5, &options.parquet_stored_size) ==
        BLOOMLINE_TRUNCATED);
  CHECK_OK(bloomline_parquet_stored_size(file, 19, &options.parquet_stored_size));
  CHECK(options.parquet_stored_size == get_info(filter).serialized_size);

  bloomline_filter* view = nullptr;
  CHECK_OK(bloomline_open(file, sizeof file, &options, &view));
  bloomline_free(view);
  // The size field is a zigzag varint at offset 1, so this halves it.
  CHECK(file[2] == 0x20);
  file[2] = 0x10;
  CHECK(bloomline_open(file, sizeof file, &options, &view) == BLOOMLINE_CORRUPT);
  CHECK(bloomline_deserialize(file, sizeof file, &options, &view) == BLOOMLINE_CORRUPT);
  bloomline_free(filter);
}

void run_parquet_tests(void) {
  test_probe_of_physical_values();
  test_probe_by_logical_type();
  test_float_column_rounds_keys();
  test_footer_length();
}
