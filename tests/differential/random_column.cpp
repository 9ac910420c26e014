#include "random_column.hpp"

#include <format>

#include "random_values.hpp"

namespace test {
namespace {

using bloomline::Column;
using Hashes = std::vector<std::optional<std::uint64_t>>;

// One level of a column. With `node` it is an Arrow array, and else it has `column`.
struct Level {
  Column column = std::span<const int>();
  ArrowNode* node = nullptr;
  Hashes hashes;
};

// Kernels change their strategy at the sizes of a short batch, a group and a chunk.
std::size_t choose_row_count(Generator& generator) {
  const auto limit = generator.choose_from<std::size_t>({4, 20, 70, 70, 140, 140, 600, 2600});
  return generator.choose_one_in(60) ? 8300 : generator.choose_index(limit);
}

std::vector<bool> choose_validity(Generator& generator, std::size_t count) {
  const auto null_percent = generator.choose_from<std::size_t>({0, 0, 0, 0, 2, 50, 50, 100});
  generator.description += std::format("{}% null: ", null_percent);
  std::vector<bool> is_valid(count);
  for (auto&& valid : is_valid) valid = generator.random() % 100 >= null_percent;
  return is_valid;
}

std::size_t choose_offset(Generator& generator, bool for_arrow) {
  return for_arrow && generator.choose_one_in(2) ? generator.choose_index(70) : 0;
}

Column apply_validity(Generator& generator, const Column& column,
                      const std::vector<bool>& is_valid) {
  if (std::ranges::count(is_valid, false) == 0 && !generator.choose_one_in(4)) return column;
  const std::size_t bit_offset = generator.choose_one_in(2) ? 0 : generator.choose_index(70);
  return column.with_validity(generator.store_bitmap(is_valid, bit_offset), bit_offset);
}

// Returns the elements of `values` from `offset` on, which is 0 unless `for_arrow`.
Level make_level(Generator& generator, RandomValues values, const std::vector<bool>& is_valid,
                 std::size_t offset, bool for_arrow) {
  Level level;
  for (std::size_t i = offset; i < is_valid.size(); ++i) {
    level.hashes.push_back(is_valid[i] ? std::optional(values.hashes[i]) : std::nullopt);
  }
  if (!for_arrow) {
    level.column = apply_validity(generator, values.column, is_valid);
    return level;
  }
  const auto null_count = std::ranges::count(level.hashes, std::optional<std::uint64_t>());
  const bool has_bitmap = null_count != 0 || generator.choose_one_in(4);
  values.arrow_buffers.insert(values.arrow_buffers.begin(),
                              has_bitmap ? generator.store_bitmap(is_valid, 0).data() : nullptr);
  level.node = &generator.arrow.make_array(values.arrow_format, level.hashes.size(),
                                           values.arrow_buffers, offset);
  if (generator.choose_one_in(2)) level.node->array.null_count = null_count;
  generator.description += std::format("offset {}, ", offset);
  return level;
}

Level make_flat_level(Generator& generator, std::size_t count, bool for_arrow) {
  const std::size_t offset = choose_offset(generator, for_arrow);
  if (for_arrow && generator.choose_one_in(30)) {
    generator.description += "null type, ";
    return {.node = &generator.arrow.make_array("n", count, {}, offset), .hashes = Hashes(count)};
  }
  const std::vector<bool> is_valid = choose_validity(generator, offset + count);
  return make_level(generator, make_random_values(generator, is_valid, for_arrow), is_valid, offset,
                    for_arrow);
}

Level make_dictionary_level(Generator& generator, std::size_t row_count, bool for_arrow) {
  generator.description += "dictionary of ";
  const Level values = make_flat_level(generator, choose_row_count(generator), for_arrow);
  const std::size_t offset = choose_offset(generator, for_arrow);
  const std::vector<bool> is_valid = values.hashes.empty()
                                         ? std::vector<bool>(offset + row_count)
                                         : choose_validity(generator, offset + row_count);
  std::vector<std::uint64_t> indices(is_valid.size());
  for (std::uint64_t& index : indices) {
    index = generator.random() % std::max<std::size_t>(values.hashes.size(), 1);
  }
  Level level = make_level(generator, make_index_values(generator, indices, is_valid, false),
                           is_valid, offset, for_arrow);
  for (std::optional<std::uint64_t>& index_hash : level.hashes) {
    if (index_hash) index_hash = values.hashes[*index_hash];  // An integer is its own hash.
  }
  if (for_arrow) {
    ArrowProducer::attach_dictionary(*level.node, *values.node);
  } else {
    level.column = Column::from_dictionary(level.column, values.column);
  }
  return level;
}

Level make_run_end_level(Generator& generator, std::size_t row_count, bool for_arrow) {
  const std::size_t first_row = choose_offset(generator, true);
  const auto max_run_length = generator.choose_from<std::size_t>({1, 3, 20, 200, 3000});
  const std::size_t offset = choose_offset(generator, for_arrow);
  generator.description +=
      std::format("{} rows from {} in runs up to {} of ", row_count, first_row, max_run_length);
  std::vector<std::uint64_t> run_ends(offset);
  const std::size_t position_count = first_row + row_count + generator.choose_index(3) * 10;
  for (std::size_t end = 0; end < position_count; run_ends.push_back(end)) {
    end = std::min(position_count, end + 1 + generator.random() % max_run_length);
  }
  const Level values = make_flat_level(generator, run_ends.size() - offset, for_arrow);
  const RandomValues ends =
      make_index_values(generator, run_ends, std::vector<bool>(run_ends.size(), true), true);

  Level level;
  for (std::size_t position = first_row, run = 0; position < first_row + row_count; ++position) {
    while (run_ends[offset + run] <= position) ++run;
    level.hashes.push_back(values.hashes[run]);
  }
  if (for_arrow) {
    ArrowNode& ends_node = generator.arrow.make_array(ends.arrow_format, values.hashes.size(),
                                                      {nullptr, ends.arrow_buffers[0]}, offset);
    level.node = &generator.arrow.make_run_end_array(ends_node, *values.node, row_count, first_row);
    return level;
  }
  const std::vector<bool> is_valid = choose_validity(generator, row_count);
  level.column = apply_validity(
      generator, Column::from_run_ends(ends.column, values.column, row_count, first_row), is_valid);
  for (std::size_t row = 0; row < row_count; ++row) {
    if (!is_valid[row]) level.hashes[row].reset();
  }
  return level;
}

// Returns ascending rows, or rows in any order and with repeats.
std::vector<std::uint32_t> choose_selection(Generator& generator, std::size_t row_count) {
  std::vector<std::uint32_t> rows;
  if (row_count != 0 && generator.choose_one_in(2)) {
    rows.resize(choose_row_count(generator));
    for (std::uint32_t& row : rows) {
      row = static_cast<std::uint32_t>(generator.random() % row_count);
    }
    return rows;
  }
  const auto selected_percent = generator.choose_from<std::size_t>({0, 5, 50, 90, 100});
  for (std::uint32_t row = 0; row < row_count; ++row) {
    if (generator.random() % 100 < selected_percent) rows.push_back(row);
  }
  return rows;
}

}  // namespace

RandomColumn make_random_column(Generator& generator) {
  const bool for_arrow = generator.choose_one_in(2);
  generator.description += for_arrow ? "from_arrow: " : "explicit factory: ";
  const auto make_top_level = generator.choose_from(
      {make_flat_level, make_flat_level, make_dictionary_level, make_run_end_level});
  const Level level = make_top_level(generator, choose_row_count(generator), for_arrow);

  RandomColumn result{.column = for_arrow ? level.node->to_column() : level.column,
                      .hashes = {},
                      .rows = std::vector<std::uint32_t>(level.hashes.size()),
                      .nulls_pass = generator.choose_one_in(3),
                      .has_selection = generator.choose_one_in(3)};
  std::ranges::iota(result.rows, 0U);
  if (result.has_selection) {
    result.rows = choose_selection(generator, level.hashes.size());
    result.column = result.column.with_selection(generator.store(result.rows));
    generator.description += std::format("{} selected, ", result.rows.size());
  }
  if (result.nulls_pass) {
    result.column = result.column.with_nulls(bloomline::Nulls::pass);
    generator.description += "nulls pass, ";
  }
  for (const std::uint32_t row : result.rows) result.hashes.push_back(level.hashes[row]);
  return result;
}

}  // namespace test
