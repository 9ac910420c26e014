#include <bloomline/bloomline.h>

int main(void) {
  bloomline_filter* filter = nullptr;
  const bool passed = bloomline_for_fpr(100, 2, nullptr, &filter) == BLOOMLINE_INVALID_ARGUMENT &&
                      bloomline_for_fpr(100, 0.01, nullptr, &filter) == BLOOMLINE_OK &&
                      bloomline_add(filter, 42) == BLOOMLINE_OK && bloomline_check(filter, 42) &&
                      !bloomline_check(filter, 43);
  bloomline_free(filter);
  return passed ? 0 : 1;
}
