// Random sequences of every operation on every kind of filter, against an exact multiset. --seed
// and --scale give other and longer runs. soak_builder.cpp has the builder and its runtime filter.
#include <map>
#include <set>

#include "random_column.hpp"
#include "support.hpp"

namespace test {
namespace {

using SoakParquetFilter = ParquetFilter<std::int64_t>;

template <class F>
class Soak {
 public:
  Soak(std::uint64_t seed, const Options& options, std::pmr::memory_resource* memory)
      : random_(seed), options_(options) {
    options_.seed = seed;
    options_.memory = memory;
    subjects_.reserve(3);
    while (subjects_.size() < 3) subjects_.push_back({make_empty(choose_size())});
  }

  void run_step() {
    static constexpr std::array kOperations = {
        &Soak::add_keys,    &Soak::add_keys, &Soak::add_column, &Soak::add_column,
        &Soak::remove_keys, &Soak::merge,    &Soak::intersect,  &Soak::fold,
        &Soak::reset,       &Soak::copy,     &Soak::store};
    const std::size_t operation = random_() % kOperations.size();
    CAPTURE(operation);
    Subject& subject = choose_subject();
    (this->*kOperations[operation])(subject);
    verify(subject);
  }

 private:
  static constexpr bool kIsCounting = std::same_as<F, CountingFilter>;
  static constexpr bool kIsParquet = std::same_as<F, SoakParquetFilter>;
  static constexpr bool kHasFixedSize = !std::same_as<F, ScalableFilter>;
  static constexpr bool kHasCheckAndAdd =
      std::same_as<F, Filter> || std::same_as<F, ScalableFilter>;
  static constexpr double kFpr = 0.02;

  struct Subject {
    F filter;
    std::map<std::uint64_t, std::size_t> counts{};  // By key hash.
    bool has_extra_bits = false;                    // The filter is not that of exactly these keys.
  };

  Subject& choose_subject() { return subjects_[random_() % subjects_.size()]; }

  // Some of these sizes do not divide one another.
  std::size_t choose_size() {
    return kIsCounting ? 1920
                       : 64 * std::array<std::size_t, 6>{2, 30, 60, 60, 90, 180}[random_() % 6];
  }

  [[nodiscard]] F make_empty(std::size_t size_bytes) const {
    if constexpr (kIsParquet) {
      return F::with_bytes(size_bytes, {.any_size = true, .memory = options_.memory});
    } else if constexpr (kHasFixedSize) {
      return F::with_bytes(size_bytes, options_);
    } else {
      return F::for_fpr(size_bytes / 64, kFpr, options_);
    }
  }

  // Small keys repeat often, so counters overflow.
  std::vector<std::uint64_t> choose_keys() {
    std::vector<std::uint64_t> keys(random_() % (random_() % 2 == 0 ? 18 : 200));
    for (std::uint64_t& key : keys) key = random_() % (std::uint64_t{1} << random_() % 14);
    return keys;
  }

  void add_keys(Subject& subject) {
    for (const std::uint64_t key : choose_keys()) {
      ++subject.counts[key];
      if constexpr (kHasCheckAndAdd) {
        if (random_() % 2 == 0) {
          const bool was_present = subject.filter.check(key);
          CHECK(subject.filter.check_and_add(key) == was_present);
          continue;
        }
      }
      if constexpr (std::same_as<F, Filter>) {
        random_() % 2 == 0 ? subject.filter.add_concurrent(key) : subject.filter.add(key);
      } else {
        subject.filter.add(key);
      }
    }
  }

  void add_column(Subject& subject) {
    if (kIsParquet || random_() % 2 == 0) {
      const std::vector<std::uint64_t> keys = choose_keys();
      subject.filter.add_batch(keys);
      for (const std::uint64_t key : keys) ++subject.counts[key];
      return;
    }
    Generator generator(random_());
    const RandomColumn keys = make_random_column(generator);
    for (const std::optional<std::uint64_t>& key_hash : keys.hashes) {
      if (key_hash) ++subject.counts[*key_hash];
    }
    const auto bitmap = generator.allocate<std::uint8_t>((keys.column.size() + 7) / 8);
    const std::size_t variant = random_() % 4;
    if constexpr (std::same_as<F, Filter>) {
      if (variant == 0) subject.filter.add_batch_concurrent(keys.column);
      if (variant == 1) subject.filter.check_and_add_batch_concurrent(keys.column, bitmap);
      if (variant < 2) return;
    }
    if constexpr (kHasCheckAndAdd) {
      if (variant == 2) {
        subject.filter.check_and_add_batch(keys.column, bitmap);
        return;
      }
    }
    subject.filter.add_batch(keys.column);
  }

