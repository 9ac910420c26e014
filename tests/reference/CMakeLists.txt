# The scalar reference, for the tests, the fuzzers and the benchmark. It is no part of the library.
add_library(bloomline_reference INTERFACE)
target_include_directories(bloomline_reference INTERFACE .)
target_link_libraries(bloomline_reference INTERFACE bloomline_pinned_hashes)
