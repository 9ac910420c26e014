# The library's sources. cmake/Library.cmake has its compiler and linker settings.
add_library(
  bloomline
  base/errors.cpp
  base/system.cpp
  batch/driver.cpp
  batch/multi_filter.cpp
  batch/partitioner.cpp
  batch/results.cpp
  column/arrow_import.cpp
  column/chunks.cpp
  column/encodings.cpp
  column/factories.cpp
  column/hash_batch.cpp
  column/validation.cpp
  filter/classic.cpp
  filter/counters.cpp
  filter/description.cpp
  filter/estimates.cpp
  filter/merge.cpp
  filter/storage.cpp
  format/compact.cpp
  format/envelope.cpp
  format/header.cpp
  format/sinks.cpp
  format/stored_filter.cpp
  hash/checksum.cpp
  hash/decimal.cpp
  hash/keys.cpp
  kernels/blocked/block_locks.cpp
  kernels/blocked/cache_line.cpp
  kernels/blocked/register_blocked.cpp
  kernels/column/columns.cpp
  kernels/dispatch.cpp
  model/model.cpp
  model/search.cpp
  model/sizing.cpp
  model/validation.cpp
  overflow/overflow_entries.cpp
  overflow/overflow_table.cpp)
add_subdirectory(set)
add_subdirectory(builder)
add_subdirectory(runtime)
if(NOT BLOOMLINE_CORE_ONLY)
  target_sources(bloomline PRIVATE kernels/blocked/counting.cpp kernels/split_block/split_block.cpp)
  add_subdirectory(index)
  add_subdirectory(scalable)
  add_subdirectory(parquet)
  add_subdirectory(c_api)
endif()

# The checksum is compiled once more for each x86-64 vector width.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ cstddef BLOOMLINE_X86_64)
if(BLOOMLINE_X86_64)
  foreach(flag avx2 avx512f)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/checksum_${flag}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT
         "#define BLOOMLINE_XXH3 xxh3_${flag}\n#include \"hash/checksum.cpp\"\n")
    target_sources(bloomline PRIVATE ${source})
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -m${flag} SKIP_PRECOMPILE_HEADERS ON)
  endforeach()
endif()
