# The unit tests are here. Each other directory has one job:
#   reference/     The scalar filters, written from docs/format.md
#   support/       Shared helpers, and main()
#   differential/  Random columns, and their comparison with the reference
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
# It generates billions of keys.
set_source_files_properties(unit/accuracy.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON
                                                         SKIP_UNITY_BUILD_INCLUSION ON)

# Emulators run `kernels` and `api`, so those stay quick.
foreach(suite kernels api threads soak accuracy large)
  add_test(NAME ${suite} COMMAND unit-tests --test-suite=${suite})
endforeach()
add_test(NAME parquet-files COMMAND unit-tests --test-suite=parquet-files
                                    --parquet-files=${BLOOMLINE_PARQUET_FILES})
if(NOT BLOOMLINE_PARQUET_FILES)
  set_tests_properties(parquet-files PROPERTIES DISABLED ON)
endif()

add_test(NAME target-variable COMMAND unit-tests --target=scalar --source-file=*targets.cpp)
set_tests_properties(target-variable PROPERTIES ENVIRONMENT BLOOMLINE_TARGET=scalar)

# For ThreadSanitizer, which needs no other test.
bloomline_add_test_program(thread-tests EXCLUDE_FROM_ALL unit/concurrency.cpp)

add_subdirectory(standalone)
add_subdirectory(format)
if(BLOOMLINE_BUILD_TOOLS AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/cli/CMakeLists.txt)
  add_subdirectory(cli)
endif()
foreach(directory c docs interop)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${directory}/CMakeLists.txt)
    add_subdirectory(${directory})
  endif()
endforeach()
