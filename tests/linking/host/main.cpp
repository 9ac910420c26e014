// Prints a filter's bytes, which must not depend on how the library was built or linked.
#include <bloomline/bloomline.hpp>
#include <bloomline/parquet.hpp>
#include <iostream>

int main() {  // NOLINT(bugprone-exception-escape)
  std::vector<std::string> keys;
  for (std::string key = "k"; key.size() < 200; key += 'y') keys.push_back(key);
  auto filter =
      bloomline::Filter::for_fpr(keys.size(), 0.01, {.key_kind = bloomline::KeyKind::text});
  filter.add_batch(keys);
  filter.serialize(std::cout);

  // A batch and a single key use different code paths through xxHash.
  auto float_filter = bloomline::ParquetFilter<float>::with_bytes(1024);
  float_filter.add_batch(std::vector<float>(9, 1.5F));
  if (!float_filter.check(1.5F) || float_filter.check(2.5F)) return 1;

  try {
    filter.fold_to_fpr(2);
  } catch (const bloomline::Error&) {
    return 0;
  }
  return 1;
}
