// Random sequences of operations on builders with equal settings, against an exact set. After each,
// the builder equals a new one of that set, and its runtime filter excludes no key of the set.
#include "random_column.hpp"
#include "support.hpp"

namespace test {
namespace {

class BuilderSoak {
 public:
  BuilderSoak(std::uint64_t seed, std::uint64_t max_bytes, std::pmr::memory_resource* memory)
      : random_(seed),
        memory_(memory),
        max_bytes_(max_bytes),
        empty_(make_empty()),
        subjects_(3, {empty_}) {}

  void run_step() {
    static constexpr std::array kOperations = {
        &BuilderSoak::add_keys, &BuilderSoak::add_keys,   &BuilderSoak::add_keys,
        &BuilderSoak::add_keys, &BuilderSoak::add_column, &BuilderSoak::merge,
        &BuilderSoak::merge,    &BuilderSoak::store,      &BuilderSoak::copy,
        &BuilderSoak::clear,    &BuilderSoak::clear};
    const std::size_t operation = random_() % kOperations.size();
    CAPTURE(operation);
    Subject& subject = choose_subject();
    (this->*kOperations[operation])(subject);
    std::ranges::sort(subject.hashes);
    subject.hashes.erase(std::ranges::unique(subject.hashes).begin(), subject.hashes.end());
    verify_builder(subject);
    const RuntimeFilter filter = subject.builder.build_runtime_filter();
    verify_runtime_filter(subject, random_() % 2 == 0
                                       ? filter
                                       : RuntimeFilter::deserialize(filter.serialize(), memory_));
  }

 private:
  struct Subject {
    FilterBuilder builder;
    std::vector<std::int64_t> hashes{};  // Distinct and ascending after each step.
    bool has_null = false;
    bool has_any_types = false;  // Otherwise each key was an int64_t.
  };

  Subject& choose_subject() { return subjects_[random_() % subjects_.size()]; }

  FilterBuilder make_empty() {
    const Options options{.seed = random_(),
                          .mergeable = random_() % 2 == 0,
                          .memory = memory_,
                          .layout = kLayouts[random_() % 2]};
    return random_() % 2 == 0 ? FilterBuilder(0.02, options, max_bytes_)
                              : FilterBuilder::for_bits_per_key(12, options, max_bytes_);
  }

