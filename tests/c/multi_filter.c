#include "support.h"

// More than two of the parts in which the C API passes filters to the library.
enum { kFilterCount = 301 };

static bool get_bit(const uint8_t* bitmap, size_t index) {
  return bitmap[index / 8] >> index % 8 & 1;
}

// Filter i holds the keys i % 10 and 100.
static bloomline_filter* make_numbered_filter(size_t index, const bloomline_options* options) {
  bloomline_filter* const filter = make_filter(options);
  CHECK_OK(bloomline_add(filter, index % 10));
  CHECK_OK(bloomline_add(filter, 100));
  return filter;
}

static void test_check_filters_of_mixed_kinds(void) {
  bloomline_filter* filters[kFilterCount];
  const bloomline_filter* const* const handles = (const bloomline_filter* const*)filters;
  for (size_t i = 0; i < kFilterCount; ++i) {
    filters[i] =
        make_numbered_filter(i, OPTIONS(.kind = i % 7 == 0, .seed = i / 5, .layout = i % 7 == 1));
  }
  uint8_t bitmap[(kFilterCount + 7) / 8];
  size_t hit_count = 0;
  CHECK_OK(bloomline_check_filters(handles, kFilterCount, 3, bitmap, sizeof bitmap, &hit_count));
  CHECK(hit_count == 30);
  for (size_t i = 0; i < 8 * sizeof bitmap; ++i) {
    CHECK(get_bit(bitmap, i) == (i % 10 == 3 && i < kFilterCount));
  }

  const bloomline_column keys = {.values = (const int64_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9},
                                 .rows = 10};
  uint8_t bitmaps[2 * kFilterCount];
  CHECK_OK(bloomline_check_filters_batch(handles, kFilterCount, &keys, bitmaps, sizeof bitmaps,
                                         &hit_count));
  CHECK(hit_count == kFilterCount);
  for (size_t i = 0; i < kFilterCount; ++i) CHECK(get_bit(bitmaps + 2 * i, i % 10));

  CHECK_ERROR(bloomline_check_filters(handles, kFilterCount, 3, bitmap, 37, nullptr),
              BLOOMLINE_INVALID_ARGUMENT, "bitmap_bytes is 37, but must be at least 38");
  CHECK_ERROR(bloomline_check_filters_batch(handles, kFilterCount, &keys, bitmaps, 601, nullptr),
              BLOOMLINE_INVALID_ARGUMENT, "at least 602");
  bloomline_free(filters[200]);
  filters[200] = nullptr;
  CHECK_ERROR(bloomline_check_filters(handles, kFilterCount, 3, bitmap, sizeof bitmap, nullptr),
              BLOOMLINE_INVALID_ARGUMENT, "filters[200] is null");
  filters[200] = make_filter(OPTIONS(.kind = BLOOMLINE_PARQUET_INT64));
  CHECK_ERROR(bloomline_check_filters(handles, kFilterCount, 3, bitmap, sizeof bitmap, nullptr),
              BLOOMLINE_UNSUPPORTED, "filters[200]");
  for (size_t i = 0; i < kFilterCount; ++i) bloomline_free(filters[i]);
}

static void test_filter_index(void) {
  bloomline_filter* filters[kFilterCount];
  const bloomline_filter* const* const handles = (const bloomline_filter* const*)filters;
  for (size_t i = 0; i < kFilterCount; ++i) {
    filters[i] = make_numbered_filter(i, OPTIONS(.seed = i == kFilterCount - 1));
  }
  MemoryTracker tracker = {.max_bytes = 1 << 20};
  const bloomline_allocator allocator = make_allocator(&tracker);
  bloomline_index* index = nullptr;
  CHECK(bloomline_index_create(handles, kFilterCount, &allocator, &index) ==
        BLOOMLINE_INCOMPATIBLE);
  CHECK_OK(bloomline_index_create(handles, 300, &allocator, &index));
  for (size_t i = 0; i < kFilterCount; ++i) bloomline_free(filters[i]);
  bloomline_index_info info = {};
  CHECK_OK(bloomline_index_get_info(index, &info));
  CHECK(info.filter_count == 300 && info.size_bytes > 0 &&
        info.size_bytes <= tracker.allocated_bytes);

  const bloomline_column keys = {.values = (const int64_t[]){4, 100}, .rows = 2};
  uint32_t indices[300];
  size_t match_count = 0;
  CHECK_OK(bloomline_index_select_filters(index, 3, indices, 300, &match_count));
  CHECK(match_count == 30 && indices[0] == 3 && indices[29] == 293);
  CHECK_OK(bloomline_index_select_filters_any(index, &keys, indices, 300, &match_count));
  CHECK(match_count == 300);
  CHECK_OK(bloomline_index_select_filters_all(index, &keys, indices, 300, &match_count));
  CHECK(match_count == 30 && indices[0] == 4);
  CHECK(bloomline_index_select_filters(index, 3, indices, 299, &match_count) ==
        BLOOMLINE_INVALID_ARGUMENT);

  unsigned char* const stored = malloc(info.serialized_size);
  CHECK_OK(bloomline_index_serialize(index, stored, info.serialized_size));
  ByteBuffer short_buffer = {};
  CHECK(bloomline_index_serialize_to(index, append_bytes, &short_buffer) == BLOOMLINE_IO);
  CHECK(short_buffer.size == 64 && memcmp(short_buffer.bytes, stored, 64) == 0);
  bloomline_index_free(index);
  CHECK(bloomline_index_open(stored, info.serialized_size - 1, nullptr, &index) ==
        BLOOMLINE_CORRUPT);
  bloomline_index* loaded[3] = {};
  CHECK_OK(bloomline_index_open(stored, info.serialized_size, nullptr, &loaded[0]));
  CHECK_OK(bloomline_index_open_unverified(stored, info.serialized_size, nullptr, &loaded[1]));
  CHECK_OK(bloomline_index_deserialize(stored, info.serialized_size,
                                       OPTIONS(.allocator = allocator), &loaded[2]));
  for (int i = 0; i < 3; ++i) {
    CHECK_OK(bloomline_index_select_filters(loaded[i], 3, indices, 300, &match_count));
    CHECK(match_count == 30 && indices[29] == 293);
    bloomline_index_free(loaded[i]);
  }
  free(stored);
  CHECK(tracker.allocated_bytes == 0);
}

void run_multi_filter_tests(void) {
  test_check_filters_of_mixed_kinds();
  test_filter_index();
}
