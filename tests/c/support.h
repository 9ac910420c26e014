// Assertions and helpers for the tests of the C API.
#ifndef BLOOMLINE_TESTS_C_SUPPORT_H
#define BLOOMLINE_TESTS_C_SUPPORT_H

#include <bloomline/bloomline.h>
#include <stdlib.h>
#include <string.h>

void record_assertion(bool passed, const char* expression, const char* file, int line);

#define CHECK(...) record_assertion(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_OK(...) CHECK((__VA_ARGS__) == BLOOMLINE_OK)
#define CHECK_ERROR(call, status, fragment) \
  CHECK((call) == (status) && strstr(bloomline_last_error(), fragment) != nullptr)

#define COLUMN(...) (&(const bloomline_column){__VA_ARGS__})
#define OPTIONS(...) (&(const bloomline_options){__VA_ARGS__})

static const int64_t kIds[5] = {-1, 42, 7, 1000, 5};
static const bloomline_column kIdColumn = {.values = kIds, .rows = 5};

// Returns an empty filter for 1,000 keys, in which a test's few absent keys all miss.
bloomline_filter* make_filter(const bloomline_options* options);
bloomline_info get_info(const bloomline_filter* filter);
bool are_equal(const bloomline_filter* left, const bloomline_filter* right);

// Returns the bitmap of at most 8 keys.
unsigned check_keys(const bloomline_filter* filter, const bloomline_column* keys);

// The context of an allocator that fails past `max_bytes`.
typedef struct MemoryTracker {
  size_t allocated_bytes;
  size_t max_bytes;
} MemoryTracker;

bloomline_allocator make_allocator(MemoryTracker* tracker);

// The context of append_bytes, which is a `write` callback.
typedef struct ByteBuffer {
  size_t size;
  unsigned char bytes[10000];
} ByteBuffer;

bool append_bytes(void* context, const void* data, size_t size);

// Returns how often any form of operator new was called.
size_t get_allocation_count(void);

void run_allocation_tests(void);
void run_builder_tests(void);
void run_column_tests(void);
void run_filter_tests(void);
void run_multi_filter_tests(void);
void run_parquet_tests(void);
void run_prepared_key_tests(void);
void run_runtime_filter_tests(void);
void run_storage_tests(void);
void run_thread_tests(void);

#endif
