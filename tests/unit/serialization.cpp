// Storing filters, and rejecting corrupt bytes.
#include <sstream>

#include "support.hpp"

namespace test {
namespace {

template <class F>
void check_stored_round_trip(const Options& options, Kind kind) {
  const F filter = make_filter_with_keys<F>(make_sequence(0, 100), 1344, options);
  const std::vector<std::byte> stored = filter.serialize();
  CHECK(stored.size() == filter.serialized_size());
  std::vector<std::byte> buffer(stored.size() + 5);
  buffer.resize(filter.serialize(buffer));
  CHECK_BYTES_EQUAL(buffer, stored);
  std::ostringstream stream;
  filter.serialize(stream);
  CHECK_BYTES_EQUAL(stream.view(), stored);
  std::vector<std::byte> pieces;
  filter.serialize_to([&](Bytes piece) { pieces.append_range(piece); });
  CHECK_BYTES_EQUAL(pieces, stored);

  using View = F::View;
  const KeyNormalization applied = options.key_normalization;
  CHECK(F::deserialize(stored, nullptr, applied) == filter);
  CHECK(View::open(stored, applied) == View(filter));
  CHECK(View::open(stored, applied).get_key_normalization() == applied);
  CHECK(View::open_unverified(stored, applied).blocks().data() == &stored[kHeaderBytes]);
  CHECK(count_hits(View::over_blocks(filter.blocks(), options), make_sequence(0, 100)) == 100);
  const StoredInfo info = inspect(std::span(stored).first(kHeaderBytes));
  CHECK(info.format_version == 2);
  CHECK(info.kind == kind);
  CHECK(info.serialized_size == stored.size());
  CHECK(info.shape == Shape{1344, options.k, options.layout});
  CHECK(info.seed == options.seed);
  CHECK(info.key_kind == options.key_kind);
  CHECK(info.key_normalization == options.key_normalization);

  CHECK_ERROR(filter.serialize(std::span(buffer).first(100)), invalid_argument, "serialize", "100",
              "1408");
  stream.setstate(std::ios::badbit);
  CHECK_ERROR(filter.serialize(stream), io, "stream");
  CHECK_THROWS_AS(filter.serialize_to([](Bytes) { throw std::domain_error("write"); }),
                  std::domain_error);
  CHECK_ERROR(View::over_blocks(filter.blocks(), {}), invalid_argument, "options.k");
  CHECK_ERROR(View::over_blocks(filter.blocks().first(100), options), invalid_argument, "100");
  CHECK_ERROR(View::over_blocks(Bytes(), options), invalid_argument, "0");
}

// The resource refuses every allocation, so std::bad_alloc would show one before the error.
template <class F>
void deserialize_without_memory(Bytes stored) {
  static_cast<void>(F::deserialize(stored, std::pmr::null_memory_resource()));
}

template <class F>
void check_corruption_is_detected(std::vector<std::byte> stored) {
  for (std::size_t size = 0; size < stored.size(); ++size) {
    CAPTURE(size);
    CHECK_ERROR(deserialize_without_memory<F>(std::span(stored).first(size)), corrupt);
  }
  // One bit of each byte, and every bit of the header.
  for (std::size_t bit = 0; bit < 8 * stored.size(); bit += bit < 8 * kHeaderBytes ? 1 : 7) {
    CAPTURE(bit);
    stored[bit / 8] ^= std::byte{1} << bit % 8;
    CHECK(catch_error([&] { deserialize_without_memory<F>(stored); }).has_value());
    if (bit / 8 < kHeaderBytes)
      CHECK(catch_error([&] { static_cast<void>(inspect(stored)); }).has_value());
    stored[bit / 8] ^= std::byte{1} << bit % 8;
  }
  stored.emplace_back();
  CHECK_ERROR(deserialize_without_memory<F>(stored), corrupt, std::to_string(stored.size()));
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("every target computes the stored checksums") {
  for_each_target([] {
    for (const std::size_t size_bytes : {64U, 256U, 1088U, 64'000U}) {
      const auto stored =
          make_filter_with_keys(make_sequence(0, size_bytes), size_bytes).serialize();
      std::vector<std::byte> expected = stored;
      repair_checksums(expected);
      CHECK_BYTES_EQUAL(stored, expected);
    }
  });
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("api");

TEST_CASE("every way of storing gives the same bytes back") {
  const Options options = {.seed = 77, .k = 12, .key_kind = KeyKind::numbers};
  check_stored_round_trip<Filter>(options, Kind::blocked);
  check_stored_round_trip<CountingFilter>(options, Kind::counting);
  check_stored_round_trip<Filter>(
      {.k = 4, .key_normalization = {.ignore_case = true}, .layout = Layout::register_blocked},
      Kind::blocked);
  check_stored_round_trip<CountingFilter>({.k = 4, .key_normalization = {.trim = true}},
                                          Kind::counting);
}

TEST_CASE("opening a filter throws unless the caller states its key normalization") {
  constexpr std::array<KeyNormalization, 4> kNormalizations = {
      {{false, false}, {false, true}, {true, false}, {true, true}}};
  for (const KeyNormalization stored : kNormalizations) {
    const Options options{.key_normalization = stored};
    const auto filter = Filter::for_fpr(10, 0.01, options).serialize();
    const auto counting = CountingFilter::for_fpr(10, 0.01, options).serialize();
    const auto scalable = ScalableFilter::for_fpr(10, 0.01, options).serialize();
    for (const KeyNormalization applied : kNormalizations) {
      const auto check_call = [&](const auto& open) {
        if (applied == stored) {
          CHECK(open().get_key_normalization() == stored);
        } else {
          CHECK_ERROR(open(), incompatible, "ignore_case", "trim");
        }
      };
      check_call([&] { return FilterView::open(filter, applied); });
      check_call([&] { return FilterView::open_unverified(filter, applied); });
      check_call([&] { return Filter::deserialize(filter, nullptr, applied); });
      check_call([&] { return CountingFilterView::open(counting, applied); });
      check_call([&] { return CountingFilterView::open_unverified(counting, applied); });
      check_call([&] { return CountingFilter::deserialize(counting, nullptr, applied); });
      check_call(
          [&] { return ScalableFilter::deserialize(scalable, nullptr, kNoByteLimit, applied); });
    }
    CHECK(Filter::deserialize(Filter::pass_all().serialize(), nullptr, stored).passes_all());
  }
}

TEST_CASE("any corruption throws before anything is allocated") {
  const auto keys = make_sequence(0, 150);
  check_corruption_is_detected<Filter>(make_filter_with_keys(keys, 192).serialize());
  check_corruption_is_detected<Filter>(
      convert_to_version_1(make_filter_with_keys(keys, 64).serialize()));
  check_corruption_is_detected<CountingFilter>(
      make_filter_with_keys<CountingFilter>(std::vector(20, 7), 64).serialize());
  auto scalable = ScalableFilter::for_fpr(64, 0.1);
  scalable.add_batch(keys);
  check_corruption_is_detected<ScalableFilter>(scalable.serialize());
}

TEST_CASE("an unverified open checks the header and the length, and not the blocks") {
  std::vector<std::byte> stored = Filter::with_bytes(128).serialize();
  CHECK_ERROR(FilterView::open_unverified(std::span(stored).first(128)), corrupt, "128", "192");
  stored[100] = std::byte{1};
  CHECK(FilterView::open_unverified(stored).size_bytes() == 128);
  CHECK_ERROR(FilterView::open(stored), corrupt, "checksum");
  stored[16] = std::byte{1};
  CHECK_ERROR(FilterView::open_unverified(stored), corrupt, "checksum");
}

TEST_CASE("inspect reports a short prefix as truncated, and other bytes as corrupt") {
  const std::vector<std::byte> stored = Filter::with_bytes(64).serialize();
  for (std::size_t size = 0; size < kHeaderBytes; ++size) {
    CHECK_ERROR(inspect(std::span(stored).first(size)), truncated, std::to_string(size), "64");
  }
  CHECK_ERROR(inspect(std::string(64, 'x')), corrupt, "not a Bloomline filter");
  CHECK_ERROR(Filter::deserialize(std::string("plain text")), corrupt, "not a Bloomline filter");
}

TEST_CASE("an invalid header field throws even with valid checksums") {
  const auto stored = Filter::for_fpr(150, 0.001).serialize();
  const auto read = deserialize_without_memory<Filter>;
  CHECK_ERROR(read(replace_field<std::uint16_t>(stored, 8, 3)), unsupported, "version", "3");
  CHECK_ERROR(read(replace_field<std::uint16_t>(stored, 8, 4)), unsupported, "version", "4");
  CHECK_ERROR(read(replace_field<std::uint16_t>(stored, 8, 0)), unsupported, "version", "0");
  CHECK_ERROR(read(replace_field<std::uint8_t>(stored, 10, 9)), unsupported, "kind", "9");
  CHECK_ERROR(read(replace_field<std::uint8_t>(stored, 10, 3)), unsupported, "kind", "3");
  CHECK_ERROR(read(replace_field<std::uint8_t>(stored, 11, 2)), unsupported, "hash", "2");
  CHECK_ERROR(read(replace_field<std::uint8_t>(stored, 12, 6)), unsupported, "6");
  CHECK_ERROR(read(replace_field<std::uint8_t>(stored, 13, 3)), unsupported, "key kind", "3");
  CHECK_ERROR(read(replace_field<std::uint8_t>(stored, 14, 2)), unsupported, "layout", "2");
  CHECK_ERROR(read(replace_field<std::uint8_t>(stored, 14, 1)), unsupported, "layout");
  CHECK_ERROR(read(replace_field<std::uint8_t>(stored, 15, 4)), unsupported, "normalization", "4");
  CHECK_ERROR(read(replace_field<std::uint32_t>(stored, 24, 0)), corrupt, "0");
  CHECK_ERROR(read(replace_field<std::uint32_t>(stored, 24, 1 << 28)), corrupt);
  CHECK_ERROR(inspect(replace_field<std::uint32_t>(stored, 24, 520'093'697)), corrupt, "520093697");
  CHECK_ERROR(inspect(replace_field<std::uint32_t>(stored, 28, 1)), corrupt);
  for (const double fpr : {0.0, -0.0, -0.5, 1.5, std::nan("")}) {
    CAPTURE(fpr);
    CHECK_ERROR(read(replace_field(stored, 40, fpr)), corrupt);
  }
  const auto version_1 = convert_to_version_1(CountingFilter::with_bytes(64, {.k = 4}).serialize());
  CHECK(inspect(version_1).format_version == 1);
  CHECK_ERROR(inspect(replace_field<std::uint8_t>(version_1, 28, 1)), corrupt);
  for (const std::size_t offset : {14U, 15U, 32U, 47U}) {
    CAPTURE(offset);
    CHECK_ERROR(inspect(replace_field<std::uint8_t>(version_1, offset, 1)), unsupported,
                "reserved");
  }
  CHECK_ERROR(inspect(replace_field<std::uint8_t>(
                  CountingFilter::with_bytes(64, {.k = 4}).serialize(), 14, 1)),
              unsupported, "layout");
}

TEST_CASE("bytes of another kind of filter throw unsupported with both names") {
  CHECK_ERROR(CountingFilter::deserialize(Filter::with_bytes(64).serialize()), unsupported,
              " Filter", "CountingFilter");
  CHECK_ERROR(Filter::deserialize(ScalableFilter::for_fpr(1, 0.1).serialize()), unsupported,
              " Filter", "ScalableFilter");
  CHECK_ERROR(ScalableFilter::deserialize(CountingFilter::with_bytes(64).serialize()), unsupported,
              "CountingFilter", "ScalableFilter");
}

TEST_CASE("an invalid overflow entry throws even with valid checksums") {
  const auto stored = make_filter_with_keys<CountingFilter>(std::vector(20, 7), 64).serialize();
  constexpr std::size_t kFirstEntry = kHeaderBytes + 64;
  constexpr std::size_t kLastEntry = kFirstEntry + 7 * 16;
  const auto first_index = read_field<std::uint64_t>(stored, kFirstEntry);
  for (const auto& [offset, value] : std::initializer_list<std::pair<std::size_t, std::uint64_t>>{
           {kFirstEntry, first_index ^ 1},   // That counter is 0.
           {kFirstEntry + 16, first_index},  // The indices do not ascend.
           {kLastEntry, 128},
           {kLastEntry, UINT64_MAX},
           {kFirstEntry + 8, 14},
           {kFirstEntry + 8, std::uint64_t{1} << 32}}) {
    INFO("offset ", offset, ", value ", value);
    CHECK_ERROR(deserialize_without_memory<CountingFilter>(replace_field(stored, offset, value)),
                corrupt);
  }
}

TEST_SUITE_END();

}  // namespace test
