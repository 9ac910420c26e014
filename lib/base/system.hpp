// The library's only calls to the operating system.
#pragma once

#include <cstddef>

namespace bloomline::detail {

inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

// Returns `size` zero bytes, on huge pages where the system offers them. Throws std::bad_alloc.
std::byte* map_zero_pages(std::size_t size);
void unmap_pages(std::byte* address, std::size_t size) noexcept;

}  // namespace bloomline::detail
