cmake_minimum_required(VERSION 4.4)
project(
  bloomline
  VERSION 0.1.0
  DESCRIPTION "Cache-line-blocked Bloom filters with SIMD batch kernels"
  LANGUAGES C CXX)

option(BLOOMLINE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(BLOOMLINE_BUILD_BENCH "Build the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(BLOOMLINE_BUILD_TOOLS "Build the bloomline command" ${PROJECT_IS_TOP_LEVEL})
option(BLOOMLINE_BUILD_EXAMPLES "Build the examples whose hosts are found" OFF)
option(BLOOMLINE_BUILD_FUZZERS "Build the libFuzzer targets (needs clang)" OFF)
option(BLOOMLINE_INSTALL "Add the install and package rules" ${PROJECT_IS_TOP_LEVEL})

# Packaged cross compilers lag a release behind.
set(least_GNU 16)
set(least_Clang 22)
if(CMAKE_CROSSCOMPILING)
  set(least_GNU 15)
endif()
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${least_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "Bloomline needs GCC 16 or Clang 22, and ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(cmake/Dependencies.cmake)

if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)
endif()

add_subdirectory(lib)

if(BLOOMLINE_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(BLOOMLINE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(BLOOMLINE_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(BLOOMLINE_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(BLOOMLINE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(BLOOMLINE_INSTALL)
  include(cmake/Install.cmake)
endif()
