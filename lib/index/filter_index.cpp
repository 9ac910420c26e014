#include "bloomline/filter_index.hpp"

#include <algorithm>

#include "base/block_traits.hpp"
#include "base/errors.hpp"
#include "base/memory.hpp"
#include "column/chunks.hpp"
#include "filter/merge.hpp"
#include "index/bit_matrix.hpp"

namespace bloomline {
namespace detail {
namespace {

using TileBitmap = std::array<std::uint64_t, kMaxTileWords>;

void require_indexable(const FilterList& filters, std::size_t index, std::size_t largest_index) {
  const FilterData& filter = filters[index];
  const FilterData& largest = filters[largest_index];
  for_each_shared_setting(filter, largest, [&](const char* field, auto value, auto expected) {
    if (value == expected) return;
    throw_error(Code::incompatible,
                "FilterIndex::from_filters: filters[{}] has {} {}, but filters[{}] has {}", index,
                field, value, largest_index, expected);
  });
  if (largest.block_count % filter.block_count != 0) {
    throw_error(Code::incompatible,
                "FilterIndex::from_filters: filters[{}] has a size of {} bytes, which does not "
                "divide the {} bytes of filters[{}]: size every filter with the option "
                "{{.mergeable = true}}",
                index, filter.get_size_bytes(), largest.get_size_bytes(), largest_index);
  }
}

// Validates `filters`, and returns the settings of the largest one that does not pass every key.
FilterData make_prototype(const FilterList& filters) {
  if (filters.count > UINT32_MAX) {
    throw_error(Code::invalid_argument,
                "FilterIndex::from_filters: filters.size() is {}, but must be at most {}",
                filters.count, UINT32_MAX);
  }
  std::optional<std::size_t> largest_index;
  for (std::size_t i = 0; i < filters.count; ++i) {
    if (is_pass_all(filters[i])) continue;
    if (!largest_index || filters[i].block_count > filters[*largest_index].block_count) {
      largest_index = i;
    }
  }
  if (!largest_index) {
    return describe_filter(get_family<Kind::blocked>(), {kBlockBytes, 8},
                           {.key_normalization = filters.count != 0 ? filters[0].key_normalization
                                                                    : KeyNormalization()});
  }
  FilterData prototype = filters[*largest_index];
  for (std::size_t i = 0; i < filters.count; ++i) {
    if (is_pass_all(filters[i])) continue;
    require_indexable(filters, i, *largest_index);
    merge_settings(prototype, filters[i]);
  }
  prototype.blocks = nullptr;
  prototype.owner = nullptr;
  return prototype;
}

struct BitMatrix {
  const FilterData& prototype;
  const std::byte* rows;
  std::size_t filter_count;
};

// Calls match_tile(tile, matches) for each tile, and writes the indices of the bits that it sets.
std::size_t select_by_tile(const char* call, const BitMatrix& matrix,
                           std::span<std::uint32_t> filter_indices,
                           FunctionRef<void(const MatrixTile&, std::uint64_t*)> match_tile) {
  if (filter_indices.size() < matrix.filter_count) {
    throw_error(Code::invalid_argument,
                "{}: filter_indices.size() is {}, but must be at least the filter count {}", call,
                filter_indices.size(), matrix.filter_count);
  }
  const std::size_t words_per_row = get_words_per_row(matrix.filter_count);
  std::size_t match_count = 0;
  for (std::size_t first = 0; first < words_per_row; first += kMaxTileWords) {
    const std::size_t word_count = std::min(kMaxTileWords, words_per_row - first);
    alignas(64) TileBitmap matches;
    match_tile({matrix.prototype, matrix.rows + 8 * first, words_per_row, word_count},
               matches.data());
    if (first + word_count == words_per_row) {
      matches[word_count - 1] &= make_low_mask((matrix.filter_count - 1) % 64 + 1);
    }
    match_count += write_set_bit_indices(
        std::span(matches).first(word_count), 64 * first,
        filter_indices.subspan(match_count, matrix.filter_count - match_count));
  }
  return match_count;
}

enum class Quantifier : std::uint8_t { any, all };

// Combines the matches of every key into `matches`, and stops once no key can change them.
void match_column(const MatrixTile& tile, const KeyColumns& keys, Quantifier quantifier,
                  std::uint64_t* matches) {
  // By De Morgan's law, `any` is `all` on the complements.
  const std::uint64_t complement = quantifier == Quantifier::any ? ~std::uint64_t{0} : 0;
  alignas(64) TileBitmap undecided;
  std::fill_n(undecided.begin(), tile.word_count, ~std::uint64_t{0});
  bool has_undecided = true;
  BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, keys);
  while (has_undecided && chunk.advance()) {
    const HashSpan hashes = chunk.hash_keys();
    const std::uint64_t* const valid = chunk.get_validity();
    for (std::size_t i = 0; i < hashes.count && has_undecided; ++i) {
      if (valid == nullptr || test_bit(valid, i)) {
        match_key(tile, hashes[i], matches);
      } else {
        std::fill_n(matches, tile.word_count, keys.column.nulls_pass ? ~std::uint64_t{0} : 0);
      }
      std::uint64_t undecided_union = 0;
      for (std::size_t word = 0, end = tile.word_count; word < end; ++word) {
        undecided[word] &= matches[word] ^ complement;
        undecided_union |= undecided[word];
      }
      has_undecided = undecided_union != 0;
    }
  }
  for (std::size_t word = 0; word < tile.word_count; ++word) {
    matches[word] = undecided[word] ^ complement;
  }
}

std::size_t select_for_column(const char* call, const BitMatrix& matrix, const ColumnData& column,
                              Quantifier quantifier, std::span<std::uint32_t> filter_indices) {
  const KeyColumns keys{*get_kernels(matrix.prototype).columns, column};
  validate_keys(call, keys);
  return select_by_tile(call, matrix, filter_indices,
                        [&](const MatrixTile& tile, std::uint64_t* matches) {
                          match_column(tile, keys, quantifier, matches);
                        });
}

}  // namespace
}  // namespace detail

