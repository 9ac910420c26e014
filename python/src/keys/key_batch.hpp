// Any Python batch as a series of columns.
#pragma once

#include "keys/arrow_import.hpp"
#include "keys/key.hpp"
#include "keys/numpy_column.hpp"
#include "keys/text_normalizer.hpp"
#include "threads/gil_release.hpp"

namespace bloomline::python {

// The constructor runs all the Python code that reading the keys takes, and raises for an invalid
// key. So a call that fails has changed nothing, and the keys can then be read without the GIL.
class KeyBatch {
 public:
  KeyBatch(nb::handle keys, const KeyContext& context, Nulls nulls = Nulls::miss);

  [[nodiscard]] std::size_t size() const noexcept { return row_count_; }
  [[nodiscard]] bool is_large() const noexcept { return row_count_ >= kLargeKeyCount; }

  [[nodiscard]] Nulls get_nulls() const noexcept { return nulls_; }

  // Returns whether the integers of the columns are hashes that need not equal their keys, as for
  // tables, normalized text, `Hashes`, and Python objects other than integers.
  [[nodiscard]] bool has_opaque_hashes() const noexcept {
    return domain_ != KeyDomain::signed_integers;
  }

  // What those integers stand for. The type of a column may widen it further.
  [[nodiscard]] KeyDomain get_domain() const noexcept { return domain_; }

  // Throws if a column after the first is invalid. It needs no GIL.
  void validate_later_columns() const;

  // Calls visit(column, first_row) for consecutive ranges of rows. It needs no GIL.
  void for_each_column(auto visit) {
    std::size_t column_index = 0;
    for (std::size_t first_row = 0; first_row < row_count_;) {
      const Column column = numpy_ ? numpy_->read_slice(first_row) : columns_[column_index++];
      visit(column.with_nulls(nulls_), first_row);
      first_row += column.size();
    }
  }

  // Writes the hash of each row, and kNullHash for a null.
  void write_hashes(std::span<std::uint64_t> hashes);

 private:
  using HashesByColumn = std::vector<std::vector<std::uint64_t>>;

  void read_batch(nb::handle keys);
  bool try_read_numpy(nb::handle values, nb::handle mask, std::optional<TimeUnit> unit);
  void read_arrow(nb::handle exporter);
  void read_separate_columns(nb::handle columns);
  void read_objects(nb::handle keys);
  inline void read_sequence(PyObject* sequence, KeyRules rules);
  void append_key(nb::handle key);
  void widen_domain(KeyDomain domain) noexcept { domain_ = std::max(domain_, domain); }

  Column normalize_column(const Column& column, const KeyContext& context);
  void hash_rows(const ArrowChunk& chunk, std::size_t first_row);
  void copy_nulls(const Column& column, std::size_t first_row);
  void combine_columns(const HashesByColumn& columns, std::size_t first_row, const Column& rows);

  KeyContext context_;
  Nulls nulls_;
  std::size_t row_count_ = 0;
  KeyDomain domain_ = KeyDomain::signed_integers;

  // The rows are those of `numpy_` if it is set, and else those of `columns_`.
  std::optional<NumpyColumn> numpy_;
  std::vector<Column> columns_;

  // The memory of `columns_`.
  ArrowImport arrow_;
  HashColumn hashed_;
  std::optional<TextNormalizer> normalizer_;
};

}  // namespace bloomline::python
