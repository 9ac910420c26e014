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

file(GLOB nanobind_notices ${NB_DIR}/../nanobind-*.dist-info/licenses/*)
install(FILES ${nanobind_notices} DESTINATION ${notice_directory}/nanobind)

FetchContent_GetProperties(hwy SOURCE_DIR highway_source)
if(highway_source)
  file(GLOB highway_notices ${highway_source}/LICENSE*)
elseif(EXISTS /usr/share/doc/libhwy-dev/copyright)
  set(highway_notices /usr/share/doc/libhwy-dev/copyright /usr/share/common-licenses/Apache-2.0)
else()
  file(GLOB highway_notices /usr/share/licenses/highway/*)
endif()
if(NOT highway_notices OR NOT nanobind_notices)
  message(WARNING "The licence of Highway or nanobind was not found. Add it to the wheel's "
                  "licenses directory before you distribute the wheel.")
endif()
install(FILES ${highway_notices} DESTINATION ${notice_directory}/highway)
