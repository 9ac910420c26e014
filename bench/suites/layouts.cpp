// Layout::register_blocked beside the default layout, at equal FPR.
#include "suites/suites.hpp"

namespace bench {
namespace {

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
  for (const std::size_t key_count : {10'000UZ, 100'000UZ, 2'000'000UZ, 64'000'000UZ}) {
    for (const double percent : {3.0, 1.0, 0.3, 0.1}) {
      session.compare(std::format("Layouts at {}% FPR, {} keys", percent, key_count), 2 * key_count,
                      [&] { return compare_layouts_at_fpr(key_count, percent / 100); });
    }
  }
}

}  // namespace bench