FilterIndex::FilterIndex(const detail::FilterList& filters, std::pmr::memory_resource* memory)
    : FilterIndex(detail::make_prototype(filters), filters.count) {
  detail::transpose_filters(filters, prototype_.block_count,
                            reinterpret_cast<std::uint64_t*>(allocate_rows(memory)));
}

std::byte* FilterIndex::allocate_rows(std::pmr::memory_resource* memory) {
  rows_ = nullptr;
  if (filter_count_ == 0) return nullptr;
  if (detail::get_words_per_row(filter_count_) > PTRDIFF_MAX / (64 * prototype_.get_size_bytes())) {
    throw std::bad_array_new_length();
  }
  std::size_t size = size_bytes();
  // Faulting in the small pages at the end of a mapping would be 40% of the build time at 3 MiB.
  if (detail::is_mapped(size, memory)) {
    size = detail::ceil_div(size, detail::kHugePageBytes) * detail::kHugePageBytes;
  }
  std::byte* const rows = detail::allocate_bytes(size, memory);
  rows_ = std::shared_ptr<std::byte>(
      rows, [size, memory](std::byte* address) { detail::free_bytes(address, size, memory); },
      detail::make_allocator(memory));
  return rows;
}

std::size_t FilterIndex::size_bytes() const noexcept {
  return 64 * detail::get_words_per_row(filter_count_) * prototype_.get_size_bytes();
}

std::size_t FilterIndex::select_for_hash(std::uint64_t hash,
                                         std::span<std::uint32_t> filter_indices) const {
  return detail::select_by_tile("select_filters", {prototype_, rows_.get(), filter_count_},
                                filter_indices,
                                [hash](const detail::MatrixTile& tile, std::uint64_t* matches) {
                                  detail::match_key(tile, hash, matches);
                                });
}

std::size_t FilterIndex::select_filters_any(const Column& keys,
                                            std::span<std::uint32_t> filter_indices) const {
  return detail::select_for_column("select_filters_any", {prototype_, rows_.get(), filter_count_},
                                   keys.data(), detail::Quantifier::any, filter_indices);
}

std::size_t FilterIndex::select_filters_all(const Column& keys,
                                            std::span<std::uint32_t> filter_indices) const {
  return detail::select_for_column("select_filters_all", {prototype_, rows_.get(), filter_count_},
                                   keys.data(), detail::Quantifier::all, filter_indices);
}

}  // namespace bloomline
