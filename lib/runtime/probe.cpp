#include "base/bits.hpp"
#include "base/errors.hpp"
#include "bloomline/runtime_filter_probe.hpp"
#include "runtime/runtime_data.hpp"

namespace bloomline {
namespace {

// It measures the share of rows that pass to within about 1%.
constexpr std::uint64_t kMinSampleRowCount = 4096;

// A long pause costs little to end, and a short one follows clustered keys closely.
constexpr std::uint64_t kMinPauseFactor = 8;
constexpr std::uint64_t kMaxPauseFactor = 64;

}  // namespace

// The result of each value, for each null policy of a batch.
struct RuntimeFilterProbe::Dictionary {
  std::pmr::vector<std::uint64_t> hits;
  std::pmr::vector<std::uint64_t> null_safe_hits;  // Empty if it would equal `hits`.
  std::size_t value_count;
  bool nulls_pass;
  bool may_have_nulls;
};

RuntimeFilterProbe::RuntimeFilterProbe(const RuntimeFilter& filter) noexcept : filter_(filter) {}

std::size_t RuntimeFilterProbe::select_rows(std::span<const Column> columns, detail::RowSpan rows) {
  const std::size_t hit_count =
      check_columns(*filter_.data_, columns, to_results(rows, columns), statistics_.is_paused);
  return record_batch(columns[0].size(), hit_count);
}

std::size_t RuntimeFilterProbe::check_batch(const Column& keys, detail::BitmapSpan bitmap) {
  const std::size_t hit_count =
      check_columns(*filter_.data_, {&keys, 1}, to_results(bitmap), statistics_.is_paused);
  clear_last_element(bitmap, keys.size());
  return record_batch(keys.size(), hit_count);
}

void RuntimeFilterProbe::set_dictionary(const Column& values) {
  const detail::RuntimeFilterData& data = *filter_.data_;
  const auto check_values = [&](Nulls nulls) {
    std::pmr::vector<std::uint64_t> hits(values.size() / 64 + 1,
                                         detail::get_resource_or_default(data.options.memory));
    filter_.check_batch(values.with_nulls(nulls), hits);
    return hits;
  };
  const bool may_have_nulls = detail::may_have_nulls({data.kernels, values.data()});
  dictionary_ = std::allocate_shared<Dictionary>(
      detail::make_allocator(data.options.memory),
      Dictionary{check_values(Nulls::miss),
                 may_have_nulls && filter_.has_null() ? check_values(Nulls::pass)
                                                      : std::pmr::vector<std::uint64_t>(),
                 values.size(), values.data().nulls_pass, may_have_nulls});
}

std::size_t RuntimeFilterProbe::select_by_dictionary(const Column& indices, detail::RowSpan rows) {
  constexpr const char* kCall = "select_by_dictionary";
  if (dictionary_ == nullptr) {
    detail::throw_error(detail::Code::invalid_argument,
                        "{}: the probe has no dictionary: call set_dictionary first", kCall);
  }
  const detail::RuntimeFilterData& data = *filter_.data_;
  const bool nulls_pass = dictionary_->nulls_pass || indices.data().nulls_pass;
  const std::span table = nulls_pass && !dictionary_->null_safe_hits.empty()
                              ? dictionary_->null_safe_hits
                              : dictionary_->hits;
  // The results stand in for the values, so the indices are validated as those of any dictionary.
  const Column values = Column::from_booleans(std::as_bytes(table), dictionary_->value_count);
  const Column column(
      data.resolve_nulls(Column::from_dictionary(indices, values).data(), nulls_pass));
  // Only the table knows which values are null.
  if (statistics_.is_paused && !dictionary_->may_have_nulls) return select(column, rows);

  const detail::ResultSpan results = to_results(rows, {&column, 1});
  const detail::KeyColumns keys{data.kernels, column.data()};
  validate_check(kCall, keys, results);
  detail::ResultWriter writer(keys, results);
  look_up_rows(keys, table.data(), writer);
  return record_batch(column.size(), writer.get_hit_count());
}

// Exponential backoff: each sample that passes nearly whole doubles the pause after it.
std::size_t RuntimeFilterProbe::record_batch(std::size_t row_count,
                                             std::size_t selected_row_count) noexcept {
  statistics_.row_count += row_count;
  statistics_.selected_row_count += selected_row_count;
  if (statistics_.is_paused) {
    statistics_.paused_row_count += row_count;
    statistics_.is_paused = statistics_.row_count < pause_end_;
  } else {
    const std::uint64_t sample_count = statistics_.row_count - sample_start_.row_count;
    if (sample_count < kMinSampleRowCount) return selected_row_count;
    const std::uint64_t hit_count =
        statistics_.selected_row_count - sample_start_.selected_row_count;
    statistics_.is_paused = 10 * hit_count >= 9 * sample_count;
    pause_factor_ =
        statistics_.is_paused ? std::clamp(2 * pause_factor_, kMinPauseFactor, kMaxPauseFactor) : 0;
    pause_end_ = statistics_.row_count + pause_factor_ * sample_count;
  }
  sample_start_ = statistics_;
  return selected_row_count;
}

}  // namespace bloomline
