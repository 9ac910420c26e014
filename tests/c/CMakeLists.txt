find_package(Threads REQUIRED)

add_executable(
  c-api-tests
  allocation.c
  allocation_counter.cpp
  builder.c
  columns.c
  filters.c
  main.c
  multi_filter.c
  parquet.c
  prepared_key.c
  runtime_filter.c
  storage.c
  threads.c)
target_link_libraries(c-api-tests PRIVATE bloomline::c Threads::Threads)
# Cancellation unwinds through the C frames of the tests.
target_compile_options(c-api-tests PRIVATE -O0 -fexceptions)
add_test(NAME c-api COMMAND c-api-tests)
