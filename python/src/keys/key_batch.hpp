// Any Python batch as columns, which threads can read without the GIL.
#pragma once

#include <list>

#include "keys/arrow_import.hpp"
#include "keys/incomplete_rows.hpp"
#include "keys/key.hpp"
#include "keys/numpy_column.hpp"

namespace bloomline::python {

// A view of one column of a batch: a NumPy array, or else a series of chunks.
struct KeyColumn {
  struct Chunk {
    std::size_t end_row;
    Column values;
    std::optional<Column> struct_rows = std::nullopt;  // See ArrowChunk.
  };

  [[nodiscard]] KeyCategory get_category() const;
  [[nodiscard]] const Chunk& find_chunk(std::size_t row) const noexcept;

  std::size_t row_count = 0;
  const NumpyColumn* numpy = nullptr;
  std::span<const Chunk> chunks{};  // None is empty.
  bool is_hashed = false;           // The values are hashes, to which the key rules were applied.
};

// Whether a call needs the rows with missing values, to check their variants.
enum class Variants : std::uint8_t { ignore, collect };

// A batch is read one *part* at a time. An iterator or an Arrow stream has many parts, and data
// that is already in memory is one. Reading a part runs all the Python code that its keys take, and
// raises for a key of the wrong type. A SliceReader then needs no GIL.
class KeyBatch {
 public:
  // Reads the first part.
  KeyBatch(nb::handle keys, const KeyContext& context, Nulls nulls = Nulls::miss,
           Variants variants = Variants::ignore);

  // Borrows one column of another batch, without its key rules.
  KeyBatch(const KeyColumn& column, const char* call) : context_{call}, column_(column) {}

  KeyBatch(const KeyBatch&) = delete;
  KeyBatch& operator=(const KeyBatch&) = delete;
  ~KeyBatch() = default;

  // Replaces the part by the next one. Returns false if there is none.
  bool read_next_part();

  // The number of rows of the part, and the index of its first row in the whole batch.
  [[nodiscard]] std::size_t size() const noexcept { return columns_.front().row_count; }
  [[nodiscard]] std::size_t get_first_row() const noexcept { return first_row_; }

  // Returns the end of the slice that starts at `first_row`. It lies within one chunk of each
  // column, and has at most `max_size` rows unless a dictionary needs more.
  [[nodiscard]] std::size_t find_slice_end(std::size_t first_row,
                                           std::size_t max_size) const noexcept;

  [[nodiscard]] const KeyContext& get_context() const noexcept { return context_; }
  [[nodiscard]] Nulls get_nulls() const noexcept { return nulls_; }
  [[nodiscard]] std::span<const KeyColumn> get_columns() const noexcept { return columns_; }

  // Returns whether the columns are the fields of one Arrow struct.
  [[nodiscard]] bool is_struct() const noexcept { return arrow_.has_value(); }

  // Returns whether the integers of the slices are hashes that need not equal their keys, as for
  // tables, normalized text, `Hashes`, and Python objects other than integers.
  [[nodiscard]] bool has_opaque_hashes() const noexcept {
    return domain_ != KeyDomain::signed_integers;
  }

  // What those integers stand for. The type of a column may widen it further.
  [[nodiscard]] KeyDomain get_domain() const noexcept { return domain_; }

 private:
  void read_batch(nb::handle keys);
  bool try_read_numpy(nb::handle values, nb::handle mask, std::optional<TimeUnit> unit);
  void read_arrow_part(ArrowImport& arrow);
  void read_separate_columns(nb::handle columns);
  void read_objects(nb::handle keys, std::size_t max_row_count = SIZE_MAX);
  inline void read_sequence(PyObject* sequence, KeyRules rules);
  void append_key(nb::handle key);
  void apply_key_rules();
  void widen_domain(KeyDomain domain) noexcept { domain_ = std::max(domain_, domain); }

  KeyContext context_;
  Nulls nulls_ = Nulls::miss;
  KeyDomain domain_ = KeyDomain::signed_integers;
  std::size_t first_row_ = 0;
  std::span<const KeyColumn> columns_{&column_, 1};  // It is that, or else `several_columns_`.
  IncompleteRows incomplete_rows_;  // Of Python tuples. `context_` points to it, if it is needed.

  // One column needs no allocation, which would be a tenth of the time of a small batch.
  KeyColumn column_;
  std::vector<KeyColumn> several_columns_;

  // The memory of the columns, by the form of the batch.
  std::optional<NumpyColumn> numpy_;
  nb::object iterator_;  // Of objects that have later parts.
  HashColumn hashed_;
  std::optional<KeyColumn::Chunk> hashed_chunk_;
  std::optional<ArrowImport> arrow_;
  std::vector<KeyColumn::Chunk> arrow_chunks_;
  std::list<KeyBatch> separate_columns_;
};

}  // namespace bloomline::python
