// A suite is a group of comparisons, defined in the file of the same name.
#pragma once

#include <format>

#include "harness/session.hpp"
#include "subjects/bloomline.hpp"
#include "subjects/peers.hpp"

namespace bench {

// A file with one text key on each line.
struct WordList {
  std::string name;
  std::string path;
  std::size_t size_bytes = 0;

  // Runs `build` on this list's workload, under the title "PREFIX, NAME".
  void compare(Session& session, std::string_view prefix,
               const std::function<Comparison(const Workload<TextKey>&)>& build) const {
    session.compare(std::format("{}, {}", prefix, name), size_bytes,
                    [&] { return build(load_line_workload(path)); });
  }
};

// A suite that needs only one list uses the first. There may be none.
using WordLists = std::span<const WordList>;

void run_headline_suite(Session& session, WordLists word_lists);
void run_keys_suite(Session& session, WordLists word_lists);
void run_layouts_suite(Session& session, WordLists word_lists);
void run_calls_suite(Session& session, WordLists word_lists);
void run_features_suite(Session& session, WordLists word_lists);
void run_encodings_suite(Session& session, WordLists word_lists);
void run_multi_suite(Session& session, WordLists word_lists);
void run_joins_suite(Session& session, WordLists word_lists);
void run_growth_suite(Session& session, WordLists word_lists);
void run_threads_suite(Session& session, WordLists word_lists);
void run_whole_suite(Session& session, WordLists word_lists);
void run_kinds_suite(Session& session, WordLists word_lists);
void run_curves_suite(Session& session, WordLists word_lists);
void run_survey_suite(Session& session, WordLists word_lists);

}  // namespace bench
