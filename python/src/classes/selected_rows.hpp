// The result of `select` for one part of a batch, to which threads add slices in any order.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

#include "keys/slice_reader.hpp"

namespace bloomline::python {

// A slice whose predecessors are done, as always on one thread, writes directly after their hits.
// Any other writes to a buffer, which is copied there once they are.
class SelectedRows {
 public:
  explicit SelectedRows(const KeyBatch& batch)
      : first_row_(batch.get_first_row()),
        rows_(get_row_count(batch), get_imports().uint32_dtype) {}

  // select(hits) writes the indices of the selected rows within `slice`, and returns how many.
  void add_slice(const KeySlice& slice, auto select) {
    SliceHits slice_hits{.row_count = slice.keys.size()};
    std::unique_lock lock(mutex_);
    const bool is_next = slice.first_row == done_row_count_;
    std::uint32_t* const output = rows_.elements.data() + hit_count_;
    lock.unlock();
    if (!is_next) {
      slice_hits.buffer = std::make_unique_for_overwrite<std::uint32_t[]>(slice_hits.row_count);
    }
    const std::span hits(is_next ? output : slice_hits.buffer.get(), slice_hits.row_count);
    slice_hits.hit_count = select(hits);
    if (const auto offset = static_cast<std::uint32_t>(first_row_ + slice.first_row)) {
      for (std::uint32_t& row : hits.first(slice_hits.hit_count)) row += offset;
    }
    lock.lock();
    if (is_next) {
      append_hits(slice_hits);
    } else {
      pending_.emplace(slice.first_row, std::move(slice_hits));
    }
    while (const auto node = pending_.extract(done_row_count_)) append_hits(node.mapped());
  }

  [[nodiscard]] nb::object finish() const {
    rows_.array.attr("resize")(hit_count_, nb::arg("refcheck") = false);
    return rows_.array;
  }

 private:
  struct SliceHits {
    std::size_t row_count = 0;
    std::size_t hit_count = 0;
    std::unique_ptr<std::uint32_t[]> buffer{};  // Null if the hits are already in `rows_`.
  };

  void append_hits(const SliceHits& slice) {
    if (slice.buffer != nullptr) {
      std::copy_n(slice.buffer.get(), slice.hit_count, rows_.elements.data() + hit_count_);
    }
    hit_count_ += slice.hit_count;
    done_row_count_ += slice.row_count;
  }

  static std::size_t get_row_count(const KeyBatch& batch) {
    if (const auto end_row = batch.get_first_row() + batch.size(); end_row > std::size_t{1} << 32) {
      raise_error(PyExc_ValueError, "select: keys has {} rows, but the limit is 2**32", end_row);
    }
    return batch.size();
  }

  std::size_t first_row_;
  ResultArray<std::uint32_t> rows_;
  std::mutex mutex_;
  std::size_t done_row_count_ = 0;  // The hits of these rows are the first `hit_count_` of `rows_`.
  std::size_t hit_count_ = 0;
  std::map<std::size_t, SliceHits> pending_;  // By first row.
};

}  // namespace bloomline::python
