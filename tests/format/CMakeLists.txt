bloomline_add_test_program(golden-test golden.cpp)
set_target_properties(golden-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
target_compile_definitions(golden-test PRIVATE GOLDEN_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}/golden")
add_test(NAME golden COMMAND golden-test)

if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME python-reader COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_golden.py)
  set_tests_properties(python-reader PROPERTIES SKIP_REGULAR_EXPRESSION "No module named 'xxhash'")
endif()
