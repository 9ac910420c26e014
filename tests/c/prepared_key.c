#include "support.h"

static bloomline_prepared_key prepare_key(uint64_t key, const bloomline_options* options) {
  bloomline_prepared_key prepared = {};
  CHECK_OK(bloomline_prepare_key(key, options, &prepared));
  return prepared;
}

static void test_prepared_keys_in_every_kind(void) {
  const bloomline_prepared_key present = prepare_key(42, nullptr);
  const bloomline_prepared_key absent = prepare_key(43, nullptr);
  const int32_t kinds[] = {BLOOMLINE_BLOCKED, BLOOMLINE_COUNTING, BLOOMLINE_SCALABLE,
                           BLOOMLINE_PARQUET_INT64};
  for (size_t i = 0; i < 4; ++i) {
    bloomline_filter* const filter = make_filter(OPTIONS(.kind = kinds[i]));
    CHECK_OK(bloomline_add_batch(filter, &kIdColumn));
    bloomline_prefetch_prepared(filter, &present);
    bloomline_prefetch_prepared(filter, nullptr);
    CHECK(bloomline_check_prepared(filter, &present) && bloomline_check_prepared(filter, nullptr));
    CHECK(bloomline_check_prepared(filter, &absent) == bloomline_check(filter, 43));
    unsigned char buffer[2048];
    size_t size = 0;
    CHECK(bloomline_serialize_compact(filter, buffer, sizeof buffer, &size) ==
          (kinds[i] == BLOOMLINE_BLOCKED ? BLOOMLINE_OK : BLOOMLINE_UNSUPPORTED));
    bloomline_free(filter);
  }
  CHECK(bloomline_check_prepared(nullptr, &absent));
  CHECK_ERROR(bloomline_prepare_key(1, nullptr, nullptr), BLOOMLINE_INVALID_ARGUMENT,
              "out is null");
}

static void test_compact_form(const bloomline_options* options, size_t trailer_size) {
  bloomline_filter* const filter = make_filter(options);
  CHECK_OK(bloomline_add_batch(filter, &kIdColumn));
  unsigned char buffer[4096];
  unsigned char* const bytes = buffer + 1;
  size_t size = 0;

  const size_t count_before = get_allocation_count();
  CHECK_OK(bloomline_serialize_compact(filter, bytes, sizeof buffer - 1, &size));
  const bloomline_prepared_key present = prepare_key(42, options);
  const bloomline_prepared_key absent = prepare_key(43, options);
  bloomline_prefetch_compact(bytes, size, &present);
  bloomline_prefetch_compact(nullptr, size, &present);
  CHECK(bloomline_check_compact(bytes, size, &present));
  CHECK(!bloomline_check_compact(bytes, size, &absent));
  CHECK(bloomline_check_compact(bytes, size - 64, &absent));
  CHECK(bloomline_check_compact(nullptr, size, &absent));
  CHECK(bloomline_check_compact(bytes, size, nullptr));
  CHECK(get_allocation_count() == count_before);
  CHECK(size == get_info(filter).shape.size_bytes + trailer_size);

  bloomline_filter* copy = nullptr;
  CHECK_ERROR(bloomline_deserialize_compact(bytes, size - 1, options, &copy), BLOOMLINE_CORRUPT,
              "truncated");
  CHECK(bloomline_deserialize_compact(bytes, size, OPTIONS(.key_normalization.ignore_case = true),
                                      &copy) == BLOOMLINE_INCOMPATIBLE);
  CHECK(bloomline_deserialize_compact(bytes, size, OPTIONS(.kind = BLOOMLINE_COUNTING), &copy) ==
        BLOOMLINE_UNSUPPORTED);
  CHECK_OK(bloomline_deserialize_compact(bytes, size, options, &copy));
  CHECK(are_equal(copy, filter));
  CHECK(bloomline_serialize_compact(filter, bytes, size - 1, &size) == BLOOMLINE_INVALID_ARGUMENT);
  bloomline_free(copy);
  bloomline_free(filter);
}

void run_prepared_key_tests(void) {
  test_prepared_keys_in_every_kind();
  test_compact_form(nullptr, 8);
  test_compact_form(OPTIONS(.seed = 9, .k = 12, .key_normalization.trim = true), 16);
}
