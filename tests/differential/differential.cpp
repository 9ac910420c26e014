#include "differential.hpp"

#include <filters.hpp>
#include <mismatch.hpp>

#include "random_column.hpp"

namespace test {
namespace {

// The results that a batch call must give.
struct ExpectedResults {
  std::vector<std::uint8_t> bitmap;
  std::vector<std::uint8_t> bools;
  std::vector<std::uint32_t> rows;
};

class Comparison {
 public:
  explicit Comparison(Generator& generator)
      : generator_(generator), keys_(make_random_column(generator)) {}

  void run() {
    compare_hashes();
    if (generator_.choose_one_in(4)) compare_runtime_filter();
    const auto block_count = generator_.choose_from<std::size_t>({1, 3, 37, 37, 200, 200, 9001});
    const std::size_t subject = generator_.choose_index(kKernelOptions.size() + 3);
    // The register-blocked layout is last, and CountingFilter does not support it.
    Options options =
        kKernelOptions[subject < kKernelOptions.size() ? subject : generator_.choose_index(4)];
    options.seed = generator_.choose_one_in(2) ? 0 : generator_.random();
    generator_.description +=
        std::format("subject {}, {} blocks, k {}", subject, block_count, options.k);
    if (subject < kKernelOptions.size()) {
      compare_filter(Filter::with_bytes(64 * block_count, options));
    } else if (subject < kKernelOptions.size() + 2) {
      compare_counting_filter(CountingFilter::with_bytes(64 * block_count, options));
    } else {
      compare_growing_filters(
          {.seed = options.seed, .layout = kLayouts[generator_.choose_index(2)]});
    }
  }

 private:
  static void require_match(std::string_view call, const std::string& mismatch) {
    if (!mismatch.empty()) throw std::logic_error(std::format("{}: {}", call, mismatch));
  }

  static void require_count(std::string_view call, std::size_t actual, std::size_t expected) {
    if (actual != expected) {
      throw std::logic_error(std::format("{}: returned {}, expected {}", call, actual, expected));
    }
  }

  void for_each_hash(detail::FunctionRef<void(std::uint64_t)> visit) const {
    for (const std::optional<std::uint64_t>& key_hash : keys_.hashes) {
      if (key_hash) visit(*key_hash);
    }
  }

  [[nodiscard]] ExpectedResults compute_results(detail::FunctionRef<bool(std::uint64_t)> check,
                                                bool has_null = true) const {
    ExpectedResults results{make_bitmap(keys_.hashes.size()), {}, {}};
    for (std::size_t i = 0; const std::optional<std::uint64_t>& key_hash : keys_.hashes) {
      const bool is_hit = key_hash ? check(*key_hash) : keys_.nulls_pass && has_null;
      set_bit(results.bitmap, i, is_hit);
      results.bools.push_back(is_hit);
      if (is_hit) results.rows.push_back(keys_.rows[i]);
      ++i;
    }
    return results;
  }

  void compare_bytes(std::string_view call, const std::vector<std::uint8_t>& expected_bytes,
                     std::size_t expected_count,
                     detail::FunctionRef<std::size_t(std::span<std::uint8_t>)> invoke) {
    const auto output = generator_.allocate<std::uint8_t>(expected_bytes.size());
    std::ranges::fill(output, 0xa5);
    const std::size_t count = invoke(output);
    require_match(call, describe_byte_mismatch(output, expected_bytes));
    require_count(call, count, expected_count);
  }

  // Half of the time, the output overwrites the selection.
  void compare_rows(
      std::string_view call, const ExpectedResults& expected,
      detail::FunctionRef<std::size_t(const Column&, std::span<std::uint32_t>)> invoke) {
    const auto output = output_buffer_.copy_to_tail(keys_.rows);
    const bool is_in_place = keys_.has_selection && generator_.choose_one_in(2);
    const std::size_t count =
        invoke(is_in_place ? keys_.column.with_selection(output) : keys_.column, output);
    require_count(call, count, expected.rows.size());
    require_match(call, describe_range_mismatch(output.first(count), expected.rows));
  }

