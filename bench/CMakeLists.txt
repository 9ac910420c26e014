bloomline_require_package(
  benchmark "" benchmark::benchmark https://github.com/google/benchmark.git v1.9.5
  BENCHMARK_ENABLE_TESTING=OFF BENCHMARK_ENABLE_INSTALL=OFF BENCHMARK_ENABLE_WERROR=OFF)
bloomline_require_command_line_libraries()
find_package(Threads REQUIRED)

add_executable(bloomline-bench)
set_target_properties(bloomline-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# bloomline_add_bench_part(name source...)
#
# Adds the target bench-<name> to the executable. Its sources are compiled as one translation unit,
# because parsing their common headers would otherwise take most of the build time.
function(bloomline_add_bench_part name)
  add_library(bench-${name} OBJECT ${ARGN})
  set_target_properties(bench-${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(bench-${name} PRIVATE .)
  target_link_libraries(bench-${name} PUBLIC bloomline::bloomline benchmark::benchmark Threads::Threads)
  target_link_libraries(bloomline-bench PRIVATE bench-${name})
endfunction()

bloomline_add_bench_part(
  subjects harness/keys.cpp harness/workload.cpp subjects/bloomline.cpp subjects/bloomline_c.cpp
  subjects/reference.cpp)
target_link_libraries(bench-subjects PRIVATE bloomline_reference)

bloomline_add_bench_part(
  peers subjects/acero.cpp subjects/boost.cpp subjects/leveldb.cpp subjects/libbloom.cpp
  subjects/memory_baseline.cpp subjects/parquet_cpp.cpp subjects/point_lookups.cpp)
foreach(peer arrow boost leveldb libbloom)
  if(TARGET bloomline_with_${peer})
    string(TOUPPER ${peer} macro_suffix)
    target_link_libraries(bench-peers PUBLIC bloomline_with_${peer})
    target_compile_definitions(bench-peers PRIVATE BENCH_WITH_${macro_suffix})
  endif()
endforeach()
# Peers get their best settings. Bloomline is built as users get it, but for point_lookups.cpp.
if(NOT CMAKE_CROSSCOMPILING)
  target_compile_options(bench-peers PRIVATE -march=native)
endif()

bloomline_add_bench_part(
  suites
  suites/calls.cpp
  suites/curves.cpp
  suites/encodings.cpp
  suites/features.cpp
  suites/growth.cpp
  suites/headline.cpp
  suites/joins.cpp
  suites/keys.cpp
  suites/kinds.cpp
  suites/layouts.cpp
  suites/multi.cpp
  suites/survey.cpp
  suites/threads.cpp
  suites/whole.cpp)

bloomline_add_bench_part(main main.cpp harness/comparison.cpp harness/json.cpp harness/report.cpp
                         harness/session.cpp)
target_link_libraries(bench-main PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(
  bench-main PRIVATE BENCH_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
# None of this code is timed, and full optimization doubles its compile time.
target_compile_options(bench-main PRIVATE $<$<CONFIG:Release>:-O1>)

if(BLOOMLINE_BUILD_TESTS)
  add_test(NAME bench COMMAND bloomline-bench --smoke --json bench-test.json)
endif()
