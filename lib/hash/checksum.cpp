// The build compiles this once for each name in checksum.hpp. All else in it is static, so no wide
// instruction can leak into shared inline code.
#include "hash/checksum.hpp"

#include "hash/xxhash.hpp"

#ifndef BLOOMLINE_XXH3
#define BLOOMLINE_XXH3 xxh3
#endif

std::uint64_t bloomline::detail::BLOOMLINE_XXH3(const void* data, std::size_t size) {
  return XXH3_64bits(data, size);
}
