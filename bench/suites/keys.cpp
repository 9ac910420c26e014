// The default layout beside Boost, for each key type, hit rate and FPR.
#include <bloomline/target.hpp>

#include "suites/suites.hpp"

namespace bench {
namespace {

// Returns a subject for the active target, and one for avx2 if the CPU has a better target.
template <class Key>
SubjectList<Key> make_vector_subjects(std::size_t size_bytes, int k = 8,
                                      std::string_view suffix = "") {
  const auto make_named_subject = [&](std::string_view prefix) {
    return make_bloomline_subject<Key>(std::format("{}{}", prefix, suffix), size_bytes, {.k = k});
  };
  SubjectList<Key> subjects = {make_named_subject(kBloomline)};
  if (bloomline::active_target() == "avx2") return subjects;
  for_each_target([&](const std::string& target) {
    if (target == "avx2") subjects.push_back(make_named_subject("Bloomline avx2"));
  });
  return subjects;
}

template <class Key>
Comparison compare_with_boost(const Workload<Key>& workload) {
  SubjectList<Key> subjects = make_vector_subjects<Key>(workload.get_filter_bytes());
  add_boost_subject(subjects, workload.get_filter_bytes());
  return {kBoost, workload.prepare_rows(subjects)};
}

template <class Key>
void compare_key_type(Session& session, std::string_view title,
                      std::initializer_list<std::size_t> sizes) {
  session.compare_sizes(title, sizes, [&](std::size_t size_bytes) {
    return compare_with_boost<Key>(
        {.inserted_count = get_capacity(size_bytes), .absent_count = kMiB});
  });
}

Comparison compare_each_k(std::size_t size_bytes) {
  SubjectList<IntKey> subjects;
  for (const int k : {4, 8, 12, 16}) {
    subjects.append_range(make_vector_subjects<IntKey>(size_bytes, k, std::format(", k = {}", k)));
  }
  return {"Bloomline, k = 8", Workload<IntKey>{get_capacity(size_bytes)}.prepare_rows(subjects)};
}

// Loads every filter with the bits per key that Bloomline needs for `fpr`.
Comparison compare_at_fpr(std::size_t size_bytes, double fpr, BoostLayout baseline_layout) {
  const bloomline::Shape shape = bloomline::Filter::shape_for_fpr(1'000'000, fpr);
  SubjectList<IntKey> subjects = make_vector_subjects<IntKey>(size_bytes, shape.k);
  for (const BoostLayout layout : {BoostLayout::multiblock64_k8, BoostLayout::multiblock32_k11,
                                   BoostLayout::multiblock32_k13, BoostLayout::multiblock32_k16}) {
    add_boost_subject(subjects, size_bytes, layout);
  }
  const Workload<IntKey> workload{
      .inserted_count = get_capacity(size_bytes, compute_ratio(8 * shape.size_bytes, 1'000'000)),
      .absent_count = 16 * kMiB};
  return {get_boost_name(baseline_layout), workload.prepare_rows(subjects)};
}

}  // namespace

void run_keys_suite(Session& session, WordLists word_lists) {
  const auto cached_sizes = {16 * kKiB, 256 * kKiB};
  compare_key_type<std::uint32_t>(session, "32-bit keys", cached_sizes);
  compare_key_type<double>(session, "Doubles", cached_sizes);
  compare_key_type<IdKey>(session, "16-byte ids", {256 * kKiB});
  compare_key_type<TextKey>(session, "URLs", {256 * kKiB});
  for (const WordList& word_list : word_lists) {
    word_list.compare(session, "Words", compare_with_boost<TextKey>);
  }
  session.compare_sizes("Half of the keys hit", cached_sizes, [](std::size_t size_bytes) {
    return compare_with_boost<IntKey>(
        {.inserted_count = get_capacity(size_bytes), .hit_rate = 0.5});
  });
  session.compare_sizes("Each k", cached_sizes, compare_each_k);
  session.compare_sizes("0.1% FPR", cached_sizes, [](std::size_t size_bytes) {
    return compare_at_fpr(size_bytes, 1e-3, BoostLayout::multiblock64_k8);
  });
  session.compare_sizes("0.01% FPR", cached_sizes, [](std::size_t size_bytes) {
    return compare_at_fpr(size_bytes, 1e-4, BoostLayout::multiblock32_k16);
  });
}

}  // namespace bench
