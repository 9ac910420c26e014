#include "base/system.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <new>

#include "base/bits.hpp"

namespace bloomline::detail {

#ifdef _WIN32

// Large pages need a privilege that few processes have.
std::byte* map_zero_pages(std::size_t size) {
  void* const region = VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (region == nullptr) throw std::bad_alloc();
  return static_cast<std::byte*>(region);
}

void unmap_pages(std::byte* address, std::size_t /*size*/) noexcept {
  VirtualFree(address, 0, MEM_RELEASE);
}

// Windows has no fork.
bool register_fork_child_handler(void (* /*handler*/)()) noexcept { return true; }

#else

// The start is aligned to a huge page. The end is not padded, so its remainder gets small pages.
std::byte* map_zero_pages(std::size_t size) {
  const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t mapped_bytes = ceil_div(size, page_bytes) * page_bytes;
  void* const region = mmap(nullptr, mapped_bytes + kHugePageBytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (region == MAP_FAILED) throw std::bad_alloc();
  const std::size_t padding = (0 - reinterpret_cast<std::uintptr_t>(region)) % kHugePageBytes;
  std::byte* const start = static_cast<std::byte*>(region) + padding;
  if (padding != 0) munmap(region, padding);
  munmap(start + mapped_bytes, kHugePageBytes - padding);
#ifdef MADV_HUGEPAGE
  madvise(start, mapped_bytes, MADV_HUGEPAGE);
#endif
  return start;
}

void unmap_pages(std::byte* address, std::size_t size) noexcept { munmap(address, size); }

bool register_fork_child_handler(void (*handler)()) noexcept {
  return pthread_atfork(nullptr, nullptr, handler) == 0;
}

#endif

}  // namespace bloomline::detail
