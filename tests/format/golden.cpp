// Compares every target with the golden files, which freeze every version of the stored format.
// check_golden.py adds the same keys. It uses no POSIX call, so that it also runs on Windows.
#include <fstream>

#include "filters.hpp"
#include "settings.hpp"
#include "stored_bytes.hpp"

namespace test {
namespace {

std::string get_golden_path(const std::string& name) { return GOLDEN_DIRECTORY "/" + name; }

std::string read_golden_file(const std::string& name) {
  std::ifstream file(get_golden_path(name), std::ios::binary);
  REQUIRE_MESSAGE(file.is_open(), "cannot open ", get_golden_path(name));
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> make_golden_strings() {
  std::string text;
  std::vector<std::string> strings;
  for (int size = 0; size < 140; ++size) {
    if (size < 20 || size % 8 < 2) strings.push_back(text);
    text += static_cast<char>(129 + 37 * size);
  }
  return strings;
}

template <class F>
F add_golden_keys(F filter) {
  std::vector<std::int64_t> integers;
  for (std::int64_t i = -20; i < 20; ++i) integers.push_back(i * i * i * 1'000'000'007);
  filter.add_batch(integers);
  filter.add_batch(make_golden_strings());
  filter.add_batch(std::array{0.1, -2.5, 1e300, -0x1p63, 0x1p64, HUGE_VAL, std::nan(""), -0.0});
  filter.add(hash_combine(hash_combine(hash(-7), kNullHash), hash("x")));
  return filter;
}

template <class F>
void check_version_1(const std::string& kind, int k, std::size_t size_bytes) {
  const std::string name = std::format("v1-{}-k{}.bloom", kind, k);
  CAPTURE(name);
  const std::string stored = read_golden_file(name);
  const F expected =
      add_golden_keys(F::with_bytes(size_bytes, {.seed = k == 8 ? 0 : 0xfedcba9876543210,
                                                 .k = k,
                                                 .key_kind = static_cast<KeyKind>(k / 4 % 3)}));
  const auto view = F::View::open(stored);
  CHECK(inspect(stored).format_version == 1);
  CHECK_BYTES_EQUAL(view.blocks(), expected.blocks());
  CHECK(F::deserialize(stored) == expected);
  CHECK_FALSE(view.get_sizing_target().has_value());
  CHECK(count_hits(view, make_golden_strings()) == make_golden_strings().size());
}

// For a new golden file, copy the one that a failure leaves in the working directory.
void check_golden_bytes(const std::string& name, const std::vector<std::byte>& serialized) {
  if (!std::ifstream(get_golden_path(name)).is_open()) {
    std::ofstream(name, std::ios::binary)
        .write(reinterpret_cast<const char*>(serialized.data()), std::ssize(serialized));
    FAIL_CHECK("the golden file is missing: ", name);
    return;
  }
  CAPTURE(name);
  CHECK_BYTES_EQUAL(serialized, read_golden_file(name));
}

template <class F>
void check_version_2(const std::string& name, const F& expected) {
  CAPTURE(name);
  check_golden_bytes(name, expected.serialize());
  const F loaded = deserialize_with_stored_normalization<F>(read_golden_file(name));
  CHECK(loaded == expected);
  CHECK(loaded.get_sizing_target() == expected.get_sizing_target());
}

// Checks the stored forms of `builder` and of its runtime filter, in both directions.
void check_builder_files(const std::string& name, const FilterBuilder& builder) {
  const std::string builder_name = "v3-builder-" + name + ".bloom";
  const std::string filter_name = "v3-runtime-" + name + ".bloom";
  const KeyNormalization applied = builder.get_key_normalization();
  const std::vector<std::byte> stored_builder = builder.serialize();
  const std::vector<std::byte> stored_filter = builder.build_runtime_filter().serialize();
  check_golden_bytes(builder_name, stored_builder);
  check_golden_bytes(filter_name, stored_filter);
  const auto loaded = FilterBuilder::deserialize(stored_builder, nullptr, applied);
  CHECK(loaded.build_filter() == builder.build_filter());
  CHECK_BYTES_EQUAL(loaded.serialize(), stored_builder);
  CHECK_BYTES_EQUAL(RuntimeFilter::deserialize(stored_filter, nullptr, applied).serialize(),
                    stored_filter);
}

void check_index_file(const std::string& name, const std::vector<Filter>& filters) {
  const auto index = FilterIndex::from_filters(filters);
  const std::vector<std::byte> stored = index.serialize();
  check_golden_bytes(name, stored);
  CHECK_BYTES_EQUAL(FilterIndex::open(stored, index.get_key_normalization()).serialize(), stored);
}

// Returns a decimal string as a little-endian integer of 64 bytes.
std::array<std::uint64_t, 8> parse_wide_integer(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  std::array<std::uint64_t, 8> words{};
  std::ranges::copy(reference::to_binary_digits(text.substr(is_negative)), words.begin());
  if (is_negative) {
    for (bool carry = true; std::uint64_t& word : words) {
      word = ~word + carry;
      carry = carry && word == 0;
    }
  }
  return words;
}

void check_number_hash(const std::string& unscaled, int scale, std::uint64_t expected) {
  const auto words = parse_wide_integer(unscaled);
  const Bytes bytes(words.data(), sizeof words);
  CHECK(hash_decimal(bytes, scale) == expected);
  std::array<std::uint64_t, 1> hashes{};
  hash_batch({Column::from_decimals(bytes.first(32), 32, scale)}, hashes);
  CHECK(hashes[0] == expected);
  const reference::UInt128 low_bits = reference::UInt128{words[1]} << 64 | words[0];
  if (scale != 0 || words[2] != words[7] || words[3] != words[7]) return;
  if (words[7] == 0) {
    CHECK(hash(low_bits) == expected);
  } else if (words[1] >> 63 != 0) {
    CHECK(hash(static_cast<reference::Int128>(low_bits)) == expected);
  }
}

}  // namespace

TEST_CASE("version 1 files hold the blocks that this release builds") {
  for_each_target([] {
    for (const int k : kSupportedK) {
      check_version_1<Filter>("filter", k, 448);
      check_version_1<CountingFilter>("counting", k, 1472);
    }
  });
}

TEST_CASE("version 2 files hold the bytes that this release writes") {
  for_each_target([] {
    constexpr std::uint64_t kSeed = 0xfedcba9876543210;
    check_version_2("v2-filter-no-target.bloom", add_golden_keys(Filter::with_bytes(448)));
    check_version_2("v2-filter-normalized.bloom",
                    add_golden_keys(Filter::for_fpr(
                        100, 1e-4,
                        {.seed = kSeed,
                         .key_kind = KeyKind::text,
                         .key_normalization = {.ignore_case = true, .trim = true}})));
    check_version_2("v2-filter-register-blocked.bloom",
                    add_golden_keys(Filter::for_fpr(100, 0.002,
                                                    {.seed = kSeed,
                                                     .key_normalization = {.ignore_case = true},
                                                     .layout = Layout::register_blocked})));
    auto counting = add_golden_keys(
        CountingFilter::for_fpr(100, 0.01, {.seed = kSeed, .key_normalization = {.trim = true}}));
    counting.add_batch(std::vector(15, 15));
    counting.add_batch(std::vector(300, 300));
    check_version_2("v2-counting-overflow.bloom", counting);
    for (const Layout layout : kLayouts) {
      // A stage is register-blocked only if its share of the FPR is at least 0.1%.
      const double fpr = layout == Layout::cache_line ? 0.01 : 0.05;
      auto scalable = add_golden_keys(ScalableFilter::for_fpr(
          64, fpr, {.seed = kSeed, .key_kind = KeyKind::numbers, .layout = layout}));
      scalable.add_batch(make_sequence(0, 600));
      check_version_2(
          layout == Layout::cache_line ? "v2-scalable.bloom" : "v2-scalable-register-blocked.bloom",
          scalable);
    }
  });
}

TEST_CASE("version 3 files hold the bytes that this release writes") {
  for_each_target([] {
    detail::ExactSet set({.seed = 0xfedcba9876543210, .key_kind = KeyKind::text});
    set.add_batch(make_golden_strings());
    check_golden_bytes("v3-exact-set.bloom", serialize_exact_set(set));
    CHECK(count_hits(deserialize_exact_set(Bytes(read_golden_file("v3-exact-set.bloom"))),
                     make_golden_strings()) == make_golden_strings().size());

    std::vector<Filter> filters;
    for (std::size_t i = 0; i < 65; ++i) {
      filters.push_back(Filter::with_bytes(64U << i % 2, {.seed = 0xfedcba9876543210, .k = 12}));
      filters.back().add_batch(make_sequence(i, 3));
    }
    check_index_file("v3-index.bloom", filters);
    check_index_file("v3-index-empty.bloom", {});
    check_index_file(
        "v3-index-register-blocked.bloom",
        {Filter::pass_all(), make_filter_with_keys(std::vector<std::string>{"a"}, 64,
                                                   {.key_kind = KeyKind::text,
                                                    .key_normalization = {.trim = true},
                                                    .layout = Layout::register_blocked})});

    const Options options{.seed = 0xfedcba9876543210, .key_kind = KeyKind::numbers};
    const auto check_stored_forms = [&](const std::string& name, FilterBuilder builder,
                                        std::uint64_t stride, std::size_t key_count) {
      for (const std::uint64_t i : make_sequence(0, key_count)) {
        builder.add(static_cast<std::int64_t>(stride * i) - 70);
      }
      check_builder_files(name, builder);
    };
    FilterBuilder with_null(0.01, options);
    with_null.add_batch(Column(std::array{0}).with_validity(std::array<std::uint8_t, 1>{}));
    check_stored_forms("empty", with_null, 1, 0);
    check_stored_forms("list", with_null, 1'000'000'007, 5);
    check_stored_forms("dense", FilterBuilder::for_bits_per_key(12, options), 3, 50);
    const FilterBuilder limited(0.01, {.seed = options.seed, .mergeable = true}, 1024);
    check_stored_forms("sparse-filter", limited, 1'000'000'007, 100);
    check_stored_forms("filter", limited, 1'000'000'007, 700);
    check_stored_forms("pass-all", limited, 1'000'000'007, 2000);

    FilterBuilder builder(0.01);
    builder.add_batch(std::vector<std::uint64_t>{1, std::uint64_t{1} << 63});
    check_builder_files("unsigned", builder);
    builder.clear();
    builder.add_rows({std::vector{1, 2}, std::vector{3, 4}});
    check_builder_files("rows", builder);
    builder.give_up();
    check_builder_files("given-up", builder);
    builder =
        FilterBuilder::for_bits_per_key(16,
                                        {.key_kind = KeyKind::text,
                                         .key_normalization = {.ignore_case = true, .trim = true},
                                         .layout = Layout::register_blocked},
                                        700);
    builder.add_batch(make_golden_strings());
    check_builder_files("text", builder);
  });
}

TEST_CASE("compact files hold the bytes that this release writes") {
  const auto check_compact_file = [](const std::string& name, const Options& options) {
    const Filter filter = add_golden_keys(Filter::with_bytes(448, options));
    check_golden_bytes(name, filter.serialize_compact());
    const std::string stored = read_golden_file(name);
    CHECK(Filter::deserialize_compact(stored, nullptr, options.key_normalization) == filter);
    for (const std::string& key : make_golden_strings()) {
      CHECK(check_compact(stored, PreparedKey(key, options)));
    }
    CHECK_FALSE(check_compact(stored, PreparedKey("absent", options)));
  };
  for_each_target([&] {
    check_compact_file("v3-default.compact", {});
    check_compact_file("v3-seeded.compact", {.seed = 0xfedcba9876543210,
                                             .k = 12,
                                             .key_kind = KeyKind::text,
                                             .key_normalization = {.ignore_case = true}});
    check_compact_file("v3-register-blocked.compact", {.key_kind = KeyKind::numbers,
                                                       .key_normalization = {.trim = true},
                                                       .layout = Layout::register_blocked});
  });
}

TEST_CASE("decimals, wide integers and times have their golden hashes") {
  constexpr std::array<std::string_view, 5> kUnitNames = {"days", "seconds", "milliseconds",
                                                          "microseconds", "nanoseconds"};
  for_each_target([&] {
    std::ifstream file(get_golden_path("v2-hashes.txt"));
    std::string category;
    std::string value;
    std::string scale_or_unit;
    std::size_t line_count = 0;
    for (std::uint64_t expected = 0;
         file >> category >> value >> scale_or_unit >> std::hex >> expected; ++line_count) {
      INFO(category, " ", value, " ", scale_or_unit);
      if (category == "number") {
        check_number_hash(value, std::stoi(scale_or_unit), expected);
      } else {
        const auto unit = static_cast<TimeUnit>(std::ranges::find(kUnitNames, scale_or_unit) -
                                                kUnitNames.begin());
        CHECK(hash_time(std::stoll(value), unit) == expected);
      }
    }
    CHECK(file.eof());
    CHECK(line_count > 0);
  });
}

// Programs that build parts of one filter on different machines rely on these.
TEST_CASE("the sizing calls give their golden shapes") {
  CHECK(Filter::shape_for_fpr(1'000'000, 0.01) == Shape{1278720, 8});
  CHECK(Filter::shape_for_fpr(10'000'000'000, 1e-4) == Shape{27855537024, 12});
  CHECK(Filter::shape_for_fpr(1'000'000, 0.02, {.layout = Layout::register_blocked}) ==
        Shape{1249920, 4, Layout::register_blocked});
  CHECK(CountingFilter::shape_for_fpr(12'345, 0.05) == Shape{41472, 4});
}

}  // namespace test
