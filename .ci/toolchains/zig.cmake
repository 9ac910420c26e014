# Cross-compiles with `zig c++`. Set ZIG to the executable, and ZIG_TARGET to x86_64-windows-gnu or
# aarch64-macos.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG ZIG_TARGET)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${ZIG_TARGET})
if(ZIG_TARGET MATCHES windows)
  set(CMAKE_SYSTEM_NAME Windows)
else()
  set(CMAKE_SYSTEM_NAME Darwin)
  # CMake requires this tool for Darwin, but a static library does not use it.
  set(CMAKE_INSTALL_NAME_TOOL false)
endif()

set(CMAKE_C_COMPILER ${ZIG} cc)
set(CMAKE_CXX_COMPILER ${ZIG} c++)
foreach(language C CXX)
  set(CMAKE_${language}_COMPILER_TARGET ${ZIG_TARGET})
  # zig enables UBSan and debug information by default.
  set(CMAKE_${language}_FLAGS_INIT "-fno-sanitize=undefined -g0")
  set(CMAKE_${language}_ARCHIVE_CREATE "${ZIG} ar qcs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_FINISH "")
endforeach()

# The first link compiles libc++, which takes minutes, so the configure checks do not link.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
