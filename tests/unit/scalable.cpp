// ScalableFilter.
#include "support.hpp"

namespace test {
namespace {

ScalableFilter make_scalable_with_keys(const Column& keys, double fpr = 0.01,
                                       const Options& options = {}) {
  auto filter = ScalableFilter::for_fpr(100, fpr, options);
  filter.add_batch(keys);
  return filter;
}

// Returns rows of which about `repeat_percent` in 100 repeat an earlier one.
std::vector<std::uint64_t> make_rows_with_repeats(Random& random, std::size_t row_count,
                                                  std::uint64_t repeat_percent) {
  std::vector<std::uint64_t> rows(row_count);
  for (std::size_t i = 0; i < row_count; ++i) {
    rows[i] = i != 0 && random() % 100 < repeat_percent ? rows[random() % i] : random();
  }
  return rows;
}

// Overwrites a field of the header at `header_offset`, and recomputes that header's checksum.
template <class T>
std::vector<std::byte> forge_header_field(std::vector<std::byte> bytes, std::size_t header_offset,
                                          std::size_t field_offset, T value) {
  std::byte* const header = &bytes[header_offset];
  std::memcpy(header + field_offset, &value, sizeof value);
  const std::uint64_t checksum = XXH3_64bits(header, 56);
  std::memcpy(header + 56, &checksum, sizeof checksum);
  return bytes;
}

// Checks that exactly the rows with a clear bit were added, and that they lie in a prefix.
void check_prefix_was_added(const ScalableFilter& filter, std::span<const std::uint64_t> rows,
                            std::span<const std::uint8_t> bitmap) {
  auto expected = ScalableFilter::for_fpr(100, 0.01, {}, filter.size_bytes());
  auto expected_bitmap = make_bitmap(rows.size(), 0xff);
  for (std::size_t i = 0; expected.estimate_count() < filter.estimate_count(); ++i) {
    set_bit(expected_bitmap, i, expected.check_and_add(rows[i]));
  }
  CHECK(filter == expected);
  CHECK_RANGES_EQUAL(bitmap, expected_bitmap);
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("ScalableFilter's batch calls equal a loop over the keys") {
  for_each_target([] {
    Random random(settings.seed);
    // These cover each k, and a change from the register-blocked layout's k.
    for (const auto& [fpr, layout] :
         {std::pair(0.9, Layout::cache_line), std::pair(0.1, Layout::cache_line),
          std::pair(0.005, Layout::cache_line), std::pair(1e-6, Layout::cache_line),
          std::pair(0.05, Layout::register_blocked)}) {
      CAPTURE(fpr);
      const auto rows = make_rows_with_repeats(random, 2501, random() % 60);
      auto expected = ScalableFilter::for_fpr(0, fpr, {.seed = random(), .layout = layout});
      auto filter = expected;
      auto expected_bitmap = make_bitmap(rows.size());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        set_bit(expected_bitmap, i, expected.check_and_add(rows[i]));
      }
      auto bitmap = make_bitmap(rows.size(), 0xff);
      CHECK(filter.check_and_add_batch(rows, bitmap) == rows.size() - expected.estimate_count());
      CHECK_RANGES_EQUAL(bitmap, expected_bitmap);
      CHECK(filter == expected);
      CHECK(count_hits(filter, rows) == rows.size());

      std::vector<std::uint64_t> queries(1100);
      std::vector<std::uint32_t> expected_rows;
      for (std::uint32_t i = 0; i < queries.size(); ++i) {
        queries[i] = random() % 2 == 0 ? rows[random() % rows.size()] : random();
        if (filter.check(queries[i])) expected_rows.push_back(i);
      }
      std::vector<std::uint32_t> selected(queries.size());
      selected.resize(filter.select(queries, selected));
      CHECK_RANGES_EQUAL(selected, expected_rows);
    }
  });
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("api");

TEST_CASE("ScalableFilter grows only for a new key past its capacity") {
  auto filter = ScalableFilter::for_fpr(100, 1e-6);
  const auto keys = make_sequence(0, 100);
  for (int round = 0; round < 3; ++round) filter.add_batch(keys);
  filter.add(0);
  CHECK(filter.get_stage_count() == 1);
  CHECK(filter.estimate_count() == 100);
  filter.add(100);
  CHECK(filter.get_stage_count() == 2);
  CHECK(filter.get_sizing_target() == SizingTarget{100, 1e-6});
  filter.clear();
  CHECK(filter == ScalableFilter::for_fpr(100, 1e-6));
}

TEST_CASE("ScalableFilter adds dictionary rows in row order, and skips nulls") {
  Random random(settings.seed);
  const auto values = make_random_keys<std::string>(random, 300);
  std::vector<std::uint16_t> indices(1500);
  auto validity = make_bitmap(indices.size());
  auto expected_bitmap = make_bitmap(indices.size());
  auto expected = ScalableFilter::for_fpr(100, 0.01);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    indices[i] = static_cast<std::uint16_t>(random() % values.size());
    set_bit(validity, i, random() % 4 != 0);
    set_bit(expected_bitmap, i,
            !get_bit(validity, i) || expected.check_and_add(values[indices[i]]));
  }
  const Column keys =
      Column::from_dictionary(Column(indices).with_validity(validity, 0, Nulls::pass), values);
  CHECK(make_scalable_with_keys(keys) == expected);

  auto filter = ScalableFilter::for_fpr(100, 0.01);
  auto bitmap = make_bitmap(indices.size());
  filter.check_and_add_batch(keys, bitmap);
  CHECK_RANGES_EQUAL(bitmap, expected_bitmap);
  CHECK(count_hits(filter, keys.with_nulls(Nulls::pass)) == indices.size());
}

TEST_CASE("ScalableFilter throws for invalid arguments") {
  CHECK_ERROR(ScalableFilter::for_fpr(100, 1), invalid_argument, "fpr");
  CHECK_ERROR(ScalableFilter::for_fpr(UINT64_MAX, 0.01), invalid_argument, "initial_key_count");
  CHECK_ERROR(ScalableFilter::for_fpr(100, 1e-300), invalid_argument, "1e-300");
  const std::size_t size_bytes = ScalableFilter::for_fpr(1000, 0.01).size_bytes();
  CHECK(ScalableFilter::for_fpr(1000, 0.01, {}, size_bytes).size_bytes() == size_bytes);
  CHECK_ERROR(ScalableFilter::for_fpr(1000, 0.01, {}, size_bytes - 1), limit_exceeded, "max_bytes");
}

TEST_CASE("ScalableFilter fills its byte limit, then throws and keeps its keys") {
  Random random(settings.seed);
  const auto rows = make_rows_with_repeats(random, 4000, 20);
  constexpr std::uint64_t kLimitBytes = 5000;
  auto filter = ScalableFilter::for_fpr(100, 0.01, {}, kLimitBytes);
  auto bitmap = make_bitmap(rows.size());
  CHECK_ERROR(filter.check_and_add_batch(rows, bitmap), limit_exceeded, "max_bytes is 5000");
  CHECK(filter.size_bytes() == kLimitBytes / kBlockBytes * kBlockBytes);
  CHECK(filter.estimate_fpr() <= 0.01);
  check_prefix_was_added(filter, rows, bitmap);
  CHECK(filter.check_and_add(rows[0]));

  const auto bytes = filter.serialize();
  CHECK_ERROR(ScalableFilter::deserialize(bytes, nullptr, 4000), limit_exceeded, "4000");
  auto unlimited = ScalableFilter::deserialize(bytes);
  unlimited.add_batch(rows);
  CHECK(count_hits(unlimited, rows) == rows.size());
}

TEST_CASE("ScalableFilter keeps its keys when any allocation of a growth fails") {
  Random random(settings.seed);
  const auto rows = make_rows_with_repeats(random, 2400, 20);
  for (std::size_t limit = 1; limit < 9; ++limit) {
    CAPTURE(limit);
    TrackingResource memory;
    memory.max_allocation_count = limit;
    auto filter = ScalableFilter::for_fpr(100, 0.01, {.memory = &memory});
    auto bitmap = make_bitmap(rows.size());
    CHECK_THROWS_AS(filter.check_and_add_batch(rows, bitmap), std::bad_alloc);
    check_prefix_was_added(filter, rows, bitmap);
    memory.max_allocation_count = SIZE_MAX;
    filter.add_batch(rows);
    CHECK(filter == make_scalable_with_keys(rows));
  }
}

TEST_CASE("ScalableFilter copies and moves with its memory resource") {
  const auto keys = make_sequence(0, 1000);
  TrackingResource memory;
  {
    auto filter = make_scalable_with_keys(keys, 0.01, {.memory = &memory});
    const std::size_t original_bytes = memory.allocated_bytes;
    auto copy = ScalableFilter::for_fpr(0, 0.5);
    copy = filter;
    CHECK(memory.allocated_bytes >= original_bytes + filter.size_bytes());
    const ScalableFilter moved = std::move(filter);
    CHECK(moved == copy);
    // NOLINTBEGIN(bugprone-use-after-move): the contract specifies this state.
    CHECK(filter.check_and_add(12345));
    const auto bytes = filter.serialize();
    // NOLINTEND(bugprone-use-after-move)
    CHECK(ScalableFilter::deserialize(bytes).check(54321));
  }
  CHECK(memory.allocated_bytes == 0);
}

TEST_CASE("A deserialized ScalableFilter grows as the original does") {
  const auto keys = make_sequence(0, 3000);
  for (const Layout layout : kLayouts) {
    const Options options{.seed = 7,
                          .key_kind = KeyKind::numbers,
                          .key_normalization = {.trim = true},
                          .layout = layout};
    for (const std::size_t stored_count : {0U, 100U, 777U}) {
      const auto original =
          make_scalable_with_keys(std::span(keys).first(stored_count), 0.05, options);
      const auto bytes = original.serialize();
      CHECK(inspect(bytes).serialized_size == bytes.size());
      auto filter = ScalableFilter::deserialize(bytes, nullptr, kNoByteLimit, {.trim = true});
      CHECK(filter == original);
      CHECK(filter.get_layout() == layout);
      filter.add_batch(keys);
      const auto actual = filter.serialize();
      const auto expected = make_scalable_with_keys(keys, 0.05, options).serialize();
      CHECK_BYTES_EQUAL(actual, expected);
    }
  }
}

TEST_CASE("ScalableFilter::deserialize throws for corrupt bytes before it allocates") {
  const auto keys = make_sequence(0, 150);
  const auto bytes = make_scalable_with_keys(keys).serialize();
  TrackingResource memory;
  std::size_t accepted_count = 0;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    auto corrupt = bytes;
    corrupt[i] ^= std::byte{4};
    accepted_count += !catch_error([&] { (void)ScalableFilter::deserialize(corrupt, &memory); });
    accepted_count +=
        !catch_error([&] { (void)ScalableFilter::deserialize({bytes.data(), i}, &memory); });
  }
  CHECK(accepted_count == 0);

