// Flat arrays of random values, of every type that a Column reads.
#pragma once

#include "generator.hpp"

namespace test {

struct RandomValues {
  bloomline::Column column;  // From an explicit factory, without validity.
  std::string arrow_format;
  std::vector<const void*> arrow_buffers;  // Those after the validity bitmap.
  std::vector<std::uint64_t> hashes;       // From the reference.
};

// Returns one value for each element of `is_valid`. The pointer or view of a null is invalid.
// With `for_arrow` the type has an Arrow format.
RandomValues make_random_values(Generator& generator, const std::vector<bool>& is_valid,
                                bool for_arrow);

// Returns `integers` as an array of a random type that holds them, which is signed and has at least
// 16 bits if `is_run_ends`. An element that is not valid becomes arbitrary.
RandomValues make_index_values(Generator& generator, const std::vector<std::uint64_t>& integers,
                               const std::vector<bool>& is_valid, bool is_run_ends);

}  // namespace test