  void remove_keys(Subject& subject) {
    if constexpr (kIsCounting) {
      std::vector<std::uint64_t> keys;
      for (auto& [key, count] : subject.counts) {
        const std::size_t removed_count = random_() % (count + 1);
        keys.insert(keys.end(), removed_count, key);
        count -= removed_count;
      }
      std::erase_if(subject.counts, [](const auto& entry) { return entry.second == 0; });
      std::ranges::shuffle(keys, random_);
      const std::size_t single_count = std::min<std::size_t>(keys.size(), 20);
      for (const std::uint64_t key : std::span(keys).first(single_count))
        CHECK(subject.filter.remove(key));
      CHECK(subject.filter.remove_batch(std::span(keys).subspan(single_count)) ==
            keys.size() - single_count);
    }
  }

  // Returns whether `combine` succeeded, which it must if and only if the sizes divide.
  bool try_combine(Subject& subject, const Subject& other, detail::FunctionRef<void()> combine) {
    if constexpr (kHasFixedSize) {
      const std::size_t size = subject.filter.size_bytes();
      const std::size_t other_size = other.filter.size_bytes();
      if (std::max(size, other_size) % std::min(size, other_size) != 0) {
        const F original = subject.filter;
        CHECK_ERROR(combine(), incompatible);
        CHECK(subject.filter == original);
        return false;
      }
      subject.has_extra_bits |= other.has_extra_bits || size != other_size;
    }
    combine();
    return true;
  }

  void merge(Subject& subject) {
    if constexpr (!std::same_as<F, ScalableFilter>) {
      const Subject& other = choose_subject();
      if (!try_combine(subject, other, [&] { subject.filter.merge(other.filter); })) return;
      for (const auto& [key, count] : other.counts) subject.counts[key] += count;
    }
  }

  void intersect(Subject& subject) {
    if constexpr (requires { subject.filter.intersect(subject.filter); }) {
      const Subject& other = choose_subject();
      if (!try_combine(subject, other, [&] { subject.filter.intersect(other.filter); })) return;
      std::erase_if(subject.counts,
                    [&](const auto& entry) { return !other.counts.contains(entry.first); });
      subject.has_extra_bits = true;
    }
  }

  void fold(Subject& subject) {
    if constexpr (requires { subject.filter.fold_to_fpr(kFpr); }) {
      const std::size_t original_size = subject.filter.size_bytes();
      subject.filter.fold_to_fpr(kFpr);
      if (subject.filter.size_bytes() != original_size)
        CHECK(subject.filter.estimate_fpr() <= kFpr);
    }
  }

  void reset(Subject& subject) {
    if (random_() % 2 == 0) {
      subject = {make_empty(choose_size())};
      return;
    }
    if constexpr (std::same_as<F, Filter>) {
      if (random_() % 2 == 0) {
        subject.filter.merge(Filter::pass_all());
        subject.has_extra_bits = true;
        verify(subject);
      }
    }
    subject.filter.clear();
    subject = {std::move(subject.filter)};
  }

  void copy(Subject& subject) {
    Subject& other = choose_subject();
    if (random_() % 2 == 0) {
      subject = other;
    } else if (&subject != &other) {
      std::swap(subject, other);
    }
  }

  void store(Subject& subject) {
    const std::size_t offset = random_() % 64;
    std::vector<std::byte> buffer(offset + subject.filter.serialized_size());
    const auto stored = std::span(buffer).subspan(offset);
    subject.filter.serialize(stored);
    F loaded = F::deserialize(stored, options_.memory);
    CHECK(loaded == subject.filter);
    if constexpr (kHasFixedSize) CHECK(F::View::open(stored) == typename F::View(loaded));
    subject.filter = std::move(loaded);
    if constexpr (std::same_as<F, Filter>) {
      store_compact(subject);
      store_index();
    }
  }

  // Returns `stored` at a random alignment, within `buffer`.
  Bytes copy_unaligned(const std::vector<std::byte>& stored, std::vector<std::byte>& buffer) {
    buffer.resize(random_() % 64);
    buffer.append_range(stored);
    return Bytes(buffer).last(stored.size());
  }

  void store_compact(Subject& subject) {
    std::vector<std::byte> buffer;
    const Bytes compact = copy_unaligned(subject.filter.serialize_compact(), buffer);
    Options other_options = kKernelOptions[random_() % kKernelOptions.size()];
    other_options.seed = random_() % 2 * options_.seed;
    std::size_t error_count = 0;
    for (const std::uint64_t key : choose_keys()) {
      const bool expected = subject.filter.check(key);
      const PreparedKey prepared(key, random_() % 2 == 0 ? options_ : other_options);
      error_count += subject.filter.check(prepared) != expected;
      error_count += check_compact(compact, prepared) != expected;
      error_count += !check_compact(compact.first(random_() % compact.size()), prepared);
    }
    CHECK(error_count == 0);
    subject.filter = Filter::deserialize_compact(compact, options_.memory);
  }

