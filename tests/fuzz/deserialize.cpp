// Fuzzes the parsers of the stored format.
#include <stored_bytes.hpp>

#include "check_round_trip.hpp"

namespace test {
namespace {

void check_runtime_filter(const RuntimeFilter& filter) {
  const auto copy =
      RuntimeFilter::deserialize(filter.serialize(), nullptr, filter.get_key_normalization());
  const std::int64_t min_key = filter.get_bounds().value_or(KeyBounds{}).min_key;
  const auto keys = make_sequence(static_cast<std::uint64_t>(min_key) - 20, 200);
  std::array<std::uint64_t, 4> bitmap{};
  const std::size_t hit_count = filter.check_batch(keys, bitmap);
  require(std::cmp_equal(
      hit_count, std::ranges::count_if(keys, [&](std::uint64_t key) { return copy.check(key); })));
  // Only keys of several columns pass a range whose values all check absent, and have no bounds.
  require(filter.check_ranges(keys, keys, bitmap) <= hit_count || !filter.get_bounds());
  require(copy.get_bounds() == filter.get_bounds() && copy.has_null() == filter.has_null());
  require(filter.is_empty() != filter.check_range(INT64_MIN, INT64_MAX) || !filter.is_exact());
  for (const std::int64_t key : filter.copy_keys(100).value_or(std::vector<std::int64_t>())) {
    require(copy.check(key) && copy.check_range(key, key));
  }
}

void check_builder(const FilterBuilder& builder) {
  const KeyNormalization applied = builder.get_key_normalization();
  const std::vector<std::byte> stored = builder.serialize();
  require(FilterBuilder::deserialize(stored, nullptr, applied).serialize() == stored);
  // Valid settings may ask for a filter of any size, so only another builder builds one.
  FilterBuilder total(0.01, {.key_normalization = applied}, 1 << 12);
  total.add(7);
  total.merge(builder);
  const RuntimeFilter filter = total.build_runtime_filter();
  require(filter.check(7) && total.build_filter().check(7));
  check_runtime_filter(filter);
}

void check_envelopes(Bytes bytes) {
  const auto flags = bytes.size() > 15 ? read_field<std::uint8_t>(bytes, 15) : 0;
  const KeyNormalization applied{.ignore_case = (flags & 1) != 0, .trim = (flags & 2) != 0};
  std::optional<RuntimeFilter> filter;
  catch_error([&] { filter = RuntimeFilter::deserialize(bytes, nullptr, applied); });
  if (filter) check_runtime_filter(*filter);
  std::optional<FilterBuilder> builder;
  catch_error([&] { builder = FilterBuilder::deserialize(bytes, nullptr, applied); });
  if (builder) check_builder(*builder);
}

// check_compact agrees with the filter that the bytes restore, and is true if they restore none.
void check_compact_form(Bytes bytes) {
  for (const bool ignore_case : {false, true}) {
    Options options{.key_normalization = {.ignore_case = ignore_case}};
    std::optional<Filter> filter;
    catch_error(
        [&] { filter = Filter::deserialize_compact(bytes, nullptr, options.key_normalization); });
    for (const std::uint64_t key : make_sequence(bytes.size(), 8)) {
      if (filter && key % 2 == 0) {
        options.seed = filter->seed();
        options.k = filter->k();
        options.layout = filter->get_layout();
      }
      const PreparedKey prepared(key, options);
      prefetch_compact(bytes, prepared);
      require(check_compact(bytes, prepared) == (!filter || filter->check(key)));
    }
  }
}

void check_every_kind(Bytes bytes) {
  check_compact_form(bytes);
  check_envelopes(bytes);
  catch_error([&] { require(inspect(bytes).serialized_size >= kHeaderBytes); });
  check_round_trip<Filter>(bytes);
  check_round_trip<CountingFilter>(bytes);
  check_round_trip<ScalableFilter>(bytes);
  catch_error([&] {
    const auto set = deserialize_exact_set(bytes, inspect(bytes).key_normalization);
    require(std::ranges::equal(serialize_exact_set(set), bytes));
  });
  catch_error([&] {
    const auto index = FilterIndex::open(bytes, inspect(bytes).key_normalization);
    std::vector<std::uint32_t> indices(index.get_filter_count());
    require(index.select_filters_any(make_sequence(0, 9), indices) <= indices.size());
    require(std::ranges::equal(index.serialize(), bytes));
  });
  // An unverified view may have any blocks and overflow entries, and must stay within them.
  catch_error([&] {
    const auto view = CountingFilterView::open_unverified(bytes, inspect(bytes).key_normalization);
    CountingFilter filter(view);
    filter.merge(view);
    filter.remove_batch(make_sequence(0, 50));
    require(filter.serialize().size() == filter.serialized_size());
  });
}

// Without this, no mutation would get past the checksums.
void repair_all_checksums(std::span<std::byte> bytes) {
  const auto kind = read_field<Kind>(bytes, 10);
  if (kind > Kind::exact_set && kind != Kind::filter_index) {
    // The Filter of a runtime filter follows the header and the bounds.
    if (bytes.size() >= 40 + kHeaderBytes && read_field<std::uint8_t>(bytes, 10) == 7 &&
        read_field<std::uint8_t>(bytes, 12) == 2) {
      repair_checksums(bytes.subspan(32, bytes.size() - 40));
    }
    repair_envelope_checksum(bytes);
    return;
  }
  if (bytes.size() < kHeaderBytes) return;
  if (kind == Kind::exact_set) {
    std::uint64_t checksum = 0;
    for (std::size_t offset = kHeaderBytes; offset + 8 <= bytes.size(); offset += 8) {
      checksum += reference::mix(read_field<std::uint64_t>(bytes, offset));
    }
    write_field(bytes, 48, checksum);
    repair_header_checksum(bytes);
    return;
  }
  if (kind == Kind::filter_index) {
    write_field<std::uint64_t>(bytes, 48, XXH3_64bits(bytes.data() + 64, bytes.size() - 64));
    repair_header_checksum(bytes);
    return;
  }
  if (kind != Kind::scalable) {
    repair_checksums(bytes);
    return;
  }
  repair_header_checksum(bytes);
  for (bytes = bytes.subspan(kHeaderBytes); bytes.size() >= kHeaderBytes;) {
    bytes = bytes.subspan(repair_checksums(bytes));
  }
}

}  // namespace
}  // namespace test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const bloomline::Bytes input(data, size);
  test::check_every_kind(input);
  if (size < 24) return 0;
  std::vector<std::byte> repaired(input.begin(), input.end());
  test::repair_all_checksums(repaired);
  test::check_every_kind(repaired);
  return 0;
}
