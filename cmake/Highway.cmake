# Sets BLOOMLINE_HWY to the name of Highway's target.

# Sets `result` to the version in the headers of `target`, or to "" if they are not found. A host
# project's own target has no other reliable version.
function(bloomline_get_highway_version result target)
  set(version "")
  get_target_property(directories ${target} INTERFACE_INCLUDE_DIRECTORIES)
  list(TRANSFORM directories REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1")
  foreach(directory IN LISTS directories)
    # Highway 1.2 moved the macros from highway.h to base.h.
    foreach(header ${directory}/hwy/base.h ${directory}/hwy/highway.h)
      if(version STREQUAL "" AND EXISTS ${header})
        file(STRINGS ${header} definitions REGEX "^#define HWY_(MAJOR|MINOR|PATCH) ")
        list(TRANSFORM definitions REPLACE "^#define HWY_[A-Z]+ +([0-9]+).*" "\\1")
        list(JOIN definitions . version)
      endif()
    endforeach()
  endforeach()
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

block(PROPAGATE BLOOMLINE_HWY)
  set(min_version 1.0.3)

  # A shared library contains a fetched Highway. A static one needs it installed alongside.
  set(install_options HWY_ENABLE_INSTALL=OFF)
  if(BLOOMLINE_INSTALL AND NOT BUILD_SHARED_LIBS)
    set(install_options INSTALL HWY_ENABLE_INSTALL=ON)
  endif()
  if(NOT TARGET hwy)
    bloomline_require_package(
      hwy ${min_version} hwy::hwy https://github.com/google/highway.git 1.4.0 ${install_options}
      HWY_ENABLE_CONTRIB=OFF HWY_ENABLE_EXAMPLES=OFF HWY_ENABLE_TESTS=OFF BUILD_TESTING=OFF)
  endif()
  if(TARGET hwy::hwy)
    set(BLOOMLINE_HWY hwy::hwy)
  else()
    set(BLOOMLINE_HWY hwy)
  endif()

  bloomline_get_highway_version(version ${BLOOMLINE_HWY})
  if(version AND version VERSION_LESS min_version)
    message(FATAL_ERROR "Bloomline requires Highway ${min_version} or later, but the target "
                        "${BLOOMLINE_HWY} is version ${version}.")
  endif()
endblock()