  void compare_hashes() {
    std::vector<std::uint64_t> expected;
    expected.reserve(keys_.hashes.size());
    for (const auto& key_hash : keys_.hashes) expected.push_back(key_hash.value_or(kNullHash));
    const auto output = output_buffer_.get_tail<std::uint64_t>(expected.size());
    hash_batch({keys_.column}, output);
    require_match("hash_batch", describe_range_mismatch(output, expected));
    for (std::uint64_t& key_hash : expected) key_hash += reference::mix(key_hash);
    hash_batch({keys_.column, keys_.column}, output);
    require_match("hash_batch of two columns", describe_range_mismatch(output, expected));
  }

  // Adds about half of the keys one at a time, and compares the checks.
  template <class F>
  ExpectedResults compare_checks(F& filter, auto& expected_filter) {
    for_each_hash([&](std::uint64_t key_hash) {
      if (reference::mix(key_hash) % 2 == 0) return;
      filter.add(key_hash);
      expected_filter.add(key_hash);
    });
    const ExpectedResults expected =
        compute_results([&](std::uint64_t key_hash) { return expected_filter.check(key_hash); });
    const std::size_t hit_count = expected.rows.size();
    compare_bytes("check_batch", expected.bitmap, hit_count,
                  [&](auto output) { return filter.check_batch(keys_.column, output); });
    compare_bytes("check_batch_bools", expected.bools, hit_count,
                  [&](auto output) { return filter.check_batch_bools(keys_.column, output); });
    compare_rows("select", expected,
                 [&](const Column& keys, auto output) { return filter.select(keys, output); });
    if constexpr (!std::same_as<F, ScalableFilter>) {
      std::vector<std::uint8_t> bitmaps = expected.bitmap;
      bitmaps.append_range(expected.bitmap);
      const std::array<typename F::View, 2> views = {filter, filter};
      compare_bytes("check_filters_batch", bitmaps, 2 * hit_count,
                    [&](auto output) { return check_filters_batch(views, keys_.column, output); });
    }
    return expected;
  }

  void compare_filter(Filter filter) {
    reference::Filter expected_filter = make_reference(filter);
    const ExpectedResults checked = compare_checks(filter, expected_filter);
    compare_bytes("check_batch_concurrent", checked.bitmap, checked.rows.size(),
                  [&](auto output) { return filter.check_batch_concurrent(keys_.column, output); });
    compare_rows("select_concurrent", checked, [&](const Column& keys, auto output) {
      return filter.select_concurrent(keys, output);
    });

    const ExpectedResults added = compute_results([&](std::uint64_t key_hash) {
      const bool was_present = expected_filter.check(key_hash);
      expected_filter.add(key_hash);
      return was_present;
    });
    const auto compare_blocks = [&](std::string_view call, const Filter& actual) {
      require_match(call, describe_byte_mismatch(actual.blocks(), expected_filter.get_blocks()));
    };
    Filter copy = filter;
    copy.add_batch(keys_.column);
    compare_blocks("add_batch", copy);
    copy = filter;
    copy.add_batch_concurrent(keys_.column);
    compare_blocks("add_batch_concurrent", copy);
    copy = filter;
    compare_bytes("check_and_add_batch", added.bitmap, added.rows.size(),
                  [&](auto output) { return copy.check_and_add_batch(keys_.column, output); });
    compare_blocks("blocks after check_and_add_batch", copy);
    compare_bytes(
        "check_and_add_batch_concurrent", added.bitmap, added.rows.size(),
        [&](auto output) { return filter.check_and_add_batch_concurrent(keys_.column, output); });
    compare_blocks("blocks after check_and_add_batch_concurrent", filter);
  }

  void compare_counting_filter(CountingFilter filter) {
    reference::CountingFilter expected_filter = make_reference(filter);
    compare_checks(filter, expected_filter);
    filter.add_batch(keys_.column);
    for_each_hash([&](std::uint64_t key_hash) { expected_filter.add(key_hash); });
    require_match("add_batch",
                  describe_byte_mismatch(filter.blocks(), expected_filter.get_blocks()));
    // The second round also removes keys that are absent, or are false positives.
    for (int round = 0; round < 2; ++round) {
      std::size_t removed_count = 0;
      for_each_hash(
          [&](std::uint64_t key_hash) { removed_count += expected_filter.remove(key_hash); });
      require_count("remove_batch", filter.remove_batch(keys_.column), removed_count);
      require_match("blocks after remove_batch",
                    describe_byte_mismatch(filter.blocks(), expected_filter.get_blocks()));
    }
  }

