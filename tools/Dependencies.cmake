# The libraries of the command. The Bloomline library needs none of them.

# Makes `target` link CLI11, nlohmann_json, utf8proc, libarchive, zlib, liblz4, libcsv, iconv and
# threads. The first three are fetched if they are missing. The others parse untrusted input, so
# they come from the system, which gives them security updates.
function(bloomline_link_command_libraries target)
  bloomline_require_command_line_libraries()
  bloomline_require_utf8proc()
  find_package(Threads REQUIRED)
  find_package(Iconv REQUIRED)
  find_package(LibArchive 3.6)
  find_package(ZLIB)
  find_path(BLOOMLINE_CSV_INCLUDE_DIR csv.h)
  find_library(BLOOMLINE_CSV_LIBRARY csv)
  find_path(BLOOMLINE_LZ4_INCLUDE_DIR lz4frame.h)
  find_library(BLOOMLINE_LZ4_LIBRARY lz4)
  if(NOT (LibArchive_FOUND AND ZLIB_FOUND AND BLOOMLINE_CSV_INCLUDE_DIR AND BLOOMLINE_CSV_LIBRARY
          AND BLOOMLINE_LZ4_INCLUDE_DIR AND BLOOMLINE_LZ4_LIBRARY))
    message(
      FATAL_ERROR
        "The bloomline command needs libarchive 3.6 or later, zlib, liblz4 and libcsv. On Debian, "
        "install libarchive-dev zlib1g-dev liblz4-dev libcsv-dev. To build only the library, set "
        "BLOOMLINE_BUILD_TOOLS=OFF.")
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${BLOOMLINE_CSV_INCLUDE_DIR}
                                                      ${BLOOMLINE_LZ4_INCLUDE_DIR})
  target_link_libraries(
    ${target}
    PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json LibArchive::LibArchive ZLIB::ZLIB Iconv::Iconv
            Threads::Threads ${BLOOMLINE_UTF8PROC} ${BLOOMLINE_CSV_LIBRARY}
            ${BLOOMLINE_LZ4_LIBRARY})
endfunction()
