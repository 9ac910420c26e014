#include "subjects/bloomline.hpp"

#include <bloomline/classic.hpp>
#include <bloomline/target.hpp>

namespace bench {

template <class Key>
Subject<Key> make_bloomline_subject(std::string name, std::size_t size_bytes,
                                    const bloomline::Options& options) {
  return make_batch_subject<Key>(std::move(name), make_filter(size_bytes, options));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define BENCH_INSTANTIATE(Key) \
  template Subject<Key> make_bloomline_subject(std::string, std::size_t, const bloomline::Options&);
// NOLINTEND(bugprone-macro-parentheses)
BENCH_FOR_EACH_KEY_TYPE(BENCH_INSTANTIATE)
#undef BENCH_INSTANTIATE

template <class Key>
std::shared_ptr<bloomline::Filter> make_filled_filter(const Workload<Key>& workload) {
  auto filter = make_filter(workload.get_filter_bytes());
  workload.fill_subjects({make_batch_subject<Key>(kBloomline, filter)});
  return filter;
}

template std::shared_ptr<bloomline::Filter> make_filled_filter(const Workload<IntKey>&);
template std::shared_ptr<bloomline::Filter> make_filled_filter(const Workload<TextKey>&);

template <class Key>
Subject<Key> make_classic_subject(std::size_t key_count, double bits_per_key) {
  using bloomline::ClassicFilter;
  return make_single_key_subject<Key>(
      "ClassicFilter",
      std::make_shared<ClassicFilter>(ClassicFilter::for_bits_per_key(key_count, bits_per_key)));
}

template Subject<IntKey> make_classic_subject(std::size_t, double);
template Subject<TextKey> make_classic_subject(std::size_t, double);

Row make_column_row(std::string name, const std::shared_ptr<bloomline::Filter>& filter,
                    std::size_t key_count, const std::shared_ptr<const void>& owner,
                    const std::vector<bloomline::Column>& batches) {
  using bloomline::Column;
  std::size_t row_count = 0;
  for (const Column& batch : batches) row_count += batch.size();
  const auto make_column_cell = [&](const char* column, auto process) {
    return Cell{column, row_count,
                [owner, batches, process] { std::ranges::for_each(batches, process); }};
  };
  const auto check = [filter](const Column& batch) {
    std::array<std::uint8_t, kBatchSize / 8> bitmap;
    benchmark::DoNotOptimize(filter->check_batch(batch, bitmap));
  };
  const auto select = [filter](const Column& batch) {
    std::array<std::uint32_t, kBatchSize> rows;
    benchmark::DoNotOptimize(filter->select(batch, rows));
  };
  // Adding to a copy keeps the hit rate of the checks constant.
  const auto add = [copy = std::make_shared<bloomline::Filter>(*filter)](const Column& batch) {
    copy->add_batch(batch);
  };
  Row row{std::move(name),
          {make_column_cell("check", check), make_column_cell("select", select),
           make_column_cell("add", add)}};
  set_accuracy(row, *filter, key_count);
  return row;
}

std::vector<bloomline::Column> make_batches(
    std::size_t row_count, const std::function<bloomline::Column(std::size_t)>& make_batch) {
  std::vector<bloomline::Column> batches;
  for (std::size_t first_row = 0; first_row + kBatchSize <= row_count; first_row += kBatchSize) {
    batches.push_back(make_batch(first_row));
  }
  return batches;
}

void for_each_target(const std::function<void(const std::string&)>& visit) {
  const std::string_view original_target = bloomline::active_target();
  for (const std::string_view target : bloomline::available_targets()) {
    bloomline::force_target(target);
    visit(std::string(target));
  }
  bloomline::force_target(original_target);
}

}  // namespace bench