  // The reference has no growing filters, so these are compared with calls for single hashes.
  void compare_growing_filters(const Options& options) {
    auto filter = ScalableFilter::for_fpr(64, 0.05, options);
    ScalableFilter expected_filter = filter;
    compare_checks(filter, expected_filter);
    const ExpectedResults added = compute_results(
        [&](std::uint64_t key_hash) { return expected_filter.check_and_add(key_hash); });
    ScalableFilter copy = filter;
    copy.add_batch(keys_.column);
    require_match("add_batch",
                  describe_byte_mismatch(copy.serialize(), expected_filter.serialize()));
    compare_bytes("check_and_add_batch", added.bitmap, added.rows.size(),
                  [&](auto output) { return filter.check_and_add_batch(keys_.column, output); });

    FilterBuilder builder(0.01, options);
    FilterBuilder expected_builder = builder;
    builder.add_batch(keys_.column);
    for_each_hash([&](std::uint64_t key_hash) { expected_builder.add(key_hash); });
    require_match("build_filter",
                  describe_byte_mismatch(builder.build_filter().serialize(),
                                         expected_builder.build_filter().serialize()));
  }

  // Its batch calls are compared with its calls for single hashes.
  void compare_runtime_filter() {
    const auto max_bytes = generator_.choose_from<std::uint64_t>({kNoByteLimit, kNoByteLimit, 900});
    FilterBuilder whole(0.01, {}, max_bytes);
    FilterBuilder half = whole;
    whole.add_batch(keys_.column);
    const RuntimeFilter whole_filter = whole.build_runtime_filter();
    require_count("has_null", whole_filter.has_null(),
                  std::ranges::contains(keys_.hashes, std::optional<std::uint64_t>()));
    const bool keeps_small_hashes = generator_.choose_one_in(2);  // Those make a bitmap.
    for_each_hash([&](std::uint64_t key_hash) {
      const auto key = static_cast<std::int64_t>(key_hash);
      require_count("check", whole_filter.check(key) && whole_filter.check_range(key, key), 1);
      if (keeps_small_hashes ? key_hash + 999 < 99'999 : reference::mix(key_hash) % 2 == 0) {
        half.add(key);
      }
    });

    for (const RuntimeFilter& filter : {whole_filter, half.build_runtime_filter()}) {
      const ExpectedResults expected = compute_results(
          [&](std::uint64_t key_hash) { return filter.check(key_hash); }, filter.has_null());
      compare_bytes("RuntimeFilter::check_batch", expected.bitmap, expected.rows.size(),
                    [&](auto output) { return filter.check_batch(keys_.column, output); });
      compare_rows("RuntimeFilterProbe::select", expected, [&](const Column& keys, auto output) {
        return RuntimeFilterProbe(RuntimeFilter::deserialize(filter.serialize()))
            .select(keys, output);
      });
      RuntimeFilterProbe probe(filter);
      probe.set_dictionary(keys_.column);
      std::vector<std::uint32_t> rows(keys_.hashes.size());
      std::ranges::iota(rows, 0U);
      rows.resize(probe.select_by_dictionary(std::vector(rows), rows));
      for (std::uint32_t& row : rows) row = keys_.rows[row];
      require_match("select_by_dictionary", describe_range_mismatch(rows, expected.rows));
    }

    FilterBuilder pairs(0.01);
    pairs.add_rows({keys_.column, keys_.column});
    compare_rows(
        "select_rows", compute_results([](std::uint64_t) { return true; }),
        [&](const Column& keys, auto output) {
          return RuntimeFilterProbe(pairs.build_runtime_filter()).select_rows({keys, keys}, output);
        });
  }

  Generator& generator_;
  RandomColumn keys_;
  GuardPageBuffer output_buffer_;
};

}  // namespace

std::string find_reference_mismatch(std::uint64_t seed, std::span<const std::uint8_t> script) {
  Generator generator(seed, script);
  try {
    Comparison(generator).run();
  } catch (const std::exception& error) {
    return std::format("{} [{}, seed {}: {}]", error.what(), active_target(), seed,
                       generator.description);
  }
  return {};
}

}  // namespace test
