// Both layouts on every target beside every peer, at 10 bits per key.
#include "suites/suites.hpp"

namespace bench {
namespace {

// The classic filters and the reference would take minutes to fill a larger filter.
constexpr std::size_t kMaxClassicBytes = 8 * kMiB;

template <class Key>
Comparison compare_all_libraries(const Workload<Key>& workload) {
  const std::size_t size_bytes = workload.get_filter_bytes();
  SubjectList<Key> subjects;
  for_each_target([&](const std::string& target) {
    for (const auto& [name, options] :
         {std::pair(kBloomline, bloomline::Options{}), {kRegisterBlocked, kRegisterOptions}}) {
      subjects.push_back(
          make_bloomline_subject<Key>(std::format("{} {}", name, target), size_bytes, options));
    }
  });
  if constexpr (std::same_as<Key, IntKey>) add_memory_baseline(subjects, size_bytes);
  for (const BoostLayout layout :
       {BoostLayout::multiblock64_k8, BoostLayout::multiblock32_k8, BoostLayout::block64_k4}) {
    add_boost_subject(subjects, size_bytes, layout);
  }
  if constexpr (std::same_as<Key, IntKey>) add_acero_subject(subjects, size_bytes);
  add_parquet_cpp_subject(subjects, size_bytes);
  if (size_bytes <= kMaxClassicBytes) {
    add_leveldb_subject(subjects, workload.inserted_count, static_cast<int>(kDefaultBitsPerKey));
    add_libbloom_subject(subjects, workload.inserted_count, kDefaultBitsPerKey);
    subjects.push_back(make_classic_subject<Key>(workload.inserted_count, kDefaultBitsPerKey));
    subjects.push_back(make_reference_subject<Key>(size_bytes));
  }
  Comparison comparison{kBoost, workload.prepare_rows(subjects)};
  // One call of the slowest subjects takes a third of a second at that size.
  if (size_bytes >= kMaxClassicBytes) comparison.max_round_count = 5;
  return comparison;
}

}  // namespace

void run_headline_suite(Session& session, WordLists word_lists) {
  if (!word_lists.empty()) {
    word_lists[0].compare(session, "All libraries", compare_all_libraries<TextKey>);
  }
  session.compare_sizes(
      "64-bit keys", {16 * kKiB, 256 * kKiB, 8 * kMiB, 512 * kMiB}, [](std::size_t size_bytes) {
        return compare_all_libraries<IntKey>({.inserted_count = get_capacity(size_bytes)});
      });
}

}  // namespace bench