  const auto check_forgery = [&](std::size_t header_offset, std::size_t field_offset, auto value,
                                 std::string_view fragment) {
    const auto forged = forge_header_field(bytes, header_offset, field_offset, value);
    CHECK_ERROR(ScalableFilter::deserialize(forged, &memory), corrupt, fragment);
  };
  check_forgery(0, 48, std::uint64_t{101}, "capacity is 100");
  check_forgery(0, 16, std::uint64_t{1}, "seed of stage 0");
  check_forgery(0, 14, Layout::register_blocked, "layout of stage 0");
  check_forgery(0, 32, std::array<std::uint64_t, 2>{}, "sizing target");
  check_forgery(kHeaderBytes, 10, Kind::counting, "kind of stage 0");
  check_forgery(kHeaderBytes, 13, KeyKind::text, "key kind of stage 0");
  check_forgery(kHeaderBytes, 15, std::uint8_t{1}, "key normalization of stage 0");
  check_forgery(kHeaderBytes, 24, std::uint32_t{1000}, "length of stage 0");
  check_forgery(kHeaderBytes, 32, std::uint64_t{1} << 40, "capacity of stage 0");
  CHECK(memory.allocation_count == 0);

  const auto plain_bytes = Filter::for_fpr(10, 0.01).serialize();
  CHECK_ERROR(ScalableFilter::deserialize(plain_bytes), unsupported, "Filter");
}

TEST_CASE("A forged FPR cannot make a ScalableFilter allocate out of proportion") {
  const auto keys = make_sequence(0, 101);
  const auto original = make_scalable_with_keys(std::span(keys).first(100));
  const auto forged = forge_header_field(original.serialize(), 0, 40, 1e-300);
  TrackingResource memory;
  memory.max_bytes = 20 * original.size_bytes();
  auto filter = ScalableFilter::deserialize(forged, &memory);
  const auto more_keys = make_sequence(100, 10);
  CHECK_ERROR(filter.add_batch(more_keys), limit_exceeded, "1e-300");
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("accuracy");

TEST_CASE("ScalableFilter meets its FPR and memory bounds in every phase of 10,000-fold growth") {
  for (const double fpr : {0.01, 1e-3, 1e-4, 1e-6}) {
    CAPTURE(fpr);
    auto filter = ScalableFilter::for_fpr(100, fpr);
    std::uint64_t key_count = 0;
    std::uint64_t step_count = 100;
    while (key_count < 1'000'000) {
      // Fills the last stage, and then adds one more stage: the worst phase for memory.
      const std::size_t stage_count = filter.get_stage_count();
      const auto keys = make_sequence(key_count, step_count - step_count / 50);
      filter.add_batch(keys);
      key_count += keys.size();
      while (filter.get_stage_count() == stage_count) filter.add(key_count++);
      step_count = key_count - key_count / 50;
      CAPTURE(key_count);
      CHECK(filter.estimate_fpr() <= fpr);
      // Below this, whole blocks and the minimum stage size add to the ratio.
      if (key_count > 50'000) {
        CHECK(2 * filter.size_bytes() <= 7 * Filter::shape_for_fpr(key_count, fpr).size_bytes);
      }
    }
    CHECK_NEAR(filter.estimate_count(), key_count, fpr + 1e-5);
  }
}

TEST_CASE("ScalableFilter meets a low FPR for every seed from the smallest initial key count") {
  const auto keys = make_sequence(0, 5000);
  for (const double fpr : {1e-4, 1e-6, 1e-9}) {
    CAPTURE(fpr);
    double max_fpr = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      auto filter = ScalableFilter::for_fpr(1, fpr, {.seed = seed});
      filter.add_batch(keys);
      max_fpr = std::max(max_fpr, filter.estimate_fpr());
    }
    CHECK(max_fpr <= fpr);
  }
}

TEST_CASE("ScalableFilter's measured FPR meets the request for structured keys") {
  for (const auto& [fpr, layout] :
       {std::pair(0.01, Layout::cache_line), std::pair(0.02, Layout::register_blocked)}) {
    for (const std::uint64_t stride : {1ULL, 1ULL << 12, (1ULL << 28) + 1}) {
      CAPTURE(stride);
      // 17 stages, so that the shares decay and the later stages change their layout.
      auto keys = make_sequence(0, stride == 1 ? 3'000'000 : 300'000);
      for (std::uint64_t& key : keys) key *= stride;
      auto filter = ScalableFilter::for_fpr(1, fpr, {.layout = layout});
      filter.add_batch(keys);
      CHECK(count_hits(filter, keys) == keys.size());
      const double measured_fpr = measure_fpr(filter, 500'000);
      CHECK(measured_fpr <= fpr);
      CHECK_NEAR(measured_fpr, filter.estimate_fpr(), 0.08);
    }
  }
}

TEST_SUITE_END();

}  // namespace test
