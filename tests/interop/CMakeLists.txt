# These tests need Arrow C++, and pyarrow and DuckDB in the Python of BLOOMLINE_HOSTS_DIR. Without
# them, CTest lists the tests as disabled.
set(file_directory ${CMAKE_CURRENT_BINARY_DIR}/files)
add_test(NAME interop-arrow COMMAND interop-tests --test-suite=arrow)
add_test(NAME interop-write-files COMMAND ${BLOOMLINE_HOSTS_DIR}/bin/python
                                          ${CMAKE_CURRENT_SOURCE_DIR}/write_files.py ${file_directory})
add_test(NAME interop-files COMMAND interop-tests --test-suite=files --parquet-files=${file_directory})
set_tests_properties(interop-write-files PROPERTIES FIXTURES_SETUP interop_files)
set_tests_properties(interop-files PROPERTIES FIXTURES_REQUIRED interop_files)

file(GLOB python_packages ${BLOOMLINE_HOSTS_DIR}/lib/python3.*/site-packages/duckdb)
if(NOT TARGET bloomline_with_arrow OR NOT BLOOMLINE_HOSTS_DIR OR NOT python_packages)
  set_tests_properties(interop-write-files interop-files PROPERTIES DISABLED ON)
endif()
if(NOT TARGET bloomline_with_arrow)
  set_tests_properties(interop-arrow PROPERTIES DISABLED ON)
  return()
endif()

# Arrow's headers take most of the compile time, so they are parsed once.
bloomline_add_test_program(interop-tests arrow.cpp files.cpp join_filter.cpp)
set_target_properties(interop-tests PROPERTIES UNITY_BUILD ON)
target_include_directories(interop-tests PRIVATE ${PROJECT_SOURCE_DIR}/examples/join)
target_link_libraries(interop-tests PRIVATE bloomline_with_arrow)
