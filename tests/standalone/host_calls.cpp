// Compiled once for each set of flags, with HOST_CALLS as the name of its table.
#include "host_flags.hpp"

using bloomline::Filter;

// NOLINTNEXTLINE(bugprone-throwing-static-initialization,cert-err58-cpp): it is constant.
constinit const test::HostCalls test::HOST_CALLS = {
    .prepare_key =
        [](std::uint64_t key, const bloomline::Options& options) {
          return bloomline::PreparedKey(key, options);
        },
    .add_key = [](Filter& filter, std::uint64_t key) { filter.add(key); },
    .check_key = [](const Filter& filter, std::uint64_t key) { return filter.check(key); },
    .check_in_filters =
        [](const Filter& filter, std::uint64_t key) {
          std::array<std::uint8_t, 1> bitmap{};
          return check_filters(std::span(&filter, 1), key, bitmap) == 1;
        },
    .check_prepared = &Filter::check,
    .add_integer = &Filter::add<std::uint64_t>,
    .check_compact = bloomline::check_compact};
