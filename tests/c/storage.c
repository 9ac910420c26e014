#include "support.h"

static void check_views(const bloomline_filter* filter, const ByteBuffer* stored,
                        bloomline_options options) {
  const bloomline_info info = get_info(filter);
  options.k = info.shape.k;
  bloomline_filter* handles[4] = {};
  CHECK(bloomline_open(stored->bytes, stored->size - 1, &options, &handles[0]) ==
        BLOOMLINE_CORRUPT);
  CHECK_OK(bloomline_open(stored->bytes, stored->size, &options, &handles[0]));
  CHECK_OK(bloomline_open_unverified(stored->bytes, stored->size, &options, &handles[1]));
  CHECK_OK(bloomline_over_blocks(info.blocks, info.shape.size_bytes, &options, &handles[2]));
  CHECK_OK(bloomline_copy(handles[0], &handles[3]));
  CHECK_ERROR(bloomline_clear(handles[0]), BLOOMLINE_UNSUPPORTED, "read-only view");
  CHECK_OK(bloomline_merge(handles[3], handles[0]));
  CHECK_OK(bloomline_clear(handles[3]));
  CHECK_OK(bloomline_merge(handles[3], handles[1]));
  for (int i = 0; i < 4; ++i) {
    CHECK(are_equal(filter, handles[i]) && are_equal(handles[i], filter));
    CHECK(get_info(handles[i]).kind == options.kind && check_keys(handles[i], &kIdColumn) == 0x1f);
    bloomline_free(handles[i]);
  }
}

static void check_header(const bloomline_filter* filter, const ByteBuffer* stored) {
  const bloomline_info expected = get_info(filter);
  bloomline_info info;
  CHECK(bloomline_inspect(stored->bytes, 63, &info) == BLOOMLINE_TRUNCATED);
  CHECK(bloomline_inspect(stored->bytes + 1, 64, &info) == BLOOMLINE_CORRUPT);
  CHECK_OK(bloomline_inspect(stored->bytes, 64, &info));
  CHECK(info.format_version == 2 && info.kind == expected.kind && info.blocks == nullptr);
  CHECK(info.serialized_size == stored->size && info.shape.layout == expected.shape.layout);
  CHECK(info.shape.size_bytes == expected.shape.size_bytes && info.shape.k == expected.shape.k);
  CHECK(info.sizing_target.key_count == 1000 && info.sizing_target.fpr == 0.01);
}

static void test_round_trip(const bloomline_options* options) {
  bloomline_filter* const filter = make_filter(options);
  CHECK_OK(bloomline_add_batch(filter, &kIdColumn));
  ByteBuffer stored = {.size = get_info(filter).serialized_size};
  CHECK(bloomline_serialize(filter, stored.bytes, stored.size - 1) == BLOOMLINE_INVALID_ARGUMENT);
  CHECK_OK(bloomline_serialize(filter, stored.bytes, stored.size));
  ByteBuffer streamed = {};
  CHECK_OK(bloomline_serialize_to(filter, append_bytes, &streamed));
  CHECK(streamed.size == stored.size && memcmp(streamed.bytes, stored.bytes, stored.size) == 0);
  streamed.size = 9900;
  CHECK_ERROR(bloomline_serialize_to(filter, append_bytes, &streamed), BLOOMLINE_IO,
              "callback failed");

  bloomline_filter* copy = nullptr;
  if (options->kind == BLOOMLINE_SCALABLE) {
    CHECK(bloomline_open(stored.bytes, stored.size, options, &copy) == BLOOMLINE_UNSUPPORTED);
  } else {
    check_views(filter, &stored, *options);
  }
  if (options->kind != BLOOMLINE_PARQUET_INT64) check_header(filter, &stored);
  CHECK_OK(bloomline_deserialize(stored.bytes, stored.size, options, &copy));
  CHECK(are_equal(copy, filter));
  bloomline_free(copy);
  bloomline_free(filter);
}

static void test_normalization_must_be_stated(int32_t kind) {
  bloomline_filter* const filter =
      make_filter(OPTIONS(.kind = kind, .key_normalization = {.ignore_case = true}));
  ByteBuffer stored = {};
  CHECK_OK(bloomline_serialize_to(filter, append_bytes, &stored));
  bloomline_filter* copy = nullptr;
  CHECK_ERROR(bloomline_deserialize(stored.bytes, stored.size, OPTIONS(.kind = kind), &copy),
              BLOOMLINE_INCOMPATIBLE, "ignore_case = true");
  if (kind != BLOOMLINE_SCALABLE) {
    CHECK(bloomline_open(stored.bytes, stored.size, OPTIONS(.kind = kind), &copy) ==
          BLOOMLINE_INCOMPATIBLE);
    CHECK(bloomline_open_unverified(stored.bytes, stored.size, OPTIONS(.kind = kind), &copy) ==
          BLOOMLINE_INCOMPATIBLE);
  }
  bloomline_free(filter);
}

void run_storage_tests(void) {
  test_normalization_must_be_stated(BLOOMLINE_BLOCKED);
  test_normalization_must_be_stated(BLOOMLINE_COUNTING);
  test_normalization_must_be_stated(BLOOMLINE_SCALABLE);
  test_round_trip(OPTIONS(.key_normalization = {.trim = true}));
  test_round_trip(OPTIONS(.seed = 5));
  test_round_trip(OPTIONS(.layout = BLOOMLINE_LAYOUT_REGISTER_BLOCKED));
  test_round_trip(OPTIONS(.kind = BLOOMLINE_COUNTING));
  test_round_trip(OPTIONS(.kind = BLOOMLINE_PARQUET_INT64));
  test_round_trip(OPTIONS(.kind = BLOOMLINE_SCALABLE));
}
