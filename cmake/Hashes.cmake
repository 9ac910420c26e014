# Finds wyhash and xxHash, and writes a forwarding header for each into BLOOMLINE_PINNED_DIR.

# A find_path validator. Stored filters depend on wyhash's output, which differs between versions.
# The pinned file is accepted by its digest. Any other must pass a known-answer test, which
# requires a CPU or an emulator that can run it.
function(bloomline_validate_wyhash result directory)
  file(SHA256 ${directory}/wyhash.h digest)
  if(digest STREQUAL "330637d75be5832c0910cfdcd798a6bb76fd8ab51e3236c3a5d6b7daa832da91")
    return()
  endif()
  set(exit_status "untested")
  if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    try_run(exit_status is_compiled SOURCES ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/wyhash_test.cpp
            COMPILE_DEFINITIONS -I${directory} NO_CACHE)
  endif()
  if(NOT exit_status STREQUAL "0")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

set(BLOOMLINE_PINNED_DIR ${PROJECT_BINARY_DIR}/pinned)

block()
  bloomline_require_header(BLOOMLINE_XXHASH_DIR xxhash.h https://github.com/Cyan4973/xxHash.git v0.8.3)

  set(commit 234f0c6332c0cdd6dda9cdd80651862d045930ba)
  bloomline_require_header(BLOOMLINE_WYHASH_DIR wyhash.h https://github.com/wangyi-fudan/wyhash.git
                           ${commit} PATH_SUFFIXES wyhash VALIDATOR bloomline_validate_wyhash)
  # find_path does not validate a directory that the user has set.
  set(is_valid TRUE)
  bloomline_validate_wyhash(is_valid ${BLOOMLINE_WYHASH_DIR})
  if(NOT is_valid)
    message(
      FATAL_ERROR
        "${BLOOMLINE_WYHASH_DIR}/wyhash.h fails the known-answer test, so stored filters would "
        "give false negatives. Set BLOOMLINE_WYHASH_DIR to a checkout of wyhash commit ${commit}.")
  endif()

  foreach(name wyhash xxhash)
    string(TOUPPER ${name} upper_name)
    file(CONFIGURE OUTPUT ${BLOOMLINE_PINNED_DIR}/${name}.h CONTENT
         "#pragma GCC system_header\n#include \"${BLOOMLINE_${upper_name}_DIR}/${name}.h\"\n")
  endforeach()
endblock()

# Provides <wyhash.h> and <xxhash.h> to the tests and the benchmark.
add_library(bloomline_pinned_hashes INTERFACE)
target_include_directories(bloomline_pinned_hashes SYSTEM INTERFACE ${BLOOMLINE_PINNED_DIR})
