# The libraries of the command. The Bloomline library needs none of them.

# Makes `target` link CLI11, nlohmann_json, libarchive, zlib, ICU, libcsv, iconv and threads. The
# first two are fetched if they are missing. The others parse untrusted input, so they come from the
# system, which gives them security updates.
function(bloomline_link_command_libraries target)
  bloomline_require_command_line_libraries()
  find_package(Threads REQUIRED)
  find_package(Iconv REQUIRED)
  find_package(LibArchive 3.6)
  find_package(ZLIB)
  find_package(ICU COMPONENTS uc)
  find_path(BLOOMLINE_CSV_INCLUDE_DIR csv.h)
  find_library(BLOOMLINE_CSV_LIBRARY csv)
  if(NOT (LibArchive_FOUND AND ZLIB_FOUND AND ICU_FOUND AND BLOOMLINE_CSV_INCLUDE_DIR
          AND BLOOMLINE_CSV_LIBRARY))
    message(
      FATAL_ERROR
        "The bloomline command needs libarchive 3.6 or later, zlib, ICU and libcsv. On Debian, "
        "install libarchive-dev zlib1g-dev libicu-dev libcsv-dev. To build only the library, set "
        "BLOOMLINE_BUILD_TOOLS=OFF.")
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${BLOOMLINE_CSV_INCLUDE_DIR})
  target_link_libraries(
    ${target} PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json LibArchive::LibArchive ZLIB::ZLIB
                      ICU::uc Iconv::Iconv Threads::Threads ${BLOOMLINE_CSV_LIBRARY})
endfunction()
