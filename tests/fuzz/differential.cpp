// Fuzzes every target against the reference. The input steers the choice of column and filter.
#include <differential.hpp>
#include <reference.hpp>

#include "check_round_trip.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const std::string_view target : bloomline::available_targets()) {
    bloomline::force_target(target);
    const std::string mismatch =
        test::find_reference_mismatch(XXH3_64bits(data, size), {data, size});
    if (!mismatch.empty()) std::puts(mismatch.c_str());
    test::require(mismatch.empty());
  }
  return 0;
}
