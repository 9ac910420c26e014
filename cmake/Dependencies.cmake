# Each dependency comes from the host project, else from the system, else from a pinned release.
include(FetchContent)

# bloomline_require_package(package min_version target repository tag [INSTALL] [NAME=VALUE...])
#
# Defines `target`. A fetched copy is a static library with the options NAME=VALUE. Only the parts
# that Bloomline links are built, and nothing is installed, unless INSTALL is given.
function(bloomline_require_package package min_version target repository tag)
  if(TARGET ${target})
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 5 arg INSTALL "" "")
  if(NOT arg_INSTALL)
    set(exclude_option EXCLUDE_FROM_ALL)
  endif()

  # With these policies, option() and set(CACHE) in the dependency keep the variables set here.
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
  foreach(setting IN LISTS arg_UNPARSED_ARGUMENTS)
    string(REPLACE "=" ";" setting "${setting}")
    list(POP_FRONT setting name)
    set(${name} ${setting})
  endforeach()
  set(BUILD_SHARED_LIBS OFF)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  set(CMAKE_UNITY_BUILD OFF)

  # The project's warning flags do not apply to dependencies.
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  if(PROJECT_IS_TOP_LEVEL)
    get_directory_property(compile_options COMPILE_OPTIONS)
    set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
  endif()
  FetchContent_Declare(
    ${package} SYSTEM ${exclude_option}
    GIT_REPOSITORY ${repository}
    GIT_TAG ${tag}
    FIND_PACKAGE_ARGS ${min_version} CONFIG GLOBAL)
  FetchContent_MakeAvailable(${package})
  if(PROJECT_IS_TOP_LEVEL)
    set_directory_properties(PROPERTIES COMPILE_OPTIONS "${compile_options}")
  endif()
endfunction()

# Sets the cache entry `variable` to the directory that contains `header`. Further arguments are
# passed to find_path.
function(bloomline_require_header variable header repository tag)
  find_path(${variable} ${header} ${ARGN})
  if(NOT ${variable})
    cmake_path(GET header STEM name)
    # A SOURCE_SUBDIR that does not exist keeps the repository's own CMake project out of the build.
    FetchContent_Declare(
      bloomline_${name}
      GIT_REPOSITORY ${repository}
      GIT_TAG ${tag}
      SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(bloomline_${name})
    set(${variable} ${bloomline_${name}_SOURCE_DIR} CACHE PATH "The directory of ${header}" FORCE)
  endif()
endfunction()

function(bloomline_require_command_line_libraries)
  bloomline_require_package(CLI11 2 CLI11::CLI11 https://github.com/CLIUtils/CLI11.git v2.7.2)
  bloomline_require_package(nlohmann_json 3 nlohmann_json::nlohmann_json
                            https://github.com/nlohmann/json.git v3.12.0)
endfunction()

# Sets BLOOMLINE_UTF8PROC to the name of utf8proc's target.
function(bloomline_require_utf8proc)
  if(NOT TARGET utf8proc AND NOT TARGET utf8proc::utf8proc)
    # Debian installs no CMake package for it. A wheel must contain it, so it takes only an archive.
    if(SKBUILD)
      set(CMAKE_FIND_LIBRARY_SUFFIXES ${CMAKE_STATIC_LIBRARY_SUFFIX})
    endif()
    find_library(BLOOMLINE_UTF8PROC_LIBRARY utf8proc)
    find_path(BLOOMLINE_UTF8PROC_DIR utf8proc.h)
    if(BLOOMLINE_UTF8PROC_LIBRARY AND BLOOMLINE_UTF8PROC_DIR)
      add_library(utf8proc UNKNOWN IMPORTED)
      set_target_properties(utf8proc PROPERTIES IMPORTED_LOCATION ${BLOOMLINE_UTF8PROC_LIBRARY}
                                                INTERFACE_INCLUDE_DIRECTORIES ${BLOOMLINE_UTF8PROC_DIR})
    endif()
    set(FETCHCONTENT_TRY_FIND_PACKAGE_MODE NEVER)
    bloomline_require_package(utf8proc 2.8 utf8proc https://github.com/JuliaStrings/utf8proc.git
                              v2.11.3 UTF8PROC_INSTALL=OFF)
  endif()
  set(BLOOMLINE_UTF8PROC $<IF:$<TARGET_EXISTS:utf8proc>,utf8proc,utf8proc::utf8proc> PARENT_SCOPE)
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/Highway.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Hashes.cmake)
