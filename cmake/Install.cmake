# Installs the library, its headers and the command, for find_package, pkg-config and CPack.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS bloomline EXPORT bloomline FILE_SET HEADERS)
if(TARGET bloomline_c)
  install(TARGETS bloomline_c EXPORT bloomline INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endif()
if(BLOOMLINE_BUILD_TOOLS)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
             OUTPUT_VARIABLE relative_library_dir)
  set_property(TARGET bloomline-cli APPEND PROPERTY INSTALL_RPATH
               $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${relative_library_dir})
  install(TARGETS bloomline-cli)
endif()
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/bloomline)
install(EXPORT bloomline NAMESPACE bloomline:: FILE bloomline-targets.cmake DESTINATION ${package_dir})
get_target_property(library_type bloomline TYPE)
string(COMPARE EQUAL ${library_type} STATIC_LIBRARY is_static)
configure_file(cmake/bloomline-config.cmake.in bloomline-config.cmake @ONLY)
write_basic_package_version_file(bloomline-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/bloomline-config.cmake
              ${PROJECT_BINARY_DIR}/bloomline-config-version.cmake DESTINATION ${package_dir})

# Paths are relative to the .pc file, so that the package is relocatable.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
           BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE relative_include_dir)
if(is_static)
  set(pc_requires libhwy)
  # The C++ runtime: the libraries that the C++ compiler links and the C compiler does not.
  set(pc_libraries ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(REMOVE_ITEM pc_libraries ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
  list(REMOVE_DUPLICATES pc_libraries)
  list(TRANSFORM pc_libraries PREPEND -l REGEX "^[^-/]")
  list(JOIN pc_libraries " " pc_libraries)
endif()
configure_file(cmake/bloomline.pc.in bloomline.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/bloomline.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_VENDOR Bloomline)
  set(CPACK_SOURCE_IGNORE_FILES /build/ /\\\\.git/)
  include(CPack)
endif()