  // Indexes random copies of the filters whose sizes divide that of the first.
  void store_index() {
    const Filter pass_all = Filter::pass_all();
    std::vector<FilterView> filters = {choose_subject().filter};
    for (std::size_t count = random_() % 150; count > 0; --count) {
      const Filter& filter = choose_subject().filter;
      filters.emplace_back(filters[0].size_bytes() % filter.size_bytes() == 0 ? filter : pass_all);
    }
    std::vector<std::byte> buffer;
    const Bytes stored =
        copy_unaligned(FilterIndex::from_filters(filters, options_.memory).serialize(), buffer);
    const FilterIndex index = random_() % 2 == 0
                                  ? FilterIndex::open(stored)
                                  : FilterIndex::deserialize(stored, options_.memory);
    std::vector<std::uint64_t> keys = choose_keys();
    keys.resize(1 + random_() % 3);
    const auto check_selection = [&](std::size_t key_count, std::size_t min_hit_count,
                                     auto select) {
      std::vector<std::uint32_t> expected;
      for (std::uint32_t i = 0; i < filters.size(); ++i) {
        if (count_hits(filters[i], std::span(keys).first(key_count)) >= min_hit_count) {
          expected.push_back(i);
        }
      }
      std::vector<std::uint32_t> selected(filters.size());
      selected.resize(select(selected));
      CHECK_RANGES_EQUAL(selected, expected);
    };
    check_selection(1, 1, [&](auto& output) { return index.select_filters(keys[0], output); });
    check_selection(keys.size(), 1,
                    [&](auto& output) { return index.select_filters_any(keys, output); });
    check_selection(keys.size(), keys.size(),
                    [&](auto& output) { return index.select_filters_all(keys, output); });
  }

  void verify(Subject& subject) {
    std::vector<std::uint64_t> keys;
    for (const auto& [key, count] : subject.counts) {
      keys.insert(keys.end(), kIsCounting ? count : 1, key);
    }
    CHECK(count_hits(subject.filter, keys) == keys.size());
    if constexpr (!kHasFixedSize) {
      CHECK(subject.filter.estimate_count() <= keys.size());
      CHECK(subject.filter.estimate_fpr() <= 1.5 * kFpr);
    } else if (!subject.has_extra_bits) {
      F expected = make_empty(subject.filter.size_bytes());
      expected.add_batch(keys);
      CHECK(subject.filter == expected);
    }
    // Repeated merges multiply the counts.
    if (keys.size() > 12'000) subject = {make_empty(choose_size())};
  }

  Random random_;
  Options options_;
  std::vector<Subject> subjects_;
};

}  // namespace

TEST_SUITE_BEGIN("soak");

TEST_CASE_TEMPLATE("random operations lose no key and leak no memory", F, Filter, CountingFilter,
                   SoakParquetFilter, ScalableFilter) {
  Random random(settings.seed);
  for_each_target([&] {
    for (std::uint64_t round = 0; round < 5 * settings.scale; ++round) {
      const std::uint64_t seed = random();
      Options options = kKernelOptions[round % (std::same_as<F, CountingFilter> ? 4 : 5)];
      if (std::same_as<F, ScalableFilter>) options = {.layout = kLayouts[round % 2]};
      TrackingResource memory;
      {
        Soak<F> soak(seed, options, &memory);
        for (int step = 0; step < 200; ++step) {
          INFO("round ", round, ", step ", step);
          soak.run_step();
        }
      }
      CHECK(memory.allocated_bytes == 0);
    }
  });
}

TEST_CASE("random operations on an exact set agree with std::set") {
  Random random(settings.seed);
  for (std::uint64_t round = 0; round < 2 * settings.scale; ++round) {
    detail::ExactSet set({.seed = random()});
    std::set<std::uint64_t> expected_hashes;
    for (int step = 0; step < 200; ++step) {
      INFO("round ", round, ", step ", step);
      Generator generator(random());
      const RandomColumn keys = make_random_column(generator);
      const std::size_t operation = random() % 3;  // Check, check and add, or add.
      std::vector<std::uint8_t> expected = make_bitmap(keys.hashes.size());
      for (std::size_t i = 0; const std::optional<std::uint64_t>& key_hash : keys.hashes) {
        set_bit(expected, i++, key_hash ? expected_hashes.contains(*key_hash) : keys.nulls_pass);
        if (key_hash && operation != 0) expected_hashes.insert(*key_hash);
      }
      std::vector<std::uint8_t> bitmap = make_bitmap(keys.hashes.size(), 0xff);
      if (operation == 0) set.check_batch(keys.column, bitmap);
      if (operation == 1) set.check_and_add_batch(keys.column, bitmap);
      if (operation == 2) {
        set.add_batch(keys.column);
      } else {
        CHECK_RANGES_EQUAL(bitmap, expected);
      }
      if (random() % 10 == 0) set = deserialize_exact_set(serialize_exact_set(set));
      CHECK(set.get_key_count() == expected_hashes.size());
    }
  }
}

TEST_SUITE_END();

}  // namespace test
