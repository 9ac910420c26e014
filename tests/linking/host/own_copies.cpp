// The host's own use of Highway and wyhash. It and Bloomline's must not affect each other.
#include <hwy/highway.h>

#include <cstdlib>

#include "vendor/wyhash.h"

namespace {

[[gnu::constructor]] void use_own_copies() {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<int> d;
  const volatile auto own_hash = wyhash;
  if (hwy::SupportedTargets() == 0 || hn::GetLane(hn::Set(d, 3)) != 3 ||
      own_hash("four", 4, 0, nullptr) != 4) {
    std::abort();
  }
}

}  // namespace
