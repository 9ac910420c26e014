// The minima or the maxima of some ranges. They are held as values, because the hash of a time
// wraps around and loses its order.
#pragma once

#include <vector>

#include "interpreter.hpp"
#include "keys/column_values.hpp"

namespace bloomline::python {

class RangeBounds {
 public:
  // Reads a batch of one column. Raises as KeyBatch does, and TypeError for several columns.
  RangeBounds(nb::handle keys, const KeyContext& context);

  [[nodiscard]] std::size_t size() const noexcept { return counts_.size(); }

  // Kind::none is a null, or a value that is neither a time nor an integer of up to 64 bits.
  [[nodiscard]] CountType get_type(std::size_t row) const noexcept { return types_[row]; }

  // Returns the rows from `first_row` up to `end_row`, which must have one type. It needs no GIL.
  [[nodiscard]] Column get_column(std::size_t first_row, std::size_t end_row) const;

 private:
  void read_array(nb::handle keys, const KeyContext& context);
  void append_object(nb::handle key, const KeyContext& context);

  std::vector<std::uint64_t> counts_;
  std::vector<CountType> types_;
};

}  // namespace bloomline::python
