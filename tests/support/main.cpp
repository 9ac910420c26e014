// The entry point of every doctest program. It takes doctest's options, and these:
//   --target=NAME              Test only that target, and fail unless this CPU selects it.
//   --parquet-files=DIRECTORY  Read the Bloom filter files of apache/parquet-testing from there.
//   --seed=NUMBER              Seed the soak and differential tests. The default is 1.
//   --scale=NUMBER             Multiply their number of iterations. The default is 1.
#define DOCTEST_CONFIG_IMPLEMENT
#include <print>

#include "settings.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using test::settings;
  for (const std::string_view argument : std::span(argv, static_cast<std::size_t>(argc))) {
    const std::string value(argument.substr(argument.find('=') + 1));
    if (argument.starts_with("--target=")) settings.target = value;
    if (argument.starts_with("--parquet-files=")) settings.parquet_directory = value;
    if (argument.starts_with("--seed=")) settings.seed = std::stoull(value);
    if (argument.starts_with("--scale=")) settings.scale = std::stoull(value);
  }
  std::println("The active target is {}", bloomline::active_target());
  if (!settings.target.empty() && settings.target != bloomline::active_target()) {
    std::println("Expected the target {}", settings.target);
    return 1;
  }
  return doctest::Context(argc, argv).run();
}
