# How the target `bloomline` is compiled and linked. lib/CMakeLists.txt lists its sources.
add_library(bloomline::bloomline ALIAS bloomline)

file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*)
target_sources(bloomline PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${public_headers})
# The public headers are C++20, so linking raises a host's language standard no further.
target_compile_features(bloomline PRIVATE cxx_std_23 INTERFACE cxx_std_20)
target_include_directories(bloomline BEFORE PRIVATE lib)
target_link_libraries(bloomline PRIVATE $<BUILD_INTERFACE:${BLOOMLINE_HWY}> $<INSTALL_INTERFACE:hwy::hwy>)

# bloomline::c is the same library without the C++20 requirement, for users of the C API.
if(NOT BLOOMLINE_CORE_ONLY)
  add_library(bloomline_c INTERFACE)
  add_library(bloomline::c ALIAS bloomline_c)
  set_target_properties(bloomline_c PROPERTIES EXPORT_NAME c)
  target_include_directories(bloomline_c INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(bloomline_c INTERFACE $<LINK_ONLY:bloomline>)
endif()

# Both hashes are included by absolute path, so that a host's own copies are never used.
target_compile_definitions(
  bloomline
  PRIVATE BLOOMLINE_VERSION="${PROJECT_VERSION}"
          BLOOMLINE_WYHASH_HEADER="${BLOOMLINE_PINNED_DIR}/wyhash.h"
          BLOOMLINE_XXHASH_HEADER="${BLOOMLINE_PINNED_DIR}/xxhash.h"
          $<$<NOT:$<BOOL:${BLOOMLINE_AVX512}>>:BLOOMLINE_WITHOUT_AVX512>
          BLOOMLINE_BUILDING_$<IF:$<BOOL:${BUILD_SHARED_LIBS}>,SHARED,STATIC>)

target_compile_options(
  bloomline
  PRIVATE -fexceptions
          # Filter sizes and NaN handling must not depend on a host's floating-point flags.
          -fno-fast-math -ffp-contract=off
          # The column loops rely on the vectorizer, which GCC restricts at -O2.
          $<$<CONFIG:Release,RelWithDebInfo>:-O3>
          # A program linked with --gc-sections keeps only the functions that it reaches.
          -ffunction-sections -fdata-sections)

# The speed and the stack limits hold only at -O3. -g1 keeps the line tables, and omits the variables
# of the unrolled kernels, which are most of the debug information. The build type None adds no flags.
if(BLOOMLINE_OPTIMIZE_DEBUG)
  target_compile_options(bloomline PRIVATE $<$<NOT:$<CONFIG:None>>:-O3> $<$<CONFIG:Debug,RelWithDebInfo>:-g1>)
endif()

set_target_properties(
  bloomline
  PROPERTIES CXX_VISIBILITY_PRESET hidden
             VISIBILITY_INLINES_HIDDEN ON
             POSITION_INDEPENDENT_CODE ON
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Hidden visibility does not cover instantiations of standard templates, so a version script lists
# the exports. glibc never unloads a library that exports an STB_GNU_UNIQUE symbol.
if(BUILD_SHARED_LIBS AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(version_script ${CMAKE_CURRENT_LIST_DIR}/exports.map)
  target_compile_options(bloomline PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  target_link_options(bloomline PRIVATE LINKER:--version-script=${version_script} LINKER:--gc-sections)
  set_property(TARGET bloomline APPEND PROPERTY LINK_DEPENDS ${version_script})
endif()

# Parsing the standard headers takes longer than compiling most sources. A compiler cache is better
# still, and by default ccache does not cache a source that uses a precompiled header.
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  target_precompile_headers(bloomline PRIVATE <algorithm> <array> <atomic> <cmath> <format> <functional>
                            <memory> <memory_resource> <optional> <ranges> <span> <string> <vector>)
endif()

# Only a top-level build can opt out of the unity build, for a compilation database of every source.
if(NOT PROJECT_IS_TOP_LEVEL OR NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(bloomline PROPERTIES UNITY_BUILD ON)
endif()

# In a unity build, each directory of lib/ is one translation unit, so the linker can still drop a
# whole feature. Highway includes a kernel source once for each target, and system.cpp includes
# <windows.h>, so those are compiled alone.
set_target_properties(bloomline PROPERTIES UNITY_BUILD_MODE GROUP)
file(GLOB groupable_sources lib/*/*.cpp)
list(FILTER groupable_sources EXCLUDE REGEX "/lib/(kernels/[^/]*|base/system.cpp)$")
foreach(source IN LISTS groupable_sources)
  string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" directory_name ${source})
  set_source_files_properties(${source} TARGET_DIRECTORY bloomline PROPERTIES UNITY_GROUP ${directory_name})
endforeach()
# This file and lib/column both instantiate std::vformat, which takes seconds. Every filter links both.
set_source_files_properties(lib/base/errors.cpp TARGET_DIRECTORY bloomline PROPERTIES UNITY_GROUP column)
