// XXH3's 64-bit hash. xxHash picks its vector width at compile time, so it is compiled for each.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bloomline::detail {

std::uint64_t xxh3(const void* data, std::size_t size);
std::uint64_t xxh3_avx2(const void* data, std::size_t size);
std::uint64_t xxh3_avx512f(const void* data, std::size_t size);

}  // namespace bloomline::detail
