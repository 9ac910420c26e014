// Columns of random types, encodings, validity and selections.
#pragma once

#include <optional>

#include "generator.hpp"

namespace test {

struct RandomColumn {
  bloomline::Column column;
  // For each key of the batch, its hash from the reference unless it is null, and its row.
  std::vector<std::optional<std::uint64_t>> hashes;
  std::vector<std::uint32_t> rows;
  bool nulls_pass = false;
  bool has_selection = false;
};

// The column borrows its memory from `generator`.
RandomColumn make_random_column(Generator& generator);

}  // namespace test
