// Uses the classes of a build with BLOOMLINE_CORE_ONLY, in a host without exceptions or RTTI.
#include <bloomline/bloomline.hpp>
#include <numeric>

int main() {  // NOLINT(bugprone-exception-escape)
  std::vector<std::int64_t> keys(1000);
  std::iota(keys.begin(), keys.end(), 0);  // NOLINT(modernize-use-ranges): it is C++20.
  bloomline::FilterBuilder builder(0.01);
  builder.add_batch(keys);

  const auto filter = bloomline::Filter::deserialize(builder.build_filter().serialize());
  const bloomline::RuntimeFilter runtime_filter = builder.build_runtime_filter();
  bloomline::RuntimeFilterProbe probe(runtime_filter);
  std::vector<std::uint32_t> rows(keys.size());
  const bool passed = filter.select(keys, rows) == keys.size() &&
                      probe.select(keys, rows) == keys.size() &&
                      check_compact(filter.serialize_compact(), bloomline::PreparedKey(keys[7]));
  return passed ? 0 : 1;
}
