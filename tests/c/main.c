#include <stdatomic.h>
#include <stdio.h>

#include "support.h"

static atomic_int failure_count;

void record_assertion(bool passed, const char* expression, const char* file, int line) {
  if (passed) return;
  printf("%s:%d: %s\n  last error: %s\n", file, line, expression, bloomline_last_error());
  ++failure_count;
}

bloomline_filter* make_filter(const bloomline_options* options) {
  bloomline_filter* filter = nullptr;
  CHECK_OK(bloomline_for_fpr(1000, 0.01, options, &filter));
  return filter;
}

bloomline_info get_info(const bloomline_filter* filter) {
  bloomline_info info = {};
  CHECK_OK(bloomline_get_info(filter, &info));
  return info;
}

bool are_equal(const bloomline_filter* left, const bloomline_filter* right) {
  bool equal = false;
  CHECK_OK(bloomline_equal(left, right, &equal));
  return equal;
}

unsigned check_keys(const bloomline_filter* filter, const bloomline_column* keys) {
  uint8_t bitmap = 0xaa;
  CHECK_OK(bloomline_check_batch(filter, keys, &bitmap, 1, nullptr));
  return bitmap;
}

bool append_bytes(void* context, const void* data, size_t size) {
  ByteBuffer* const buffer = context;
  if (size > sizeof buffer->bytes - buffer->size) return false;
  memcpy(buffer->bytes + buffer->size, data, size);
  buffer->size += size;
  return true;
}

static void* allocate_tracked(void* context, size_t size, size_t alignment) {
  MemoryTracker* const tracker = context;
  if (size > tracker->max_bytes - tracker->allocated_bytes) return nullptr;
  tracker->allocated_bytes += size;
  return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void deallocate_tracked(void* context, void* memory, size_t size, size_t alignment) {
  MemoryTracker* const tracker = context;
  CHECK((uintptr_t)memory % alignment == 0 && size <= tracker->allocated_bytes);
  tracker->allocated_bytes -= size;
  free(memory);
}

bloomline_allocator make_allocator(MemoryTracker* tracker) {
  return (bloomline_allocator){allocate_tracked, deallocate_tracked, tracker};
}

static void test_target_and_version(void) {
  const char* target = "";
  CHECK_ERROR(bloomline_force_target("z80"), BLOOMLINE_UNSUPPORTED, "scalar");
  CHECK_ERROR(bloomline_force_target(nullptr), BLOOMLINE_INVALID_ARGUMENT, "name is null");
  CHECK_OK(bloomline_force_target("scalar"));
  CHECK_OK(bloomline_active_target(&target));
  CHECK(strcmp(target, "scalar") == 0);
  CHECK(strspn(bloomline_version(), "0123456789.") == strlen(bloomline_version()));
  CHECK(strlen(bloomline_version()) >= 5);
}

int main(void) {
  CHECK(strcmp(bloomline_last_error(), "") == 0);
  run_allocation_tests();
  run_builder_tests();
  run_column_tests();
  run_filter_tests();
  run_multi_filter_tests();
  run_parquet_tests();
  run_prepared_key_tests();
  run_runtime_filter_tests();
  run_storage_tests();
  run_thread_tests();
  test_target_and_version();
  return failure_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
