// Loads the shared library argv[1], uses it, and verifies that dlclose unloads it.
#include <bloomline/bloomline.h>
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  void* const library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  if (library == nullptr) {
    puts("dlopen failed: expected the path of the shared library as the only argument");
    return 1;
  }
  const auto create_filter = (typeof(&bloomline_for_fpr))dlsym(library, "bloomline_for_fpr");
  const auto free_filter = (typeof(&bloomline_free))dlsym(library, "bloomline_free");

  // The failing call initializes the thread-local error message.
  bloomline_filter* filter = nullptr;
  if (create_filter(100, 2, nullptr, &filter) != BLOOMLINE_INVALID_ARGUMENT ||
      create_filter(100, 0.01, nullptr, &filter) != BLOOMLINE_OK) {
    puts("bloomline_for_fpr returned an unexpected status");
    return 1;
  }
  free_filter(filter);

  dlclose(library);
  if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != nullptr) {
    puts("the library is still loaded after dlclose");
    return 1;
  }
  return 0;
}
