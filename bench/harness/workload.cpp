#include "harness/workload.hpp"

#include <bit>
#include <map>
#include <stdexcept>
#include <thread>

namespace bench {
namespace {

template <class Key>
std::size_t count_hits(const BatchCall<Key>& check, std::span<const Key> keys) {
  std::size_t hit_count = 0;
  for_each_batch(keys, kBatchSize, [&](std::span<const Key> batch) {
    std::array<std::uint64_t, kBatchSize / 8> results{};
    check(batch, kBatchSize, reinterpret_cast<std::uint8_t*>(results.data()));
    for (const std::uint64_t word : results) {
      if (word != 0) hit_count += static_cast<std::size_t>(std::popcount(word));
    }
  });
  return hit_count;
}

}  // namespace

template <class Key>
SharedKeys<Key> Workload<Key>::make_probes(double inserted_fraction) const {
  const std::size_t probe_count = get_probe_count();
  const auto inserted = get_keys(0, std::min(inserted_count, probe_count));
  const auto absent = get_keys(inserted_count, std::min(absent_count, probe_count));
  const auto random_values = generate_keys<std::uint32_t>(1, probe_count);
  std::vector<Key> probes(probe_count);
  for (std::size_t i = 0; i < probe_count; ++i) {
    const bool is_inserted = random_values->keys[i] < inserted_fraction * 0x1p32;
    const std::vector<Key>& source = (is_inserted ? inserted : absent)->keys;
    probes[i] = source[i % source.size()];
  }
  return share_keys(std::move(probes));
}

template <class Key>
void Workload<Key>::fill_subjects(const SubjectList<Key>& subjects) const {
  // Filling dominates the run time for large filters, so each subject gets a thread.
  std::vector<std::jthread> threads;
  for (const Subject<Key>& subject : subjects) {
    if (subject.add_calls.empty()) continue;
    threads.emplace_back([this, &subject] {
      const std::size_t step = subject.is_immutable ? inserted_count : 8 * kKiB;
      for (std::size_t first = 0; first < inserted_count; first += step) {
        const auto keys = get_keys(first, std::min(step, inserted_count - first));
        subject.add_calls[0](keys->keys, step, nullptr);
      }
    });
  }
}

template <class Key>
std::vector<Row> Workload<Key>::make_rows(const SubjectList<Key>& filled_subjects) const {
  const auto inserted = make_probes(1);
  const auto probes = make_probes(hit_rate);
  const auto absent = get_keys(inserted_count, absent_count);
  std::vector<Row> rows;
  for (const Subject<Key>& subject : filled_subjects) {
    Row& row = rows.emplace_back(subject.name);
    if (!subject.add_calls.empty()) {
      if (count_hits<Key>(subject.check_calls[0], inserted->keys) != inserted->keys.size()) {
        throw std::logic_error(subject.name + " has a false negative");
      }
      row.bits_per_key = compute_ratio(8 * subject.size_bytes, inserted_count);
      row.fpr = compute_ratio(count_hits<Key>(subject.check_calls[0], absent->keys), absent_count);
    }
    for (const BatchCall<Key>& call : subject.check_calls) {
      row.cells.push_back(make_cell("check", call, probes, batch_size));
    }
    for (const BatchCall<Key>& call : subject.add_calls) {
      row.cells.push_back(subject.is_immutable
                              ? make_cell("add", call, get_keys(0, inserted_count), inserted_count)
                              : make_cell("add", call, inserted, batch_size));
    }
  }
  return rows;
}

template <class Key>
std::vector<Row> Workload<Key>::prepare_rows(const SubjectList<Key>& subjects) const {
  fill_subjects(subjects);
  return make_rows(subjects);
}

template <class Key>
Cell make_cell(std::string column, const BatchCall<Key>& call, const SharedKeys<Key>& keys,
               std::size_t batch_size) {
  const auto results = std::make_shared_for_overwrite<std::uint8_t[]>(batch_size);
  return {std::move(column), keys->keys.size(),
          [=] { call(keys->keys, batch_size, results.get()); }};
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define BENCH_INSTANTIATE(Key)   \
  template struct Workload<Key>; \
  template Cell make_cell(std::string, const BatchCall<Key>&, const SharedKeys<Key>&, std::size_t);
// NOLINTEND(bugprone-macro-parentheses)
BENCH_FOR_EACH_KEY_TYPE(BENCH_INSTANTIATE)
#undef BENCH_INSTANTIATE

Cell FilterListWorkload::make_cell(const BatchCall<IntKey>& call) const {
  const auto results = std::make_shared_for_overwrite<std::uint8_t[]>(batch_size * filter_count);
  return {"check", probes->keys.size() * filter_count,
          [call, results, *this] { call(probes->keys, batch_size, results.get()); }};
}

Workload<TextKey> load_line_workload(const std::string& path) {
  static std::map<std::string, SharedKeys<TextKey>> lines_by_path;
  SharedKeys<TextKey>& lines = lines_by_path[path];
  if (!lines) lines = read_lines(path);
  const std::size_t line_count = lines->keys.size();
  return {.inserted_count = line_count / 2,
          .absent_count = line_count - line_count / 2,
          .get_keys = [lines](std::uint64_t first_index, std::size_t key_count) {
            const auto keys = std::span(lines->keys).subspan(first_index, key_count);
            return share_keys(std::vector(keys.begin(), keys.end()));
          }};
}

}  // namespace bench
