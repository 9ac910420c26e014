// A search for slow cases at irregular sizes: key types, k, batch sizes, hit rates, C beside C++.
#include "suites/suites.hpp"

namespace bench {
namespace {

// No kernel's time depends on the bits, so larger filters get only enough keys to touch each page.
constexpr std::size_t kMaxSurveyKeyCount = 16 * kMiB;

template <class Key>
void compare_survey_case(Session& session, std::string_view key_type, std::size_t size_bytes, int k,
                         std::size_t batch_size, double hit_rate) {
  const std::string title =
      std::format("{}, k = {}, batches of {}, {}% hits", make_title(key_type, size_bytes), k,
                  batch_size, static_cast<int>(100 * hit_rate));
  session.compare(title, size_bytes, [&] {
    SubjectList<Key> subjects = {make_bloomline_subject<Key>(kBloomline, size_bytes, {.k = k})};
    if constexpr (!std::same_as<Key, TextKey>) {
      subjects.push_back(make_c_api_subject<Key>(size_bytes, k));
    }
    if constexpr (std::same_as<Key, IntKey>) add_memory_baseline(subjects, size_bytes);
    const BoostLayout layout = k > 8 ? BoostLayout::multiblock32_k16 : BoostLayout::multiblock64_k8;
    add_boost_subject(subjects, size_bytes, layout);

    const std::size_t key_count = std::min(get_capacity(size_bytes), kMaxSurveyKeyCount);
    const Workload<Key> workload{.inserted_count = key_count,
                                 .absent_count = std::clamp(key_count, kMiB / 4, 2 * kMiB),
                                 .batch_size = batch_size,
                                 .hit_rate = hit_rate};
    return Comparison{.baseline_row = get_boost_name(layout),
                      .rows = workload.prepare_rows(subjects),
                      .max_round_count = size_bytes < 32 * kMiB ? 7 : 3};
  });
}

void compare_integer_calls(Session& session, std::size_t size_bytes) {
  for (const std::size_t batch_size : {1UZ, 7UZ, 64UZ, 1'000'000UZ}) {
    compare_survey_case<IntKey>(session, "uint64", size_bytes, 8, batch_size, 0.5);
  }
  for (const int k : {4, 12, 16}) {
    compare_survey_case<IntKey>(session, "uint64", size_bytes, k, 1000, 1);
  }
}

void compare_other_keys(Session& session, std::size_t size_bytes, std::size_t batch_size) {
  compare_survey_case<std::uint32_t>(session, "uint32", size_bytes, 8, batch_size, 0.5);
  compare_survey_case<double>(session, "double", size_bytes, 8, batch_size, 0.5);
  compare_survey_case<IdKey>(session, "16-byte id", size_bytes, 8, batch_size, 0.5);
  compare_survey_case<TextKey>(session, "URL", size_bytes, 8, batch_size, 0.5);
}

}  // namespace

// The large filters come last, because they take most of the time.
void run_survey_suite(Session& session, WordLists /*word_lists*/) {
  constexpr std::size_t kL2Bytes = 93 * kKiB;
  compare_integer_calls(session, kL2Bytes);
  for (const std::size_t batch_size : {1UZ, 7UZ, 64UZ, 1000UZ}) {
    compare_other_keys(session, kL2Bytes, batch_size);
  }
  for (const std::size_t size_bytes : {64UZ, 3 * kKiB, kL2Bytes, 700 * kKiB, 3 * kMiB, 45 * kMiB}) {
    compare_survey_case<IntKey>(session, "uint64", size_bytes, 8, 1000, 0);
  }
  compare_other_keys(session, 45 * kMiB, 1000);
  compare_integer_calls(session, 300 * kMiB);
  compare_survey_case<IntKey>(session, "uint64", 4096 * kMiB, 8, 1000, 0);
}

}  // namespace bench
