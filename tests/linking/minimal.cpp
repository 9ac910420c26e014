// Uses only Filter, so the linker must drop the kernels of the other kinds.
#include <bloomline/filter.hpp>

int main() {  // NOLINT(bugprone-exception-escape)
  auto filter = bloomline::Filter::for_fpr(1000, 0.01);
  filter.add(42);
  return filter.check(42) ? 0 : 1;
}
