bloomline_require_package(doctest "" doctest::doctest https://github.com/doctest/doctest.git v2.5.2
                  DOCTEST_NO_INSTALL=ON)
find_package(Threads REQUIRED)

# The shared helpers, and main(). Tests spend their time in the library, so they are not optimized.
add_library(bloomline_test_support STATIC main.cpp)
target_include_directories(bloomline_test_support PUBLIC .)
target_link_libraries(bloomline_test_support PUBLIC bloomline::bloomline bloomline_reference doctest::doctest
                                                    Threads::Threads)
target_compile_definitions(bloomline_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Debian's doctest uses __COUNTER__ and <ciso646>.
target_compile_options(bloomline_test_support PUBLIC -O0
                                                     "$<$<CXX_COMPILER_ID:Clang>:-Wno-c2y-extensions;-Wno-cpp>")

# Adds a doctest program. Its sources include "support.hpp", and do not define main().
function(bloomline_add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE bloomline_test_support)
endfunction()

# Stands for tests that this configuration cannot run, so that CTest reports them and CI fails.
function(bloomline_add_disabled_test name)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E false)
  set_tests_properties(${name} PROPERTIES DISABLED ON)
endfunction()
