# Installs the module into a wheel, with its dependencies and their licence notices.
install(TARGETS bloomline-python LIBRARY DESTINATION bloomline)

# A fetched or static Highway is linked in. A system's shared one is copied beside the module.
get_target_property(highway_type ${BLOOMLINE_HWY} TYPE)
if(highway_type STREQUAL "SHARED_LIBRARY")
  set(soname $<TARGET_SONAME_FILE_NAME:${BLOOMLINE_HWY}>)
  set(bundled_name ${soname})
  if(LINUX)
    # The dynamic loader reuses any loaded library with the same SONAME, even another wheel's.
    set(bundled_name libhwy-bloomline.so)
    find_program(BLOOMLINE_PATCHELF patchelf REQUIRED)
  endif()
  set(bundled_path ${CMAKE_CURRENT_BINARY_DIR}/${bundled_name})
  add_custom_command(
    TARGET bloomline-python POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:${BLOOMLINE_HWY}> ${bundled_path})
  if(LINUX)
    add_custom_command(
      TARGET bloomline-python POST_BUILD
      COMMAND ${BLOOMLINE_PATCHELF} --set-soname ${bundled_name} ${bundled_path}
      COMMAND ${BLOOMLINE_PATCHELF} --replace-needed ${soname} ${bundled_name}
              $<TARGET_FILE:bloomline-python>)
    set_target_properties(bloomline-python PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  endif()
  install(FILES ${bundled_path} DESTINATION bloomline)
endif()

set(notice_directory ${SKBUILD_METADATA_DIR}/licenses)

# Installs the first comment of `header`, which holds its licence notice.
function(bloomline_install_header_notice name header)
  file(READ ${header} text LIMIT 4096)
  string(REGEX MATCH "^(//[^\n]*\n)+|/\\*([^*]|\\*+[^*/])*\\*+/" notice "${text}")
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/notices/${name}/LICENSE "${notice}\n")
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/notices/${name} DESTINATION ${notice_directory})
endfunction()

bloomline_install_header_notice(wyhash ${BLOOMLINE_WYHASH_DIR}/wyhash.h)
bloomline_install_header_notice(xxhash ${BLOOMLINE_XXHASH_DIR}/xxhash.h)
# nanobind contains this hash map.
bloomline_install_header_notice(robin-map ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h)

# Installs the licence files that match the given glob patterns.
function(bloomline_install_notices name)
  file(GLOB notices ${ARGN})
  if(NOT notices)
    message(WARNING "The licence of ${name} was not found. Add it to the wheel's licenses "
                    "directory before you distribute the wheel.")
  endif()
  install(FILES ${notices} DESTINATION ${notice_directory}/${name})
endfunction()

# Installs the licence of a library from its fetched source, or else from the system's package.
# Further arguments are files that the notice of `debian_package` refers to.
function(bloomline_install_library_notices name content_name debian_package)
  FetchContent_GetProperties(${content_name} SOURCE_DIR source_directory)
  if(source_directory)
    bloomline_install_notices(${name} ${source_directory}/LICENSE*)
  elseif(EXISTS /usr/share/doc/${debian_package}/copyright)
    bloomline_install_notices(${name} /usr/share/doc/${debian_package}/copyright ${ARGN})
  else()
    bloomline_install_notices(${name} /usr/share/licenses/${name}/*)
  endif()
endfunction()

bloomline_install_notices(nanobind ${NB_DIR}/../nanobind-*.dist-info/licenses/*)
bloomline_install_library_notices(highway hwy libhwy-dev /usr/share/common-licenses/Apache-2.0)
bloomline_install_library_notices(utf8proc utf8proc libutf8proc-dev)
