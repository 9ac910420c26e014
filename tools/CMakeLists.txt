include(Dependencies.cmake)

add_executable(
  bloomline-cli
  main.cpp
  commands/add.cpp
  commands/build.cpp
  commands/check.cpp
  commands/command_line.cpp
  commands/dedup.cpp
  commands/describe.cpp
  commands/merge.cpp
  filters/hash_spool.cpp
  filters/key_format.cpp
  filters/sizing.cpp
  filters/stored_filter.cpp
  input/bytes/archive_stream.cpp
  input/bytes/decompressors.cpp
  input/bytes/file_stream.cpp
  input/bytes/sources.cpp
  input/chunk_processor.cpp
  input/key_hasher.cpp
  input/numbers.cpp
  input/pipeline.cpp
  input/table/csv_parser.cpp
  input/table/table_layout.cpp
  input/table/table_reader.cpp
  input/text/chunk_reader.cpp
  input/text/decoding.cpp
  input/text/lines.cpp
  input/text/scan.cpp
  input/text/validation.cpp
  output/output_file.cpp
  output/record_writer.cpp
  system/file.cpp
  system/file_lock.cpp
  system/termination.cpp)
target_include_directories(bloomline-cli PRIVATE .)
target_link_libraries(bloomline-cli PRIVATE bloomline::bloomline bloomline_normalization
                                            ${BLOOMLINE_HWY})
bloomline_link_command_libraries(bloomline-cli)
set_target_properties(bloomline-cli PROPERTIES OUTPUT_NAME bloomline
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Most files instantiate std::format, so a unity build is three times as fast.
set_target_properties(bloomline-cli PROPERTIES UNITY_BUILD ON)

# Highway includes this source once for each of the library's targets.
set_source_files_properties(
  input/text/scan.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                 INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/lib)
