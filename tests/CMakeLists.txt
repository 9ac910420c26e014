# The unit tests are here. Each other directory has one job:
#   reference/     The scalar filters, written from docs/format.md
#   support/       Shared helpers, and main()
#   differential/  Random columns, and their comparison with the reference
#   large/         Tests of 4.5 GiB and of billions of keys, which CTest does not run
#   standalone/    Tests that need their own process or compiler flags
#   format/        The golden files, and a second reader
#   fuzz/          libFuzzer programs
#   c/, cli/, docs/, interop/, linking/  The C API, the command, the docs, other writers, and hosts' builds
find_package(Python3 3.10 COMPONENTS Interpreter)

set(BLOOMLINE_PARQUET_FILES "" CACHE PATH "A directory with the Bloom filter files of apache/parquet-testing")

add_subdirectory(support)
add_subdirectory(differential)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
bloomline_add_test_program(unit-tests ${unit_sources})
target_link_libraries(unit-tests PRIVATE bloomline_differential)
target_precompile_headers(unit-tests PRIVATE support/support.hpp)

# Emulators run `kernels`, `api` and `stack`, so those stay quick.
set(suites kernels threads soak accuracy large)
foreach(suite IN LISTS suites)
  add_test(NAME ${suite} COMMAND unit-tests --test-suite=${suite})
endforeach()
add_test(NAME stack COMMAND unit-tests --test-suite=stack --scale=4)
# This takes all other test cases, so that one with a misspelled suite still runs.
list(JOIN suites , suite_list)
add_test(NAME api COMMAND unit-tests --test-suite-exclude=${suite_list},stack,parquet-files)
add_test(NAME parquet-files COMMAND unit-tests --test-suite=parquet-files
                                    --parquet-files=${BLOOMLINE_PARQUET_FILES})
if(NOT BLOOMLINE_PARQUET_FILES)
  set_tests_properties(parquet-files PROPERTIES DISABLED ON)
endif()

add_test(NAME target-variable COMMAND unit-tests --target=scalar --source-file=*targets.cpp)
set_tests_properties(target-variable PROPERTIES ENVIRONMENT BLOOMLINE_TARGET=scalar)

# For ThreadSanitizer, which needs no other test.
bloomline_add_test_program(thread-tests EXCLUDE_FROM_ALL unit/concurrency.cpp)

bloomline_add_test_program(large-tests EXCLUDE_FROM_ALL large/accuracy.cpp large/filter_size.cpp)
# Generating the keys takes most of its time. Only a source's options override those of the support library.
set_source_files_properties(large/accuracy.cpp PROPERTIES COMPILE_OPTIONS -O2)

foreach(directory standalone format c interop)
  add_subdirectory(${directory})
endforeach()
if(NOT Python3_FOUND OR CMAKE_CROSSCOMPILING)
  bloomline_add_disabled_test(python-scripts)
  return()
endif()
add_subdirectory(docs)
if(BLOOMLINE_BUILD_TOOLS)
  add_subdirectory(cli)
endif()
