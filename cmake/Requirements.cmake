# Rejects an unsupported compiler, CPU or set of options with one message, before anything is compiled.

block()
  set(min_version_GNU 16)
  set(min_version_Clang 22)
  # Packaged cross compilers are one release behind.
  if(CMAKE_CROSSCOMPILING)
    set(min_version_GNU 15)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "MSVC" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS
                                              "${min_version_${CMAKE_CXX_COMPILER_ID}}")
    message(FATAL_ERROR "Bloomline requires GCC 16 or Clang 22, but ${CMAKE_CXX_COMPILER} is "
                        "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}.")
  endif()
endblock()

# A filter's size in bytes can exceed 32 bits.
if(CMAKE_SIZEOF_VOID_P LESS 8)
  message(FATAL_ERROR "Bloomline requires a 64-bit platform, but CMAKE_SIZEOF_VOID_P is "
                      "${CMAKE_SIZEOF_VOID_P}.")
endif()

# Views read stored words in place.
if(CMAKE_CXX_BYTE_ORDER STREQUAL "BIG_ENDIAN")
  message(FATAL_ERROR "Bloomline requires a little-endian platform, but CMAKE_CXX_BYTE_ORDER is "
                      "${CMAKE_CXX_BYTE_ORDER}.")
endif()

foreach(part TESTS BENCH TOOLS PYTHON EXAMPLES FUZZERS)
  if(BLOOMLINE_CORE_ONLY AND BLOOMLINE_BUILD_${part})
    message(FATAL_ERROR "BLOOMLINE_BUILD_${part} requires the whole library, but BLOOMLINE_CORE_ONLY is on.")
  endif()
endforeach()
