if(NOT TARGET bloomline_differential)
  add_subdirectory(../differential differential)
endif()

# Each runs for 5 seconds as a test. For a longer run, start the program with its corpus directory.
foreach(name deserialize parquet differential)
  add_executable(fuzz-${name} ${name}.cpp)
  target_link_libraries(fuzz-${name} PRIVATE bloomline_differential)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  set(corpus ${CMAKE_CURRENT_BINARY_DIR}/${name}-corpus)
  file(MAKE_DIRECTORY ${corpus})
  add_test(NAME fuzz-${name} COMMAND fuzz-${name} -seed=1 -max_total_time=5 -max_len=4200 -malloc_limit_mb=64
                                     ${corpus})
endforeach()

file(COPY ../format/golden/ DESTINATION deserialize-corpus FILES_MATCHING PATTERN *.bloom PATTERN *.compact)
