// Prepared keys, and the compact form.
#include "support.hpp"

namespace test {
namespace {

constexpr std::uint64_t kCompactSeed = 0x1234'5678'9abc'def0;

static_assert(std::is_trivially_copyable_v<PreparedKey> && sizeof(PreparedKey) == 96);
static_assert(noexcept(check_compact({}, PreparedKey("key"))));
static_assert(!std::constructible_from<PreparedKey, char (&)[16]>);

// Returns every k and layout, with and without a seed.
std::vector<Options> make_seeded_options() {
  std::vector<Options> all_options;
  for (Options options : kKernelOptions) {
    all_options.push_back(options);
    options.seed = kCompactSeed;
    all_options.push_back(options);
  }
  return all_options;
}

// Returns how many of the integers below 200 check present, with and without their seed prepared.
std::size_t count_compact_hits(Bytes compact, KeyNormalization applied = {}) {
  std::size_t hit_count = 0;
  for (std::uint64_t key = 0; key < 200; ++key) {
    const PreparedKey prepared(key, {.seed = key % 2 * kCompactSeed, .key_normalization = applied});
    prefetch_compact(compact, prepared);
    hit_count += check_compact(compact, prepared);
  }
  return hit_count;
}

}  // namespace

TEST_SUITE_BEGIN("api");

TEST_CASE("a key prepared for any settings gives the result of check_batch in any filter") {
  const auto keys = make_sequence(0, 300);
  GuardPageBuffer memory;
  for (const Options& options : make_seeded_options()) {
    // It is so full that some absent keys check present.
    const Filter filter = make_filter_with_keys(make_sequence(150, 400), 192, options);
    const FilterView view = filter;
    const auto compact = memory.copy_to_tail(filter.serialize_compact());
    std::vector<std::uint8_t> expected = make_bitmap(keys.size());
    CHECK(filter.check_batch(keys, expected) < keys.size());
    for (const Options& key_options : make_seeded_options()) {
      INFO(options.k, " ", options.seed, " ", key_options.k, " ", key_options.seed);
      std::size_t mismatch_count = 0;
      for (const std::uint64_t key : keys) {
        const PreparedKey prepared(key, key_options);
        filter.prefetch(prepared);
        view.prefetch(prepared);
        for (const bool is_hit :
             {filter.check(prepared), view.check(prepared), check_compact(compact, prepared)}) {
          mismatch_count += is_hit != get_bit(expected, key);
        }
      }
      CHECK(mismatch_count == 0);
    }
  }
}

TEST_CASE("a prepared key takes every key type and invalid options, and checks a CountingFilter") {
  auto filter = Filter::with_bytes(640);
  auto counting = CountingFilter::with_bytes(640, {.k = 8});
  for (const std::uint64_t key : {hash("user42"), hash(2.5), hash(0)}) {
    filter.add(key);
    counting.add(key);
  }
  for (const PreparedKey& key : {PreparedKey("user42"), PreparedKey(std::string("user42")),
                                 PreparedKey(2.5F), PreparedKey(), PreparedKey(0, {.k = 264})}) {
    counting.prefetch(key);
    CHECK(filter.check(key));
    CHECK(counting.check(key));
    CHECK(CountingFilterView(counting).check(key));
  }
  CHECK_FALSE(filter.check(PreparedKey("user43")));
  CHECK_FALSE(counting.check(PreparedKey("user43")));
  CHECK(check_compact(Filter::pass_all().serialize_compact(), PreparedKey("user43")));
}

TEST_CASE("the compact form is the blocks and a trailer, and restores the filter") {
  for (Options options : make_seeded_options()) {
    options.key_kind = static_cast<KeyKind>(options.k / 4 % 3);
    const Filter filter = make_filter_with_keys(make_sequence(0, 50), 320, options);
    const std::vector<std::byte> compact = filter.serialize_compact();
    CHECK(compact.size() == 320 + (options.seed == 0 ? 8 : 16));
    CHECK_BYTES_EQUAL(Bytes(compact.data(), 320), filter.blocks());
    CHECK_BYTES_EQUAL(FilterView(filter).serialize_compact(), compact);
    TrackingResource memory;
    const Filter copy = Filter::deserialize_compact(compact, &memory);
    CHECK(copy == filter);
    CHECK(memory.allocated_bytes == 320);

    std::vector<std::byte> buffer(compact.size() + 64);
    for (std::size_t offset = 0; offset < 64; offset += 7) {
      const auto output = std::span(buffer).subspan(offset, compact.size());
      CHECK(filter.serialize_compact(output) == compact.size());
      CHECK(count_compact_hits(output) == count_hits(filter, make_sequence(0, 200)));
    }
    CHECK_ERROR(filter.serialize_compact(std::span(buffer).first(327)), invalid_argument, "327");
  }
}

TEST_CASE("a compact form that is cut anywhere, or extended, checks present") {
  GuardPageBuffer memory;
  // As a seed, the descriptor of an unseeded filter must not pass for a trailer either.
  const auto descriptor =
      read_field<std::uint64_t>(Filter::with_bytes(192).serialize_compact(), 192);
  for (const std::uint64_t seed : {std::uint64_t{0}, kCompactSeed, descriptor}) {
    std::vector<std::byte> compact =
        make_filter_with_keys(make_sequence(1000, 20), 192, {.seed = seed}).serialize_compact();
    CHECK(count_compact_hits(compact) == 0);
    for (std::size_t size = 0; size < compact.size(); ++size) {
      CAPTURE(size);
      const auto prefix = memory.copy_to_tail(std::span(compact).first(size));
      CHECK(count_compact_hits(prefix) == 200);
      CHECK_ERROR(Filter::deserialize_compact(prefix), corrupt, "truncated");
    }
    CHECK(count_compact_hits(std::span(compact).subspan(64)) == 200);
    for (int i = 0; i < 72; ++i) {
      compact.push_back({});
      CHECK(count_compact_hits(compact) == 200);
    }
  }
  CHECK(count_compact_hits({}) == 200);
  CHECK(count_compact_hits(Filter::with_bytes(192).serialize()) == 200);
}

TEST_CASE("no word of a filter at any load passes for a trailer") {
  constexpr std::size_t kBlockCount = 2000;
  std::size_t miss_count = 0;
  for (const std::size_t keys_per_block : {0U, 1U, 8U, 44U, 200U}) {
    const std::vector<std::byte> compact =
        make_filter_with_keys(make_sequence(0, keys_per_block * kBlockCount), 64 * kBlockCount)
            .serialize_compact();
    for (std::size_t size = 8; size < compact.size(); size += 8) {
      miss_count += !check_compact({compact.data(), size}, PreparedKey(~size));
    }
  }
  CHECK(miss_count == 0);
}

TEST_CASE("a compact form with an unknown version, k or flag checks present") {
  const std::vector<std::byte> compact = Filter::with_bytes(64).serialize_compact();
  // The offset in the trailer, and the bits to flip.
  for (const auto& [offset, bits] :
       {std::pair(4U, 7), {4U, 1}, {5U, 1}, {6U, 4}, {6U, 16}, {6U, 128}, {7U, 4}}) {
    std::vector<std::byte> changed = compact;
    changed[64 + offset] ^= static_cast<std::byte>(bits);
    CHECK(count_compact_hits(changed) == 200);
    CHECK_ERROR(Filter::deserialize_compact(changed), unsupported, "format version");
  }
}

TEST_CASE("a compact form checks present unless the reader states its key normalization") {
  constexpr std::array<KeyNormalization, 4> kNormalizations = {
      {{false, false}, {true, false}, {false, true}, {true, true}}};
  for (const KeyNormalization stored : kNormalizations) {
    const Filter filter = Filter::with_bytes(64, {.key_normalization = stored});
    const std::vector<std::byte> compact = filter.serialize_compact();
    for (const KeyNormalization applied : kNormalizations) {
      CHECK(count_compact_hits(compact, applied) == (applied == stored ? 0 : 200));
      if (applied == stored) {
        CHECK(Filter::deserialize_compact(compact, nullptr, applied) == filter);
      } else {
        CHECK_ERROR(Filter::deserialize_compact(compact, nullptr, applied), incompatible,
                    "ignore_case");
      }
    }
  }
}

TEST_SUITE_END();

}  // namespace test
