# The extension module. pyproject.toml installs it into a wheel. Other builds stage the whole
# package in <build>/python/package, for PYTHONPATH.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
  COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

# The project's warning flags do not apply to nanobind's own sources.
get_directory_property(warning_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
find_package(nanobind 3.1 CONFIG REQUIRED)
find_package(Threads REQUIRED)
set(CMAKE_UNITY_BUILD OFF)

nanobind_add_module(
  bloomline-python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN bloomline
  src/arguments.cpp
  src/classes/builder.cpp
  src/classes/filters.cpp
  src/classes/index.cpp
  src/classes/parquet.cpp
  src/classes/runtime_filter.cpp
  src/interpreter.cpp
  src/keys/arrow_import.cpp
  src/keys/column_values.cpp
  src/keys/incomplete_rows.cpp
  src/keys/key.cpp
  src/keys/key_batch.cpp
  src/keys/key_context.cpp
  src/keys/numpy_column.cpp
  src/keys/range_bounds.cpp
  src/keys/slice_reader.cpp
  src/keys/text_normalizer.cpp
  src/module.cpp
  src/signatures.cpp
  src/threads/slice_loop.cpp
  src/threads/synchronized.cpp)
target_include_directories(bloomline-python PRIVATE src ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(bloomline-python PRIVATE bloomline::bloomline bloomline_normalization
                                               Threads::Threads)
# -O2 compiles the binding templates in two thirds of the time of -O3.
target_compile_options(bloomline-python PRIVATE ${warning_options} $<$<CONFIG:Release>:-O2>)

# These have no binding templates, and their loops need the vectorizer.
set_source_files_properties(src/keys/column_values.cpp src/keys/numpy_column.cpp
                            src/keys/text_normalizer.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

set(package_root ${CMAKE_CURRENT_BINARY_DIR}/package)
set_target_properties(
  bloomline-python
  PROPERTIES OUTPUT_NAME _native
             LIBRARY_OUTPUT_DIRECTORY $<1:${package_root}/bloomline>
             UNITY_BUILD ON
             UNITY_BUILD_BATCH_SIZE 0
             INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)

# The interpreter may already have loaded an older libstdc++, for NumPy for example.
if(LINUX AND NOT BUILD_SHARED_LIBS)
  target_link_options(bloomline-python PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
endif()

if(SKBUILD)
  include(Wheel.cmake)
  return()
endif()

file(GLOB package_entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} bloomline/*)
list(FILTER package_entries EXCLUDE REGEX __pycache__)
file(MAKE_DIRECTORY ${package_root}/bloomline)
foreach(entry IN LISTS package_entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${package_root}/${entry} SYMBOLIC)
endforeach()

# The C++ side of bench/python/compare_filters.py.
add_library(bloomline-python-baseline MODULE EXCLUDE_FROM_ALL
            ${PROJECT_SOURCE_DIR}/bench/python/baseline.cpp)
target_link_libraries(bloomline-python-baseline PRIVATE bloomline::bloomline)
target_compile_options(bloomline-python-baseline PRIVATE ${warning_options})
target_link_options(bloomline-python-baseline PRIVATE
                    $<TARGET_PROPERTY:bloomline-python,LINK_OPTIONS>)
set_target_properties(bloomline-python-baseline PROPERTIES PREFIX "" OUTPUT_NAME baseline
                      LIBRARY_OUTPUT_DIRECTORY $<1:${package_root}>)

if(BLOOMLINE_BUILD_TESTS)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest -q --ignore python/tests/spark
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_property(TEST python PROPERTY ENVIRONMENT PYTHONPATH=${package_root})
  if(BLOOMLINE_BUILD_TOOLS)
    set_property(TEST python APPEND PROPERTY ENVIRONMENT
                 BLOOMLINE_COMMAND=$<TARGET_FILE:bloomline-cli>)
  endif()
endif()
