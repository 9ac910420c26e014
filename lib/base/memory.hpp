// Allocation as Options::memory describes it: null means the system allocator.
#pragma once

#include <cstring>
#include <memory_resource>

#include "base/system.hpp"
#include "bloomline/options.hpp"

namespace bloomline::detail {

inline std::pmr::memory_resource* get_resource_or_default(std::pmr::memory_resource* memory) {
  return memory != nullptr ? memory : std::pmr::new_delete_resource();
}

inline std::pmr::polymorphic_allocator<> make_allocator(std::pmr::memory_resource* memory) {
  return get_resource_or_default(memory);
}

// Such an allocation is already zero.
inline bool is_mapped(std::size_t size, const std::pmr::memory_resource* memory) {
  return memory == nullptr && size >= kHugePageBytes;
}

// The system allocator is several times faster for an alignment of at most 16.
inline std::byte* allocate_bytes(std::size_t size, std::pmr::memory_resource* memory,
                                 std::size_t alignment = kBlockBytes) {
  if (is_mapped(size, memory)) return map_zero_pages(size);
  return static_cast<std::byte*>(get_resource_or_default(memory)->allocate(size, alignment));
}

inline std::byte* allocate_zeros(std::size_t size, std::pmr::memory_resource* memory) {
  std::byte* const address = allocate_bytes(size, memory);
  if (!is_mapped(size, memory)) std::memset(address, 0, size);
  return address;
}

inline void free_bytes(void* address, std::size_t size, std::pmr::memory_resource* memory,
                       std::size_t alignment = kBlockBytes) noexcept {
  if (is_mapped(size, memory)) {
    unmap_pages(static_cast<std::byte*>(address), size);
  } else {
    get_resource_or_default(memory)->deallocate(address, size, alignment);
  }
}

}  // namespace bloomline::detail
