# Key normalization for the command and the Python module. libbloomline never links it, and so stays
# free of Unicode tables.
bloomline_require_utf8proc()

add_library(bloomline_normalization STATIC normalization.cpp)
target_include_directories(bloomline_normalization PUBLIC .)
target_link_libraries(bloomline_normalization PRIVATE ${BLOOMLINE_UTF8PROC})
# fold_ascii relies on the vectorizer, which GCC restricts at -O2.
target_compile_options(bloomline_normalization PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O3>)
set_target_properties(bloomline_normalization PROPERTIES CXX_VISIBILITY_PRESET hidden
                                                         POSITION_INDEPENDENT_CODE ON)
