# Tests that need their own process or their own compiler flags.

bloomline_add_test_program(allocation-test allocation.cpp)
target_link_libraries(allocation-test PRIVATE bloomline_differential)
add_test(NAME allocation COMMAND allocation-test)

add_executable(old-string-abi-test old_string_abi.cpp)
target_compile_definitions(old-string-abi-test PRIVATE _GLIBCXX_USE_CXX11_ABI=0)
target_compile_options(old-string-abi-test PRIVATE -O0)
target_link_libraries(old-string-abi-test PRIVATE bloomline::bloomline)
add_test(NAME old-string-abi COMMAND old-string-abi-test)

add_executable(highway-host-test highway_host.cpp)
target_link_libraries(highway-host-test PRIVATE bloomline::bloomline ${BLOOMLINE_HWY})
add_test(NAME highway-host COMMAND highway-host-test)
add_test(NAME highway-host-dispatched COMMAND highway-host-test dispatch-first)

find_program(BLOOMLINE_CLANG clang++-22)
add_test(NAME dangling COMMAND ${BLOOMLINE_CLANG} -std=c++20 -fsyntax-only -Xclang -verify
                               -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/dangling.cpp)
if(NOT BLOOMLINE_CLANG)
  set_tests_properties(dangling PROPERTIES DISABLED ON)
endif()
