// A column of hashes that owns its memory. A hash is an integer key, and so its own hash.
#pragma once

#include <vector>

#include "bloomline/column.hpp"

namespace bloomline::python {

class HashColumn {
 public:
  void set_null(std::size_t row) {
    if (validity_.size() <= row / 8) validity_.resize(row / 8 + 1, 0xff);
    validity_[row / 8] &= static_cast<std::uint8_t>(~(1U << row % 8));
  }

  // Copies the validity of all rows. No row may be added or set to null afterwards.
  void assign_validity(Bytes bitmap, std::size_t bit_offset) {
    const auto* const bits = reinterpret_cast<const std::uint8_t*>(bitmap.data());
    validity_.assign(bits, bits + bitmap.size());
    bit_offset_ = bit_offset;
  }

  // Returns the column, which is valid until this object is changed or destroyed.
  Column get_column() {
    if (!validity_.empty()) validity_.resize((bit_offset_ + hashes.size() + 7) / 8, 0xff);
    // The values are signed, so that a builder finds the bounds of negative integers.
    const std::span values(reinterpret_cast<const std::int64_t*>(hashes.data()), hashes.size());
    return Column(values).with_validity(validity_, bit_offset_);
  }

  std::vector<std::uint64_t> hashes;

 private:
  std::vector<std::uint8_t> validity_;  // It may end after the last null.
  std::size_t bit_offset_ = 0;
};

}  // namespace bloomline::python
