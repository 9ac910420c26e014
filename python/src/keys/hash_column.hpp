// A column of hashes that owns its memory. A hash is an integer key, and so its own hash.
#pragma once

#include <vector>

#include "bloomline/column.hpp"

namespace bloomline::python {

struct HashColumn {
  void set_null(std::size_t row) {
    if (validity.size() <= row / 8) validity.resize(row / 8 + 1, 0xff);
    validity[row / 8] &= static_cast<std::uint8_t>(~(1U << row % 8));
  }

  // Returns the column, which is valid until this object is changed or destroyed.
  Column get_column() {
    if (!validity.empty()) validity.resize((hashes.size() + 7) / 8, 0xff);
    // The values are signed, so that a builder finds the bounds of negative integers.
    const std::span values(reinterpret_cast<const std::int64_t*>(hashes.data()), hashes.size());
    return Column(values).with_validity(validity);
  }

  std::vector<std::uint64_t> hashes;
  std::vector<std::uint8_t> validity;  // It may end after the last null.
};

}  // namespace bloomline::python
