#include <pthread.h>
#include <stdatomic.h>

#include "support.h"

enum { kThreadCount = 4, kKeyCount = 800 };

typedef struct SharedFilter {
  bloomline_filter* filter;
  atomic_int new_counts[kKeyCount];  // How many callers saw each key as new.
} SharedFilter;

static void* add_keys_concurrently(void* context) {
  SharedFilter* const shared = context;
  for (uint64_t key = 0; key < kKeyCount; key += 4) {
    const uint64_t keys[3] = {key + 1, key + 2, key + 3};
    const bloomline_column column = {.values = keys, .rows = 3};
    bool was_present = true;
    uint8_t bitmap = 0;
    CHECK_OK(bloomline_check_and_add_concurrent(shared->filter, key, &was_present));
    CHECK_OK(
        bloomline_check_and_add_batch_concurrent(shared->filter, &column, &bitmap, 1, nullptr));
    shared->new_counts[key] += !was_present;
    for (int i = 0; i < 3; ++i) shared->new_counts[keys[i]] += !(bitmap >> i & 1);
    CHECK_OK(bloomline_check_batch_concurrent(shared->filter, &column, &bitmap, 1, nullptr));
    CHECK(bitmap == 7 && bloomline_check_concurrent(shared->filter, key));
  }
  CHECK_OK(bloomline_add_concurrent(shared->filter, kKeyCount));
  CHECK_OK(bloomline_add_batch_concurrent(shared->filter, &kIdColumn));
  return nullptr;
}

static void test_key_is_new_to_at_most_one_thread(int32_t layout) {
  SharedFilter shared = {.filter = make_filter(OPTIONS(.layout = layout))};
  pthread_t threads[kThreadCount];
  for (int i = 0; i < kThreadCount; ++i) {
    CHECK(pthread_create(&threads[i], nullptr, add_keys_concurrently, &shared) == 0);
  }
  for (int i = 0; i < kThreadCount; ++i) CHECK(pthread_join(threads[i], nullptr) == 0);
  int new_key_count = 0;
  for (int key = 0; key < kKeyCount; ++key) {
    CHECK(shared.new_counts[key] <= 1);
    new_key_count += shared.new_counts[key];
  }
  CHECK(new_key_count > kKeyCount * 98 / 100);

  bloomline_filter* const serial = make_filter(OPTIONS(.layout = layout));
  for (uint64_t key = 0; key <= kKeyCount; ++key) CHECK_OK(bloomline_add(serial, key));
  CHECK_OK(bloomline_add_batch(serial, &kIdColumn));
  CHECK(are_equal(shared.filter, serial));
  bloomline_free(serial);
  bloomline_free(shared.filter);
}

static bool cancel_this_thread(void*, const void*, size_t) {
  pthread_cancel(pthread_self());
  pthread_testcancel();
  return true;
}

static void* serialize_until_cancelled(void* filter) {
  bloomline_serialize_to(filter, cancel_this_thread, nullptr);
  return nullptr;
}

static void test_cancellation_in_write_callback(int32_t kind) {
  bloomline_filter* const filter = make_filter(OPTIONS(.kind = kind));
  pthread_t thread;
  void* result = nullptr;
  CHECK(pthread_create(&thread, nullptr, serialize_until_cancelled, filter) == 0);
  CHECK(pthread_join(thread, &result) == 0);
  CHECK(result == PTHREAD_CANCELED);  // NOLINT(performance-no-int-to-ptr)
  bloomline_free(filter);
}

static void* fail_in_clear(void*) {
  CHECK_ERROR(bloomline_clear(nullptr), BLOOMLINE_INVALID_ARGUMENT, "bloomline_clear");
  return nullptr;
}

static void test_last_error_is_per_thread(void) {
  CHECK(bloomline_add(nullptr, 1) == BLOOMLINE_INVALID_ARGUMENT);
  pthread_t thread;
  CHECK(pthread_create(&thread, nullptr, fail_in_clear, nullptr) == 0);
  CHECK(pthread_join(thread, nullptr) == 0);
  CHECK(strcmp(bloomline_last_error(), "bloomline_add: filter is null") == 0);
}

void run_thread_tests(void) {
  test_key_is_new_to_at_most_one_thread(BLOOMLINE_LAYOUT_CACHE_LINE);
  test_key_is_new_to_at_most_one_thread(BLOOMLINE_LAYOUT_REGISTER_BLOCKED);
  test_cancellation_in_write_callback(BLOOMLINE_BLOCKED);
  test_cancellation_in_write_callback(BLOOMLINE_PARQUET_INT64);
  test_cancellation_in_write_callback(BLOOMLINE_SCALABLE);
  test_last_error_is_per_thread();
}
