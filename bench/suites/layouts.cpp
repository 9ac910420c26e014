// Layout::register_blocked beside the filters that keep a key in one word, and beside the default
// layout at equal FPR.
#include "suites/suites.hpp"

namespace bench {
namespace {

Comparison compare_word_filters(std::size_t size_bytes, double check_goal, double add_goal) {
  SubjectList<IntKey> subjects = {
      make_bloomline_subject<IntKey>(kRegisterBlocked, size_bytes, kRegisterOptions)};
  add_acero_subject(subjects, size_bytes);
  add_boost_subject(subjects, size_bytes, BoostLayout::block64_k4);
  Comparison comparison{kAcero, Workload<IntKey>{get_capacity(size_bytes)}.prepare_rows(subjects)};
  comparison.add_goals(Goal::Kind::min_speedup, kRegisterBlocked, check_goal, add_goal);
  return comparison;
}

Comparison compare_single_word_keys(std::size_t size_bytes) {
  SubjectList<IntKey> subjects = {
      make_single_key_subject<IntKey>(kRegisterBlocked, make_filter(size_bytes, kRegisterOptions))};
  add_boost_subject(subjects, size_bytes, BoostLayout::block64_k4, CallStyle::loop);
  Comparison comparison{kBoostBlock,
                        Workload<IntKey>{get_capacity(size_bytes)}.prepare_rows(subjects)};
  comparison.add_goals(Goal::Kind::min_speedup, kRegisterBlocked, 1, 1);
  return comparison;
}

Comparison compare_layouts_at_fpr(std::size_t key_count, double fpr) {
  const auto make_sized_subject = [&](const char* name, const bloomline::Options& options) {
    return make_batch_subject<IntKey>(
        name,
        std::make_shared<bloomline::Filter>(bloomline::Filter::for_fpr(key_count, fpr, options)));
  };
  const Workload<IntKey> workload{.inserted_count = key_count, .max_probe_count = 2 * kMiB};
  return {kBloomline,
          workload.prepare_rows({make_sized_subject(kBloomline, {}),
                                 make_sized_subject(kRegisterBlocked, kRegisterOptions)})};
}

}  // namespace

void run_layouts_suite(Session& session, WordLists /*word_lists*/) {
  const auto compare_with_goal = [&](std::initializer_list<std::size_t> sizes, double check_goal,
                                     double add_goal) {
    session.compare_sizes("Register-blocked", sizes, [&](std::size_t size_bytes) {
      return compare_word_filters(size_bytes, check_goal, add_goal);
    });
  };
  compare_with_goal({16 * kKiB}, 2.1, 2.1);
  compare_with_goal({128 * kKiB, 256 * kKiB}, 2, 1.6);
  compare_with_goal({kMiB, 4 * kMiB, 8 * kMiB}, 1.9, 1.4);
  session.compare_sizes("Register-blocked, one key at a time", {16 * kKiB, 256 * kKiB},
                        compare_single_word_keys);
  for (const std::size_t key_count : {10'000UZ, 100'000UZ, 2'000'000UZ, 64'000'000UZ}) {
    for (const double percent : {3.0, 1.0, 0.3, 0.1}) {
      session.compare(std::format("Layouts at {}% FPR, {} keys", percent, key_count), 2 * key_count,
                      [&] { return compare_layouts_at_fpr(key_count, percent / 100); });
    }
  }
}

}  // namespace bench
