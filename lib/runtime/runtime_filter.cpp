// The checks of keys against a RuntimeFilter, and its description.
#include "base/bits.hpp"
#include "base/errors.hpp"
#include "runtime/runtime_data.hpp"

namespace bloomline {
namespace detail {
namespace {

// Gives every key that is not null the result `is_hit`, and reads no value if it can.
std::size_t write_constant_results(const KeyColumns& keys, const ResultSpan& results, bool is_hit) {
  const bool has_nulls = may_have_nulls(keys);
  const auto fill_bitmap = [&](ChunkSource& chunk, std::uint8_t* bitmap) {
    // Hashing finds the nulls of the later columns.
    if (has_nulls && keys.column_count > 1) chunk.hash_keys();
    const std::size_t count = chunk.get_count();
    std::fill_n(bitmap, ceil_div(count, 8), is_hit ? 0xff : 0);
    bitmap[(count - 1) / 8] &= static_cast<std::uint8_t>(make_low_mask((count - 1) % 8 + 1));
  };
  if (has_nulls) return check_rows(keys, results, fill_bitmap, kInPlaceChunkSize);
  // Without nulls the rows are those of any plain column, so no encoding is decoded.
  validate_keys(get_call_name(results), keys);
  ColumnData rows;
  rows.values.value_count = rows.row_count = keys.column.row_count;
  rows.selection = keys.column.selection;
  rows.selected_count = keys.column.selected_count;
  return check_rows({keys.kernels, rows}, results, fill_bitmap, kInPlaceChunkSize);
}

}  // namespace

std::size_t check_columns(const RuntimeFilterData& data, std::span<const Column> columns,
                          const ResultSpan& results, bool is_paused) {
  const auto get_column = [&](std::size_t index) { return columns[index]; };
  const KeyColumns given = make_key_columns("select_rows", data.kernels, columns, get_column);
  const ColumnData first_column = data.resolve_nulls(
      given.column,
      std::ranges::any_of(columns, [](const Column& column) { return column.data().nulls_pass; }));
  const KeyColumns keys{data.kernels, first_column, given.column_count, given.get_column};

  if (data.bitmap && !is_paused) {
    return check_hashed_rows(keys, results, [&](const HashSpan& hashes, std::uint8_t* bitmap) {
      data.bitmap->check_hashes(data.kernels, hashes, bitmap);
    });
  }
  if (data.filter && !is_paused) {
    const FilterData& filter = Access::get_data(*data.filter);
    return check_hashed_rows(keys, results, [&](const HashSpan& hashes, std::uint8_t* bitmap) {
      get_kernels(filter).check(filter, hashes, bitmap);
    });
  }
  return write_constant_results(keys, results, is_paused || !data.summary.bounds.is_empty());
}

ResultSpan to_results(const RowSpan& rows, std::span<const Column> columns) {
  constexpr std::size_t kMaxSignedRowCount = std::size_t{1} << 31;
  if (rows.has_other_element && !columns.empty() &&
      columns[0].data().row_count > kMaxSignedRowCount) {
    throw_error(Code::invalid_argument,
                "select: the column has {} rows, but rows of int32_t allow at most {}",
                columns[0].data().row_count, kMaxSignedRowCount);
  }
  return {ResultSpan::Format::row_indices, rows.data, rows.size};
}

void clear_last_element(const BitmapSpan& bitmap, std::size_t bit_count) noexcept {
  auto* const bytes = static_cast<std::uint8_t*>(bitmap.data);
  if (!bitmap.has_other_element) return;
  std::fill(bytes + ceil_div(bit_count, 8), bytes + 8 * ceil_div(bit_count, 64), 0);
}

}  // namespace detail

bool RuntimeFilter::is_empty() const noexcept { return data_->summary.bounds.is_empty(); }

bool RuntimeFilter::passes_all() const noexcept { return !is_exact() && !data_->filter; }

bool RuntimeFilter::is_exact() const noexcept { return is_empty() || data_->bitmap.has_value(); }

bool RuntimeFilter::has_null() const noexcept { return data_->summary.has_null; }

bool RuntimeFilter::check_hash(std::uint64_t hash) const noexcept {
  if (data_->filter) return data_->filter->check(hash);
  const auto key = static_cast<std::int64_t>(hash);
  return passes_all() || detail::check_hash_interval(*data_, {key, key});
}

std::size_t RuntimeFilter::check_batch(const Column& keys, detail::BitmapSpan bitmap) const {
  const std::size_t hit_count = check_columns(*data_, {&keys, 1}, to_results(bitmap));
  clear_last_element(bitmap, keys.size());
  return hit_count;
}

std::size_t RuntimeFilter::select(const Column& keys, detail::RowSpan rows) const {
  return check_columns(*data_, {&keys, 1}, to_results(rows, {&keys, 1}));
}

std::optional<KeyBounds> RuntimeFilter::get_bounds() const noexcept {
  const detail::KeySummary& summary = data_->summary;
  const bool are_keys_hashes =
      summary.domain == detail::KeyDomain::signed_integers ||
      (summary.domain == detail::KeyDomain::integers && summary.bounds.min_hash >= 0);
  if (is_empty() || !are_keys_hashes) return std::nullopt;
  return KeyBounds{summary.bounds.min_hash, summary.bounds.max_hash};
}

std::optional<std::vector<std::int64_t>> RuntimeFilter::copy_keys(std::size_t max_count) const {
  if (is_empty()) return std::vector<std::int64_t>();
  if (!get_bounds()) return std::nullopt;
  if (data_->bitmap && data_->bitmap->count_hashes() <= max_count) {
    return data_->bitmap->list_hashes();
  }
  const std::pmr::vector<std::int64_t>& keys = data_->sorted_hashes;
  if (keys.empty() || keys.size() > max_count) return std::nullopt;
  return std::vector(keys.begin(), keys.end());
}

std::size_t RuntimeFilter::size_bytes() const noexcept {
  if (data_->bitmap) return data_->bitmap->get_bytes().size();
  return data_->filter ? data_->filter->size_bytes() : 0;
}

KeyKind RuntimeFilter::key_kind() const noexcept { return data_->options.key_kind; }

KeyNormalization RuntimeFilter::get_key_normalization() const noexcept {
  return data_->options.key_normalization;
}

}  // namespace bloomline
