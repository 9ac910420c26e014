// Memory on transparent huge pages, which Bloomline requests for its own large filters.
#pragma once

#include <sys/mman.h>

#include <memory>
#include <memory_resource>
#include <new>
#include <vector>

namespace bench {

class HugePageResource final : public std::pmr::memory_resource {
  static constexpr std::size_t kPageBytes = std::size_t{2} << 20;

  void* do_allocate(std::size_t size_bytes, std::size_t /*alignment*/) override {
    void* const memory = ::operator new(size_bytes, std::align_val_t{kPageBytes});
#ifdef MADV_HUGEPAGE
    if (size_bytes >= kPageBytes) madvise(memory, size_bytes, MADV_HUGEPAGE);
#endif
    return memory;
  }

  void do_deallocate(void* memory, std::size_t /*size_bytes*/, std::size_t /*alignment*/) override {
    ::operator delete(memory, std::align_val_t{kPageBytes});
  }

  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

inline HugePageResource huge_page_resource;

// Returns `size_bytes` zero bytes, aligned to a page, with every page resident.
inline auto allocate_huge_pages(std::size_t size_bytes) {
  return std::make_shared<std::pmr::vector<std::byte>>(size_bytes, &huge_page_resource);
}

}  // namespace bench
