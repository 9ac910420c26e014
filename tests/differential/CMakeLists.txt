# Random columns and their comparison with the reference, for the unit tests and the fuzzer.
add_library(bloomline_differential STATIC differential.cpp random_column.cpp random_values.cpp)
target_include_directories(bloomline_differential PUBLIC . ../support)
target_link_libraries(bloomline_differential PUBLIC bloomline::bloomline bloomline_reference)
target_compile_options(bloomline_differential PRIVATE -O0)
set_target_properties(bloomline_differential PROPERTIES UNITY_BUILD ON)
