// Operations on a whole filter, beside a memcpy of the same bytes.
#include <cstring>

#include "suites/suites.hpp"

namespace bench {
namespace {

Comparison compare_bulk_operations(std::size_t size_bytes) {
  using benchmark::DoNotOptimize;
  using bloomline::Filter;
  // At 100 bits per key, the filter folds to an eighth of its size before it reaches 1% FPR.
  const auto filter = make_filter(size_bytes);
  Workload<IntKey>{get_capacity(size_bytes, 100)}.fill_subjects(
      {make_batch_subject<IntKey>(kBloomline, filter)});
  const auto destination = std::make_shared<Filter>(*filter);
  const auto fold_input = std::make_shared<Filter>(*filter);
  const auto stored = std::make_shared<std::vector<std::byte>>(filter->serialize());
  const auto buffer = std::make_shared<std::vector<std::byte>>(*stored);

  Comparison comparison{"memcpy", {}, "ns per KiB"};
  const auto add_row = [&](const char* name, std::function<void()> call,
                           std::function<void()> prepare = {}) {
    comparison.rows.push_back(
        {name, {{"time", size_bytes / kKiB, std::move(call), std::move(prepare)}}});
  };
  add_row("memcpy", [=] { std::memcpy(buffer->data(), filter->blocks().data(), size_bytes); });
  add_row("merge", [=] { destination->merge(*filter); });
  add_row("intersect", [=] { destination->intersect(*filter); });
  add_row(
      "fold_to_fpr, to an eighth", [=] { fold_input->fold_to_fpr(0.01); },
      [=] { *fold_input = *filter; });
  add_row("estimate_count", [=] { DoNotOptimize(filter->estimate_count()); });
  add_row("estimate_fpr", [=] { DoNotOptimize(filter->estimate_fpr()); });
  add_row("serialize into a buffer", [=] { filter->serialize(*buffer); });
  add_row("verified open", [=] { DoNotOptimize(bloomline::FilterView::open(*stored).k()); });
  return comparison;
}

}  // namespace

void run_whole_suite(Session& session, WordLists /*word_lists*/) {
  session.compare_sizes("Whole filters", {16 * kKiB, 256 * kKiB, 8 * kMiB, 512 * kMiB},
                        compare_bulk_operations);
}

}  // namespace bench
