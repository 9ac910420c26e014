// A C++17 source in a target that links bloomline::c.
#include <bloomline/bloomline.h>

static_assert(__cplusplus == 201703L, "bloomline::c must not raise the host's C++ standard");
