// FilterIndex.
#include "support.hpp"

namespace test {
namespace {

using FilterIndices = std::vector<std::uint32_t>;

constexpr std::uint64_t kIndexedKeyRange = 400;

// Each filter has one of `block_counts`, and holds up to 40 keys below kIndexedKeyRange.
std::vector<Filter> make_random_filters(Random& random, std::size_t filter_count,
                                        const std::vector<std::size_t>& block_counts,
                                        const Options& options = {}) {
  std::vector<Filter> filters;
  filters.reserve(filter_count);
  for (std::size_t i = 0; i < filter_count; ++i) {
    const auto keys = make_sequence(random() % kIndexedKeyRange, random() % 40);
    const std::size_t block_count = block_counts[random() % block_counts.size()];
    filters.push_back(make_filter_with_keys(keys, block_count * kBlockBytes, options));
  }
  return filters;
}

FilterIndices select_by_loop(std::span<const Filter> filters,
                             detail::FunctionRef<bool(const Filter&)> is_match) {
  FilterIndices indices;
  for (std::uint32_t i = 0; i < filters.size(); ++i) {
    if (is_match(filters[i])) indices.push_back(i);
  }
  return indices;
}

FilterIndices select_for_key(const FilterIndex& index, std::uint64_t key) {
  FilterIndices indices(index.get_filter_count());
  indices.resize(index.select_filters(key, indices));
  return indices;
}

void check_index_for_key(const FilterIndex& index, std::span<const Filter> filters,
                         std::uint64_t key) {
  CHECK_RANGES_EQUAL(
      select_for_key(index, key),
      select_by_loop(filters, [key](const Filter& filter) { return filter.check(key); }));
}

void check_index_for_column(const FilterIndex& index, std::span<const Filter> filters,
                            const Column& keys) {
  FilterIndices indices(filters.size());
  indices.resize(index.select_filters_any(keys, indices));
  CHECK_RANGES_EQUAL(indices, select_by_loop(filters, [&](const Filter& filter) {
                       return count_hits(filter, keys) != 0;
                     }));
  indices.resize(filters.size());
  indices.resize(index.select_filters_all(keys, indices));
  CHECK_RANGES_EQUAL(indices, select_by_loop(filters, [&](const Filter& filter) {
                       return count_hits(filter, keys) == keys.size();
                     }));
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("FilterIndex equals a loop over filters of every k and layout") {
  for_each_target([] {
    Random random(settings.seed);
    for (Options options : kKernelOptions) {
      CAPTURE(options.k);
      options.seed = random();
      const auto filters = make_random_filters(random, 70, {1, 2, 5, 10}, options);
      const auto index = FilterIndex::from_filters(filters);
      for (int i = 0; i < 20; ++i) check_index_for_key(index, filters, random() % kIndexedKeyRange);
    }
  });
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("api");

TEST_CASE("FilterIndex handles filter counts around its word, pass and tile sizes") {
  Random random(settings.seed);
  for (const std::size_t filter_count : {0U, 1U, 63U, 64U, 65U, 513U, 16'385U}) {
    CAPTURE(filter_count);
    auto filters = make_random_filters(random, filter_count, {2});
    if (filter_count > 1) filters.back() = Filter::pass_all();
    const std::vector<FilterView> views(filters.begin(), filters.end());
    const auto index = FilterIndex::from_filters(views);
    CHECK(index.get_filter_count() == filter_count);
    CHECK(index.size_bytes() == (filter_count + 63) / 64 * 64 * 2 * kBlockBytes);
    check_index_for_key(index, filters, random() % kIndexedKeyRange);
    const auto keys = make_sequence(random() % kIndexedKeyRange, 3);
    check_index_for_column(index, filters, keys);
  }
}

TEST_CASE("FilterIndex selects for any or all of a column's keys") {
  Random random(settings.seed);
  const auto filters = make_random_filters(random, 100, {64});
  const auto index = FilterIndex::from_filters(filters);
  check_index_for_column(index, filters, std::span<const int>());

  // Only the last row, in the second chunk, differs from the rest.
  std::vector<std::uint8_t> dictionary_indices(1030);
  dictionary_indices.back() = 1;
  const std::array values = {100, 110, 300};
  check_index_for_column(index, filters, Column::from_dictionary(dictionary_indices, values));

  const std::array<std::uint8_t, 1> validity = {0b011};
  for (const Nulls nulls : {Nulls::miss, Nulls::pass}) {
    check_index_for_column(index, filters, Column(values).with_validity(validity, 0, nulls));
  }
}

TEST_CASE("FilterIndex writes no index past the filter count") {
  GuardPageBuffer buffer;
  for (const std::size_t filter_count : {1U, 2U, 65U}) {
    const std::vector filters(filter_count, Filter::pass_all());
    const auto indices = buffer.get_tail<std::uint32_t>(filter_count);
    CHECK(FilterIndex::from_filters(filters).select_filters("key", indices) == filter_count);
    CHECK(indices.back() == filter_count - 1);
  }
}

TEST_CASE("FilterIndex throws incompatible with the filter index and the setting") {
  const auto check_refusal = [](std::size_t block_count, const Options& options,
                                std::string_view fragment) {
    const std::array filters = {Filter::pass_all(), Filter::with_bytes(4 * kBlockBytes, {.k = 4}),
                                Filter::with_bytes(block_count * kBlockBytes, options)};
    CHECK_ERROR(FilterIndex::from_filters(filters), incompatible, "filters[2]", fragment);
  };
  check_refusal(4, {.seed = 9, .k = 4}, "seed 9");
  check_refusal(4, {.k = 8}, "k 8");
  check_refusal(4, {.layout = Layout::register_blocked}, "layout register_blocked");
  check_refusal(4, {.k = 4, .key_normalization = {.ignore_case = true}}, "ignore_case true");
  check_refusal(4, {.k = 4, .key_normalization = {.trim = true}}, "trim true");
  check_refusal(3, {.k = 4}, "192 bytes");
  check_refusal(3, {.k = 4}, "{.mergeable = true}");
}

TEST_CASE("FilterIndex throws invalid_argument for a short output") {
  const std::vector filters(3, Filter::with_bytes(kBlockBytes));
  const auto index = FilterIndex::from_filters(filters);
  FilterIndices indices(2);
  CHECK_ERROR(index.select_filters(1, indices), invalid_argument, "filter_indices.size() is 2");
  CHECK_ERROR(index.select_filters_any(indices, indices), invalid_argument, "select_filters_any");
  CHECK_ERROR(index.select_filters_all(indices, indices), invalid_argument, "select_filters_all");
}

TEST_CASE("copies of a FilterIndex share the memory of its resource") {
  Random random(settings.seed);
  const auto filters = make_random_filters(random, 30, {3});
  TrackingResource memory;
  {
    auto index = FilterIndex::from_filters(filters, &memory);
    const std::size_t allocated_bytes = memory.allocated_bytes;
    CHECK(allocated_bytes - index.size_bytes() < 100);
    auto copy = FilterIndex::from_filters(std::span(filters).first(1));
    copy = index;
    CHECK(memory.allocated_bytes == allocated_bytes);
    const FilterIndex moved = std::move(index);
    check_index_for_key(copy, filters, 200);
    check_index_for_key(moved, filters, 200);
  }
  CHECK(memory.allocated_bytes == 0);
}

TEST_CASE("a stored FilterIndex gives the same results in place, at any alignment") {
  Random random(settings.seed);
  for (const std::size_t filter_count : {0U, 1U, 64U, 130U}) {
    const Options options{.seed = 3,
                          .key_kind = KeyKind::numbers,
                          .key_normalization = {.trim = true},
                          .layout = kLayouts[filter_count % 4 / 2]};
    const auto filters = make_random_filters(random, filter_count, {1, 2}, options);
    const auto index = FilterIndex::from_filters(filters);
    const std::vector<std::byte> stored = index.serialize();
    CHECK(inspect(stored).kind == Kind::filter_index);
    CHECK(inspect(stored).serialized_size == stored.size());
    for (const std::size_t offset : {0U, 3U}) {
      std::vector<std::byte> buffer(offset + index.serialized_size());
      const auto bytes = std::span(buffer).subspan(offset);
      CHECK(index.serialize(bytes) == stored.size());
      const FilterIndex copy = FilterIndex::deserialize(bytes, nullptr, {.trim = true});
      for (const FilterIndex& opened : {FilterIndex::open(bytes, {.trim = true}),
                                        FilterIndex::open_unverified(bytes, {.trim = true})}) {
        for (const std::uint64_t key : {5U, 200U, 399U}) check_index_for_key(opened, filters, key);
      }
      std::ranges::fill(buffer, std::byte{0});
      CHECK_BYTES_EQUAL(copy.serialize(), stored);
      CHECK(copy.key_kind() == (filter_count == 0 ? KeyKind::unspecified : KeyKind::numbers));
    }
    if (filter_count != 0) CHECK_ERROR(FilterIndex::open(stored), incompatible, "trim");
  }
}

TEST_CASE("a corrupt or truncated FilterIndex throws") {
  const std::vector filters(3, make_filter_with_keys(make_sequence(0, 9), 64));
  std::vector<std::byte> stored = FilterIndex::from_filters(filters).serialize();
  CHECK_ERROR(Filter::deserialize(stored), unsupported, "FilterIndex");
  for (std::size_t i = 0; i < stored.size(); i += i < kHeaderBytes ? 1 : 97) {
    CHECK_ERROR(FilterIndex::open_unverified(std::span(stored).first(i)), corrupt, "truncated");
    stored[i] ^= std::byte{1} << i % 8;
    CHECK(catch_error([&] { std::ignore = FilterIndex::open(stored); }).has_value());
    stored[i] ^= std::byte{1} << i % 8;
  }
  write_field<std::uint32_t>(stored, 24, 1 << 28);
  write_field<std::uint32_t>(stored, 28, 1U << 31);
  repair_header_checksum(stored);
  CHECK_ERROR(inspect(stored), corrupt, "2^62");
}

TEST_SUITE_END();

}  // namespace test
