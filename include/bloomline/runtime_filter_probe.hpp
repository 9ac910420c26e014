// Applies a runtime filter to the batches of one scan thread.
#pragma once

#include "bloomline/runtime_filter.hpp"

namespace bloomline {

/// What a `RuntimeFilterProbe` has done so far.
struct ProbeStatistics {
  std::uint64_t row_count = 0;           ///< The rows that it was given.
  std::uint64_t selected_row_count = 0;  ///< The rows that passed.
  std::uint64_t paused_row_count = 0;    ///< The rows that it was given while it was paused.
  bool is_paused = false;                ///< Whether it will skip the filter for the next batch.
};

/// The state of one scan thread. It selects the rows that may match a `RuntimeFilter`, and has that
/// class's rules for nulls and for the `rows` and `bitmap` parameters.
///
/// It pauses while the filter excludes few rows. If 90% of a sample of 4,096 or more rows pass, it
/// passes all rows but nulls for 8 times as many rows, and then samples again. Each further pause
/// is twice as long, up to 64 samples.
///
/// It shares ownership of the filter. Only `set_dictionary` allocates. A call needs exclusive
/// access, and one that throws has changed nothing.
class BLOOMLINE_API RuntimeFilterProbe {
 public:
  /// Makes a probe of `filter`, which is not paused and has no dictionary.
  explicit RuntimeFilterProbe(const RuntimeFilter& filter) noexcept;

  /// Writes the indices of the rows of `keys` that may match to `rows`, in order, and returns how
  /// many. `rows` and the errors are those of `RuntimeFilter::select`.
  [[nodiscard]] std::size_t select(const Column& keys, detail::RowSpan rows) {
    return select_rows({&keys, 1}, rows);
  }

  /// Does what `select` does, for the keys of several columns that `FilterBuilder::add_rows` added.
  /// Give every column the same selection, or none. A row with a null in any column is a null row,
  /// and `Nulls::pass` in any column applies to all. Throws if `columns` is empty or their sizes
  /// differ.
  [[nodiscard]] std::size_t select_rows(std::span<const Column> columns, detail::RowSpan rows);

  /// Takes the columns as a braced list.
  [[nodiscard]] std::size_t select_rows(std::initializer_list<Column> columns,
                                        detail::RowSpan rows) {
    return select_rows(std::span(columns), rows);
  }

  /// Sets bit i of `bitmap` if key i of `keys` may match, and returns the number of set bits.
  std::size_t check_batch(const Column& keys, detail::BitmapSpan bitmap);

  /// Checks each of `values` once, and keeps the results for `select_by_dictionary`, in place of
  /// any earlier ones. `values` need not outlive the call.
  void set_dictionary(const Column& values);

  /// Does what `select` does for `Column::from_dictionary(indices, values)`, with the kept results.
  /// Throws if no dictionary was set, or if an index is outside it.
  [[nodiscard]] std::size_t select_by_dictionary(const Column& indices, detail::RowSpan rows);

  /// Returns the counts of all calls so far.
  [[nodiscard]] ProbeStatistics get_statistics() const noexcept { return statistics_; }

 private:
  struct Dictionary;

  std::size_t record_batch(std::size_t row_count, std::size_t selected_row_count) noexcept;

  RuntimeFilter filter_;
  std::shared_ptr<const Dictionary> dictionary_;
  ProbeStatistics statistics_;
  ProbeStatistics sample_start_;    // The counts when the current sample began.
  std::uint64_t pause_end_ = 0;     // The row count at which the current pause ends.
  std::uint64_t pause_factor_ = 0;  // The last pause, in samples. 0 after a sample that paid.
};

}  // namespace bloomline