  // The counts and the spans lie on both sides of those at which the builder changes its state.
  std::vector<std::int64_t> choose_keys() {
    const std::uint64_t scale = std::min<std::uint64_t>(max_bytes_, 100'000) + 24;
    const std::uint64_t span = 1 + (scale << random_() % 9) / 32;
    std::vector<std::int64_t> keys(random_() % (1 + (scale >> (4 + random_() % 5))));
    if (max_bytes_ < 5000 && random_() % 8 == 0) keys.resize(scale);
    for (std::int64_t& key : keys) {
      key = static_cast<std::int64_t>(origin_ + random_() % span - span / 2);
    }
    return keys;
  }

  void add_keys(Subject& subject) {
    const std::vector<std::int64_t> keys = choose_keys();
    const std::size_t single_count = random_() % 2 * (random_() % (keys.size() + 1));
    for (const std::int64_t key : std::span(keys).first(single_count)) subject.builder.add(key);
    subject.builder.add_batch(std::span(keys).subspan(single_count));
    subject.hashes.append_range(keys);
  }

  void add_column(Subject& subject) {
    Generator generator(random_());
    const RandomColumn keys = make_random_column(generator);
    subject.builder.add_batch(keys.column);
    subject.has_any_types = true;
    for (const std::optional<std::uint64_t>& key_hash : keys.hashes) {
      if (key_hash) subject.hashes.push_back(static_cast<std::int64_t>(*key_hash));
      subject.has_null |= !key_hash;
    }
  }

  void merge(Subject& subject) {
    const Subject& other = choose_subject();
    subject.builder.merge(other.builder);
    subject.hashes.append_range(std::vector(other.hashes));
    subject.has_null |= other.has_null;
    subject.has_any_types |= other.has_any_types;
  }

  void store(Subject& subject) {
    subject.builder = FilterBuilder::deserialize(subject.builder.serialize(), memory_);
  }

  void copy(Subject& subject) { subject = choose_subject(); }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is in kOperations.
  void clear(Subject& subject) {
    subject.builder.clear();
    subject = {std::move(subject.builder)};
  }

  void verify_builder(const Subject& subject) {
    FilterBuilder expected = empty_;
    expected.add_batch(subject.hashes);
    // The key class and the null bit are in the header, and the checksum covers them.
    const auto get_form_and_body = [](const FilterBuilder& builder) {
      std::vector<std::byte> stored = builder.serialize();
      stored[14] = std::byte{0};
      stored.resize(stored.size() - 8);
      return stored;
    };
    CHECK_BYTES_EQUAL(get_form_and_body(subject.builder), get_form_and_body(expected));
    const Filter filter = subject.builder.build_filter();
    CHECK_BYTES_EQUAL(filter.serialize(), expected.build_filter().serialize());
    CHECK(count_hits(filter, subject.hashes) == subject.hashes.size());
    CHECK(subject.builder.build_runtime_filter().size_bytes() ==
          expected.build_runtime_filter().size_bytes());
    // A small limit is exceeded by the builder's constant, or by its one block.
    CHECK(subject.builder.get_memory_bytes() <= std::max<std::uint64_t>(max_bytes_, 300));
  }

  void verify_runtime_filter(const Subject& subject, const RuntimeFilter& filter) {
    const std::vector<std::int64_t>& hashes = subject.hashes;
    CHECK(filter.is_empty() == hashes.empty());
    CHECK(filter.has_null() == subject.has_null);
    CHECK(count_hits(filter, hashes) == hashes.size());
    if (const auto keys = filter.copy_keys(SIZE_MAX)) CHECK_RANGES_EQUAL(*keys, hashes);
    if (!hashes.empty() && !subject.has_any_types) {
      CHECK(filter.get_bounds() == KeyBounds{hashes.front(), hashes.back()});
    }

    std::vector<std::int64_t> keys = choose_keys();
    keys.resize(std::min<std::size_t>(keys.size(), 300));
    std::vector<std::uint32_t> expected_rows;
    std::size_t error_count = 0;
    const auto count_error = [&](bool is_hit, bool has_key) {
      error_count += filter.is_exact() ? is_hit != has_key : has_key && !is_hit;
    };
    for (std::uint32_t row = 0; const std::int64_t key : keys) {
      const std::int64_t max_key = key + (key < INT64_MAX - 20 ? std::int64_t{row % 20} : 0);
      count_error(filter.check(key), std::ranges::binary_search(hashes, key));
      count_error(filter.check_range(key, max_key), std::ranges::lower_bound(hashes, key) !=
                                                        std::ranges::upper_bound(hashes, max_key));
      if (filter.check(key)) expected_rows.push_back(row);
      ++row;
    }
    CHECK(error_count == 0);
    verify_probe(filter, keys, expected_rows);
  }

  // A probe selects the rows that the filter does, or all rows while it is paused.
  void verify_probe(const RuntimeFilter& filter, const std::vector<std::int64_t>& keys,
                    const std::vector<std::uint32_t>& expected_rows) {
    RuntimeFilterProbe probe(filter);
    probe.set_dictionary(keys);
    std::vector<std::uint32_t> all_rows(keys.size());
    std::ranges::iota(all_rows, 0U);
    const int batch_count = random_() % 8 == 0 ? 20 : 2;
    for (int batch = 0; batch < batch_count; ++batch) {
      const bool is_paused = probe.get_statistics().is_paused;
      std::vector<std::uint32_t> rows(keys.size());
      rows.resize(batch % 2 == 0 ? probe.select(keys, rows)
                                 : probe.select_by_dictionary(all_rows, rows));
      CHECK_RANGES_EQUAL(rows, is_paused ? all_rows : expected_rows);
    }
  }

  Random random_;
  // The keys lie around it. Those around 2^63 wrap between the signed extremes.
  std::uint64_t origin_ =
      std::array<std::uint64_t, 4>{0, 0, random_(), std::uint64_t{1} << 63}[random_() % 4];
  std::pmr::memory_resource* memory_;
  std::uint64_t max_bytes_;
  FilterBuilder empty_;
  std::vector<Subject> subjects_;
};

}  // namespace

TEST_SUITE_BEGIN("soak");

TEST_CASE("random operations on builders depend only on the keys, lose none and leak no memory") {
  constexpr std::array<std::uint64_t, 6> kByteLimits = {0,      700,     4000,
                                                        30'000, 250'000, kNoByteLimit};
  Random random(settings.seed);
  for_each_target([&] {
    for (std::uint64_t round = 0; round < kByteLimits.size() * settings.scale; ++round) {
      TrackingResource memory;
      {
        BuilderSoak soak(random(), kByteLimits[round % kByteLimits.size()], &memory);
        for (int step = 0; step < 100; ++step) {
          INFO("round ", round, ", step ", step);
          soak.run_step();
        }
      }
      CHECK(memory.allocated_bytes == 0);
    }
  });
}

TEST_SUITE_END();

}  // namespace test
