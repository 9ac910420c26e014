// Two threads that share one filter, beside one thread.
#include <thread>

#include "suites/suites.hpp"

namespace bench {
namespace {

using KeySpan = std::span<const IntKey>;

// Passes the batches of one half of `keys` to `process(thread_index, batch)` on each of two
// threads.
void run_on_two_threads(KeySpan keys, const auto& process) {
  const auto run_thread = [&](std::size_t thread_index, KeySpan half) {
    for_each_batch(half, kBatchSize, [&](KeySpan batch) { process(thread_index, batch); });
  };
  const std::jthread second_thread(run_thread, 1, keys.subspan(keys.size() / 2));
  run_thread(0, keys.first(keys.size() / 2));
}

void add_writer_rows(Comparison& comparison, std::size_t size_bytes, const SharedKeys<IntKey>& keys,
                     const bloomline::Options& options, std::string_view suffix) {
  const std::array filters = {make_filter(size_bytes, options), make_filter(size_bytes, options)};
  const std::size_t key_count = keys->keys.size();
  const auto add_row = [&](std::string_view name, std::function<void()> call) {
    comparison.rows.push_back(
        {std::format("{}{}", name, suffix), {{"add", key_count, std::move(call)}}});
  };
  add_row("one thread, add_batch", [=] {
    for_each_batch<IntKey>(keys->keys, kBatchSize,
                           [&](KeySpan batch) { filters[0]->add_batch(batch); });
  });
  add_row("one thread, add_batch_concurrent", [=] {
    for_each_batch<IntKey>(keys->keys, kBatchSize,
                           [&](KeySpan batch) { filters[0]->add_batch_concurrent(batch); });
  });
  add_row("two threads, add_batch_concurrent", [=] {
    run_on_two_threads(keys->keys, [&](std::size_t /*thread_index*/, KeySpan batch) {
      filters[0]->add_batch_concurrent(batch);
    });
  });
  add_row("two threads, a filter each and merge", [=] {
    run_on_two_threads(keys->keys, [&](std::size_t thread_index, KeySpan batch) {
      filters[thread_index]->add_batch(batch);
    });
    filters[0]->merge(*filters[1]);
  });
}

// The key count makes a call long enough to amortize starting a thread, whatever the capacity. So
// these rows have no FPR.
Comparison compare_writers(std::size_t size_bytes) {
  const auto keys =
      generate_keys<IntKey>(0, std::clamp(get_capacity(size_bytes), 2 * kMiB, 32 * kMiB));
  Comparison comparison{.baseline_row = "one thread, add_batch",
                        .max_round_count = size_bytes >= 64 * kMiB ? 3 : 5};
  add_writer_rows(comparison, size_bytes, keys, {}, "");
  add_writer_rows(comparison, size_bytes, keys, kRegisterOptions, ", register-blocked");
  return comparison;
}

Comparison compare_readers(std::size_t size_bytes) {
  const Workload<IntKey> workload{get_capacity(size_bytes)};
  const auto probes = generate_keys<IntKey>(workload.inserted_count, 2 * kMiB);
  Comparison comparison;
  for (const auto& [name, options] :
       {std::pair(kBloomline, bloomline::Options{}), {kRegisterBlocked, kRegisterOptions}}) {
    const auto filter = make_filter(size_bytes, options);
    workload.fill_subjects({make_batch_subject<IntKey>(name, filter)});
    const auto make_reader_cell = [&](const char* column, bool is_concurrent) {
      const auto check = [=](std::size_t /*thread_index*/, KeySpan batch) {
        std::array<std::uint8_t, kBatchSize / 8> bitmap;
        benchmark::DoNotOptimize(is_concurrent ? filter->check_batch_concurrent(batch, bitmap)
                                               : filter->check_batch(batch, bitmap));
      };
      return Cell{column, probes->keys.size(), [=] { run_on_two_threads(probes->keys, check); }};
    };
    comparison.rows.push_back({name,
                               {make_reader_cell("check_batch", false),
                                make_reader_cell("check_batch_concurrent", true)}});
    set_accuracy(comparison.rows.back(), *filter, workload.inserted_count);
  }
  return comparison;
}

}  // namespace

void run_threads_suite(Session& session, WordLists /*word_lists*/) {
  session.compare_sizes("Threads", {256 * kKiB, 8 * kMiB, 64 * kMiB, 512 * kMiB}, compare_writers);
  session.compare_sizes("Two readers", {16 * kKiB, 256 * kKiB, 8 * kMiB, 64 * kMiB},
                        compare_readers);
}

}  // namespace bench
