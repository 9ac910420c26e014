// The library's only calls to the operating system.
#pragma once

#include <cstddef>

namespace bloomline::detail {

inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

// Returns `size` zero bytes, on huge pages where the system offers them. Throws std::bad_alloc.
std::byte* map_zero_pages(std::size_t size);
void unmap_pages(std::byte* address, std::size_t size) noexcept;

// Has every later fork call `handler` in the child. Returns false if the system is out of memory.
bool register_fork_child_handler(void (*handler)()) noexcept;

}  // namespace bloomline::detail
