// The entry point of every doctest program. It takes doctest's options, and these:
//   --target=NAME              Test only that target, and fail unless this CPU selects it.
//   --parquet-files=DIRECTORY  Read the Bloom filter files of apache/parquet-testing from there.
//   --seed=NUMBER              Seed the soak and differential tests. The default is 1.
//   --scale=NUMBER             Multiply the iterations of those and the stack tests. The default
//   is 1.
// It fails if no test case matches the filters.
#define DOCTEST_CONFIG_IMPLEMENT
#include <print>

#include "settings.hpp"

namespace {

// doctest reports success for zero test cases, and counts a disabled one as filtered out.
struct SelectionListener : doctest::IReporter {
  static inline bool is_selection_empty = false;

  explicit SelectionListener(const doctest::ContextOptions&) {}

  void test_run_end(const doctest::TestRunStats& statistics) override {
    is_selection_empty = statistics.numTestCasesPassingFilters == 0;
  }
  // .ci/run fails a step that prints this line.
  void test_case_skipped(const doctest::TestCaseData& test_case) override {
    if (test_case.m_skip) std::println("{} (Disabled)", test_case.m_name);
  }

  void report_query(const doctest::QueryData&) override {}
  void test_run_start() override {}
  void test_case_start(const doctest::TestCaseData&) override {}
  void test_case_reenter(const doctest::TestCaseData&) override {}
  void test_case_end(const doctest::CurrentTestCaseStats&) override {}
  void test_case_exception(const doctest::TestCaseException&) override {}
  void subcase_start(const doctest::SubcaseSignature&) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData&) override {}
  void log_message(const doctest::MessageData&) override {}
};

}  // namespace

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
  doctest::registerReporter<SelectionListener>("selection", 0, false);
  const int exit_status = doctest::Context(argc, argv).run();
  if (SelectionListener::is_selection_empty) {
    std::println("No test case matches the filters");
    return 1;
  }
  return exit_status;
}
