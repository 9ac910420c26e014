// The selection of a target.
#include "support.hpp"

namespace test {

TEST_SUITE_BEGIN("api");

TEST_CASE("an unknown target throws unsupported with the available targets") {
  const std::string_view original_target = active_target();
  for (const std::string_view target : available_targets()) {
    CHECK_ERROR(force_target("z80"), unsupported, "z80", target);
  }
  CHECK(active_target() == original_target);
  CHECK(available_targets().back() == "scalar");
}

TEST_CASE("filters that were made on different targets combine and compare") {
  auto merged = Filter::with_bytes(6400);
  std::uint64_t key_count = 0;
  for_each_target([&] {
    merged.merge(make_filter_with_keys(make_sequence(key_count, 100), 6400));
    key_count += 100;
    CHECK(merged == make_filter_with_keys(make_sequence(0, key_count), 6400));
  });
}

TEST_SUITE_END();

}  // namespace test
