// Translation units with different -m flags share filters and prepared keys, but no vector code.
#include "host_flags.hpp"

#include "support.hpp"

namespace test {

TEST_CASE("units with and without AVX2 link to different copies of the inline calls") {
  for (const HostCalls* const calls : {&kDebugAvx2Calls, &kOptimizedAvx2Calls}) {
    CHECK((calls->check_prepared != kBaselineCalls.check_prepared));
    CHECK((calls->add_integer != kBaselineCalls.add_integer));
    CHECK((calls->check_compact != kBaselineCalls.check_compact));
  }
}

TEST_CASE("units with any flags give the results of the batch calls") {
  std::vector units = {kBaselineCalls};
  if (__builtin_cpu_supports("avx2")) {
    units.append_range(std::array{kDebugAvx2Calls, kOptimizedAvx2Calls});
  }
  const auto added_keys = make_sequence(150, 400);
  const auto keys = make_sequence(0, 300);
  for (Options options : kKernelOptions) {
    options.seed = options.k == 8 ? 0 : 7;
    const Filter filter = make_filter_with_keys(added_keys, 192, options);
    const std::vector<std::byte> compact = filter.serialize_compact();
    std::vector<std::uint8_t> expected = make_bitmap(keys.size());
    CHECK(filter.check_batch(keys, expected) < keys.size());
    for (const HostCalls& unit : units) {
      auto rebuilt = Filter::with_bytes(192, options);
      for (const std::uint64_t key : added_keys) unit.add_key(rebuilt, key);
      CHECK(rebuilt == filter);
      std::size_t mismatch_count = 0;
      for (const std::uint64_t key : keys) {
        const PreparedKey prepared = units[key % units.size()].prepare_key(key, options);
        for (const bool is_hit :
             {unit.check_key(filter, key), unit.check_in_filters(filter, key),
              (filter.*unit.check_prepared)(prepared), unit.check_compact(compact, prepared)}) {
          mismatch_count += is_hit != get_bit(expected, key);
        }
      }
      CHECK(mismatch_count == 0);
    }
  }
}

}  // namespace test
