set(check_examples Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_examples.py)
set(link_flags $<TARGET_LINKER_FILE:bloomline> -pthread)
set(runtime_directories $<TARGET_FILE_DIR:bloomline>)
if(NOT BUILD_SHARED_LIBS)
  list(APPEND link_flags $<TARGET_LINKER_FILE:${BLOOMLINE_HWY}>)
  # The compiler's directories come first, because Highway's may hold an older C++ runtime.
  list(APPEND runtime_directories ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} $<TARGET_FILE_DIR:${BLOOMLINE_HWY}>)
endif()
list(JOIN link_flags " " link_flags)
list(JOIN runtime_directories ":" rpath)
set(compiler_options
    "--cc=${CMAKE_C_COMPILER} ${CMAKE_C_FLAGS}" "--cxx=${CMAKE_CXX_COMPILER} ${CMAKE_CXX_FLAGS}"
    "--link-flags=${link_flags} -Wl,-rpath,${rpath} ${CMAKE_EXE_LINKER_FLAGS}")

add_test(NAME docs-release-0.1.0 COMMAND ${check_examples} ${CMAKE_CURRENT_SOURCE_DIR}/release-0.1.0.md
                                         ${compiler_options})

set(languages c cpp)
set(options ${compiler_options})
if(BLOOMLINE_BUILD_TOOLS)
  list(APPEND languages sh console)
  list(APPEND options --command-directory=$<TARGET_FILE_DIR:bloomline-cli>)
else()
  bloomline_add_disabled_test(docs-shell-examples)
endif()
if(BLOOMLINE_BUILD_PYTHON)
  list(APPEND languages python)
  list(APPEND options --python=${Python_EXECUTABLE})
else()
  bloomline_add_disabled_test(docs-python-examples)
endif()
add_test(NAME docs-examples COMMAND ${check_examples} ${options} --languages ${languages})
add_test(NAME docs-release-0.2.0 COMMAND ${check_examples} ${CMAKE_CURRENT_SOURCE_DIR}/release-0.2.0.md ${options}
                                         --languages ${languages})
set_tests_properties(docs-examples docs-release-0.2.0
                     PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python/package)
# These pages have examples, so finding none means that the parser or --languages is wrong.
set_tests_properties(docs-release-0.1.0 docs-release-0.2.0 docs-examples
                     PROPERTIES FAIL_REGULAR_EXPRESSION "(guide|release-[0-9.]+)\\.md: 0 examples")

add_test(NAME docs-links COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_links.py)
