// Compares the library with the reference on one random column. A unit test and a fuzzer call it.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace test {

// Runs every batch call on the active target. The bytes of `script` decide the first choices, and
// `seed` the rest. Returns an empty string, or else the first difference and the choices.
std::string find_reference_mismatch(std::uint64_t seed, std::span<const std::uint8_t> script = {});

}  // namespace test
