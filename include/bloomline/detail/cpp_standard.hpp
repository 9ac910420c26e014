// Every C++ header includes this one, directly or not, before it declares anything.
#pragma once

#if __cplusplus < 202002L
#error "Bloomline's C++ headers require C++20. The C API in <bloomline/bloomline.h> does not."
// A compiler continues after #error, with hundreds of syntax errors, but stops at a missing file.
#include <bloomline/requires-c++20>
#endif
