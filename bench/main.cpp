// Parses the command line, and runs the selected suites.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <bloomline/target.hpp>
#include <filesystem>
#include <fstream>
#include <print>
#include <regex>

#include "suites/suites.hpp"

namespace bench {
namespace {

struct Suite {
  std::string_view name;
  void (*run)(Session&, WordLists);
  std::string_view description;
};

constexpr auto kSuites = std::to_array<Suite>({
    {"headline", run_headline_suite, "Both layouts on every target, beside every peer"},
    {"keys", run_keys_suite, "Key types, hit rates, values of k and FPRs, beside Boost"},
    {"layouts", run_layouts_suite, "The two layouts at equal FPR"},
    {"calls", run_calls_suite, "Single keys, short batches, and one very large batch"},
    {"features", run_features_suite, "Validity, selections, string layouts, views and the C API"},
    {"encodings", run_encodings_suite, "Dictionaries, run-end encoding, timestamps and decimals"},
    {"multi", run_multi_suite, "PreparedKey, check_compact, check_filters and FilterIndex"},
    {"joins", run_joins_suite, "RuntimeFilterProbe, and merged builders"},
    {"growth", run_growth_suite, "FilterBuilder, ScalableFilter and check-and-add"},
    {"threads", run_threads_suite, "Two writers, and two readers"},
    {"whole", run_whole_suite, "Merging, folding, estimates and serialization"},
    {"kinds", run_kinds_suite, "The counting and Parquet filters"},
    {"curves", run_curves_suite, "The sweeps of size and FPR behind the summary and the plots"},
    {"survey", run_survey_suite, "Irregular sizes from one block to 4 GiB, in C++ and C"},
});

constexpr std::size_t kMaxSmokeBytes = 32 * kKiB;

struct Arguments {
  std::vector<std::string> suite_names;
  std::string key_path;
  std::string json_path;
  std::string title_pattern;
  int round_count = 9;
  bool is_smoke_test = false;
  bool lists_titles = false;
};

std::vector<WordList> find_word_lists(const std::string& key_path) {
  if (!key_path.empty()) return {{key_path, key_path, std::filesystem::file_size(key_path)}};
  std::vector<WordList> word_lists;
  for (const auto& [name, path] : {std::pair("English", "/usr/share/dict/american-english-insane"),
                                   {"German", "/usr/share/dict/ngerman"},
                                   {"French", "/usr/share/dict/french"},
                                   {"Ukrainian", "/usr/share/dict/ukrainian"}}) {
    if (std::filesystem::exists(path)) {
      word_lists.emplace_back(name, path, std::filesystem::file_size(path));
    } else {
      std::println("Skipped: {} words, because {} is missing; see --keys", name, path);
    }
  }
  return word_lists;
}

// A comparison holds several filters of its size, which must not swap.
bool has_memory_for(std::size_t working_set_bytes) {
  constexpr std::size_t kMaxFilterCount = 5;
  const auto physical_bytes =
      static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return kMaxFilterCount * working_set_bytes <= physical_bytes;
}

void run_suites(const Arguments& arguments) {
  const std::regex title_regex(arguments.title_pattern);
  // Report a bad path before timing starts, and keep the file's content until there is a result.
  if (!arguments.json_path.empty() && !std::ofstream(arguments.json_path, std::ios::app)) {
    throw std::system_error(errno, std::generic_category(), "--json " + arguments.json_path);
  }
  RunContext context{std::string(bloomline::version()),
                     std::string(bloomline::active_target()),
                     BENCH_COMPILER,
                     {get_boost_info(), get_arrow_info(), get_leveldb_info(), get_libbloom_info()}};
  if (!arguments.lists_titles) print_context(context);
  const std::vector<WordList> word_lists = find_word_lists(arguments.key_path);

  std::size_t match_count = 0;
  std::size_t offered_count = 0;
  const auto is_selected = [&](const std::string& title, std::size_t working_set_bytes) {
    ++offered_count;
    if (!std::regex_search(title, title_regex)) return false;
    if (arguments.is_smoke_test && working_set_bytes > kMaxSmokeBytes) return false;
    ++match_count;
    if (arguments.lists_titles) {
      std::println("{}", title);
      return false;
    }
    if (has_memory_for(working_set_bytes)) return true;
    std::println("\nSkipped, too large for this machine's memory: {}", title);
    return false;
  };
  std::vector<Comparison> results;
  // It runs after each comparison, so that an interrupted run keeps its results.
  const auto save_results = [&] {
    if (arguments.json_path.empty() || results.empty()) return;
    write_json(arguments.json_path, context, results);
  };
  const auto record_result = [&](const Comparison& comparison) {
    print_comparison(comparison);
    results.push_back(comparison);
    save_results();
  };
  Session session(arguments.is_smoke_test ? 1 : arguments.round_count, is_selected, record_result);
  for (const Suite& suite : kSuites) {
    if (std::ranges::contains(arguments.suite_names, suite.name) ||
        std::ranges::contains(arguments.suite_names, "all")) {
      session.set_suite(std::string(suite.name));
      const std::size_t skipped_count = offered_count - results.size();
      suite.run(session, word_lists);
      if (offered_count - results.size() == skipped_count) {
        context.complete_suites.emplace_back(suite.name);
        save_results();
      }
    }
  }
  if (match_count == 0) {
    throw std::runtime_error(
        std::format("--only '{}' matches no title; see --list", arguments.title_pattern));
  }
}

int run_program(int argc, char** argv) {
  std::vector<std::string> valid_names = {"all"};
  std::string suite_help = "Suites:";
  for (const Suite& suite : kSuites) {
    valid_names.emplace_back(suite.name);
    suite_help += std::format("\n  {}: {}", suite.name, suite.description);
  }
  Arguments arguments;
  CLI::App app("Compares the FPR and speed of Bloomline and its peers.");
  app.footer(suite_help);
  app.add_option(
         "suites", arguments.suite_names,
         "The suites to run. The default is headline, or all with --only, --list or --smoke")
      ->check(CLI::IsMember(valid_names));
  app.add_option("--keys", arguments.key_path, "A file of keys, one per line, to use as the words")
      ->check(CLI::ExistingFile);
  app.add_option("--json", arguments.json_path, "Also write the results to this file");
  app.add_option("--only", arguments.title_pattern,
                 "Run only the comparisons whose title matches this regular expression");
  app.add_option("--rounds", arguments.round_count,
                 "The maximum number of timings that each median is taken from")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_flag("--list", arguments.lists_titles, "Print the titles, and run nothing");
  app.add_flag("--smoke", arguments.is_smoke_test, "Run one round of the smallest comparisons");
  CLI11_PARSE(app, argc, argv);

  if (arguments.suite_names.empty()) {
    const bool is_filtered =
        !arguments.title_pattern.empty() || arguments.lists_titles || arguments.is_smoke_test;
    arguments.suite_names = {is_filtered ? "all" : "headline"};
  }
  run_suites(arguments);
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run_program(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "bloomline-bench: " << error.what() << '\n';
    return 2;
  }
}
