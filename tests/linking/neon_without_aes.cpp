// CI compiles this for Arm with Highway 1.1, whose HWY_NEON requires AES, and whose base.h has no
// version macros. A CPU without AES must still get the NEON kernels.
#include "kernels/targets.hpp"

#ifdef __aarch64__
static_assert(BLOOMLINE_NEON == HWY_NEON_WITHOUT_AES);
static_assert((HWY_TARGETS & HWY_NEON_WITHOUT_AES) != 0);
#endif
