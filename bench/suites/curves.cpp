// Sweeps over the filter size and over the bits per key, for the summary ranges and the plots.
#include <bit>
#include <bloomline/classic.hpp>

#include "suites/suites.hpp"

namespace bench {
namespace {

constexpr std::size_t kAccuracyBytes = 256 * kKiB;

Comparison compare_at_size(std::size_t size_bytes) {
  SubjectList<IntKey> subjects = {
      make_bloomline_subject<IntKey>(kBloomline, size_bytes),
      make_bloomline_subject<IntKey>(kRegisterBlocked, size_bytes, kRegisterOptions)};
  add_memory_baseline(subjects, size_bytes);
  for (const BoostLayout layout :
       {BoostLayout::multiblock64_k8, BoostLayout::multiblock32_k8, BoostLayout::block64_k4}) {
    add_boost_subject(subjects, size_bytes, layout);
  }
  if (size_bytes >= 2 * kMiB) add_boost_huge_page_subject(subjects, size_bytes);
  add_acero_subject(subjects, size_bytes);
  // At other sizes, Parquet C++ would round up and get more memory.
  if (std::has_single_bit(size_bytes)) add_parquet_cpp_subject(subjects, size_bytes);
  const Workload<IntKey> workload{.inserted_count = get_capacity(size_bytes),
                                  .absent_count = size_bytes < 32 * kMiB ? kMiB : 4 * kMiB};
  return {.baseline_row = kBoost,
          .rows = workload.prepare_rows(subjects),
          .max_round_count = size_bytes < 32 * kMiB ? 9 : 5};
}

Comparison compare_at_bits_per_key(int bits_per_key) {
  using bloomline::ClassicFilter;
  using bloomline::Filter;
  const std::size_t key_count = get_capacity(kAccuracyBytes, bits_per_key);
  const int k = Filter::shape_for_bits_per_key(key_count, bits_per_key).k;
  SubjectList<IntKey> subjects = {
      make_bloomline_subject<IntKey>(kBloomline, kAccuracyBytes, {.k = k}),
      make_bloomline_subject<IntKey>(kRegisterBlocked, kAccuracyBytes, kRegisterOptions),
      make_classic_subject<IntKey>(key_count, bits_per_key)};
  for (const BoostLayout layout : {BoostLayout::multiblock64_k8, BoostLayout::multiblock32_k8,
                                   BoostLayout::multiblock32_k16, BoostLayout::block64_k4}) {
    add_boost_subject(subjects, kAccuracyBytes, layout);
  }
  add_acero_subject(subjects, kAccuracyBytes);
  add_parquet_cpp_subject(subjects, kAccuracyBytes);
  // The frontier plot shows every library at these two points.
  if (bits_per_key == 10 || bits_per_key == 16) {
    add_leveldb_subject(subjects, key_count, bits_per_key);
    add_libbloom_subject(subjects, key_count, bits_per_key);
  }

  const Workload<IntKey> workload{key_count, (bits_per_key > 20 ? 32 : 4) * kMiB};
  std::vector<Row> rows = workload.prepare_rows(subjects);
  const std::size_t bit_count = 8 * subjects[2].size_bytes;
  rows[0].model_fpr = Filter::model_fpr({kAccuracyBytes, k}, key_count);
  rows[1].model_fpr = Filter::model_fpr({kAccuracyBytes, 4, kRegisterOptions.layout}, key_count);
  rows[2].model_fpr =
      ClassicFilter::model_fpr(bit_count, ClassicFilter::best_k(bit_count, key_count), key_count);
  return {.baseline_row = kBoost, .rows = std::move(rows), .max_round_count = 7};
}

}  // namespace

void run_curves_suite(Session& session, WordLists /*word_lists*/) {
  session.compare_sizes("By size",
                        {8 * kKiB, 16 * kKiB, 32 * kKiB, 64 * kKiB, 128 * kKiB, 256 * kKiB,
                         512 * kKiB, kMiB, 2 * kMiB, 3 * kMiB, 4 * kMiB, 6 * kMiB, 8 * kMiB,
                         16 * kMiB, 32 * kMiB, 128 * kMiB, 512 * kMiB},
                        compare_at_size);
  for (const int bits_per_key : {5, 6, 8, 10, 12, 14, 16, 20, 24, 28, 32}) {
    session.compare(std::format("By accuracy, {} bits per key", bits_per_key), kAccuracyBytes,
                    [&] { return compare_at_bits_per_key(bits_per_key); });
  }
}

}  // namespace bench
