# Other libraries that the benchmark, the examples and the interoperability tests use if present.

set(BLOOMLINE_HOSTS_DIR "" CACHE PATH "An installation prefix with Arrow, Boost and Python packages")

# bloomline_find_optional(name header [library...])
#
# Defines the target bloomline_with_<name> if `header` and every `library` are found.
function(bloomline_find_optional name header)
  find_path(BLOOMLINE_${name}_INCLUDE ${header} HINTS ${BLOOMLINE_HOSTS_DIR}/include)
  set(include_directory ${BLOOMLINE_${name}_INCLUDE})
  set(libraries "")
  foreach(library IN LISTS ARGN)
    find_library(BLOOMLINE_${library}_LIBRARY ${library} HINTS ${BLOOMLINE_HOSTS_DIR}/lib)
    list(APPEND libraries ${BLOOMLINE_${library}_LIBRARY})
  endforeach()
  if(NOT include_directory OR libraries MATCHES NOTFOUND)
    return()
  endif()
  add_library(bloomline_with_${name} INTERFACE)
  # Searched last, because a conda prefix has its own copies of many system headers.
  target_compile_options(bloomline_with_${name} INTERFACE "SHELL:-idirafter ${include_directory}")
  target_link_libraries(bloomline_with_${name} INTERFACE ${libraries})
endfunction()

bloomline_find_optional(boost boost/bloom.hpp)
bloomline_find_optional(leveldb leveldb/filter_policy.h leveldb)
bloomline_find_optional(libbloom bloom.h bloom)
bloomline_find_optional(arrow arrow/acero/bloom_filter.h arrow_acero arrow_compute parquet arrow)
