// Measured FPRs. Keys are fixed, so results are too; bounds allow four standard deviations.
#include <functional>

#include "support.hpp"

namespace test {
namespace {

using KeyIndex = std::uint64_t;

// Adds the keys 0 to key_count - 1 of a family, and counts the hits among the next query_count.
template <class F, class Family>
double count_false_positives(F filter, KeyIndex key_count, KeyIndex query_count,
                             const Family& make_key) {
  constexpr KeyIndex kBatchSize = 4096;
  std::vector<decltype(make_key(0))> keys;
  const auto load_keys = [&](KeyIndex first, KeyIndex end) {
    keys.resize(std::min(kBatchSize, end - first));
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = make_key(first + i);
  };
  for (KeyIndex first = 0; first < key_count; first += kBatchSize) {
    load_keys(first, key_count);
    filter.add_batch(keys);
  }
  std::size_t hit_count = 0;
  for (KeyIndex first = key_count; first < key_count + query_count; first += kBatchSize) {
    load_keys(first, key_count + query_count);
    hit_count += count_hits(filter, keys);
  }
  return static_cast<double>(hit_count);
}

template <class F = Filter, class Family>
void check_fpr_bound(std::string_view family_name, double min_fpr, const Family& make_key) {
  for (const double fpr : {0.1, 0.019, 0.01, 1e-3, 1e-4, 1e-5, 1e-6}) {
    if (fpr < min_fpr) break;
    INFO(family_name, ", fpr ", fpr);
    constexpr KeyIndex kKeyCount = 700'001;
    const auto query_count = static_cast<KeyIndex>(std::clamp(2000 / fpr, 2e6, 1e8));
    const double max_hit_count = fpr * static_cast<double>(query_count);
    CHECK(count_false_positives(F::for_fpr(kKeyCount, fpr), kKeyCount, query_count, make_key) <=
          max_hit_count + 4 * std::sqrt(max_hit_count));
  }
}

constexpr auto kMakeSequentialKey = [](KeyIndex i) { return i; };

template <class F>
Shape get_shape(const F& filter) {
  Shape shape = {filter.size_bytes(), filter.k()};
  if constexpr (std::same_as<F, Filter>) shape.layout = filter.get_layout();
  return shape;
}

template <class F>
void check_model_fpr(F filter, KeyIndex key_count, double target_hit_count, double tolerance) {
  const double fpr = F::model_fpr(get_shape(filter), key_count);
  INFO("fpr ", fpr, ", shape ", get_shape(filter));
  const auto query_count = static_cast<KeyIndex>(std::clamp(target_hit_count / fpr, 1e6, 2e8));
  const double expected = fpr * static_cast<double>(query_count);
  CHECK_NEAR(count_false_positives(std::move(filter), key_count, query_count, kMakeSequentialKey),
             expected, tolerance + 4 / std::sqrt(expected));
}

// A weak mixer fails for a few seeds only, so each seed has a bound, and so has their mean.
void check_register_blocked_model(std::string_view family_name,
                                  const std::function<KeyIndex(KeyIndex)>& make_key) {
  constexpr KeyIndex kKeyCount = 1 << 16;
  constexpr KeyIndex kQueryCount = 1 << 18;
  constexpr std::uint64_t kSeedCount = 16;
  for (const std::size_t block_count : {1283U, 2048U}) {
    const Shape shape = {64 * block_count, 4, Layout::register_blocked};
    const double expected = Filter::model_fpr(shape, kKeyCount) * kQueryCount;
    INFO(family_name, ", ", block_count, " blocks");
    double total_hit_count = 0;
    for (std::uint64_t seed = 0; seed < kSeedCount; ++seed) {
      CAPTURE(seed);
      const double hit_count = count_false_positives(
          Filter::with_bytes(shape.size_bytes, {.seed = seed, .layout = shape.layout}), kKeyCount,
          kQueryCount, make_key);
      // The loads of the words add a standard deviation of up to 1.5%.
      CHECK(hit_count <= 1.06 * expected + 4 * std::sqrt(expected));
      total_hit_count += hit_count;
    }
    CHECK_NEAR(total_hit_count / kSeedCount, expected, 0.035);
  }
}

constexpr std::array<KeyIndex, 6> kKeyStrides = {
    3, 1000, 65537, 86'400'000'000, 0x100000001, 0x9e3779b97f4a7c15};

}  // namespace

TEST_CASE("structured keys meet the requested FPR") {
  check_fpr_bound("sequence", 1e-6, kMakeSequentialKey);
  check_fpr_bound("high half", 1e-6, [](KeyIndex i) { return i << 32; });
  check_fpr_bound("packed ids", 1e-6, [](KeyIndex i) { return (i >> 6) << 32 | (i & 63) << 12; });
  check_fpr_bound("timestamps", 1e-6,
                  [](KeyIndex i) { return 1'700'000'000'000'000'000 + i * 1'000'000; });
  check_fpr_bound("prices", 1e-5, [](KeyIndex i) { return static_cast<double>(i) / 100; });
  check_fpr_bound("negative", 1e-4, [](KeyIndex i) { return -static_cast<std::int32_t>(i); });
  check_fpr_bound("one join partition", 1e-4, [](KeyIndex i) { return reference::mix(i) >> 4; });
  check_fpr_bound("two columns", 1e-4, [](KeyIndex i) { return hash_combine(i % 1000, i / 1000); });
  check_fpr_bound("URLs", 1e-4,
                  [](KeyIndex i) { return "https://example.com/item/" + std::to_string(i); });
  for (int shift = 1; shift <= 40; shift += 3) {
    check_fpr_bound(std::format("i << {}", shift), 1e-3, [=](KeyIndex i) { return i << shift; });
  }
  for (const KeyIndex stride : kKeyStrides) {
    check_fpr_bound(std::format("i * {}", stride), 1e-3, [=](KeyIndex i) { return i * stride; });
  }
  check_fpr_bound<ParquetFilter<std::int64_t>>("Parquet", 1e-5, kMakeSequentialKey);
  check_fpr_bound<CountingFilter>("counting", 1e-5, kMakeSequentialKey);
}

TEST_CASE("the register-blocked layout meets its model on structured keys, for many seeds") {
  for (int shift = 0; shift <= 44; shift += 4) {
    check_register_blocked_model(std::format("i << {}", shift),
                                 [=](KeyIndex i) { return i << shift; });
    check_register_blocked_model(std::format("byteswap(i << {})", shift),
                                 [=](KeyIndex i) { return std::byteswap(i << shift); });
  }
  for (const KeyIndex stride : kKeyStrides) {
    check_register_blocked_model(std::format("i * {}", stride),
                                 [=](KeyIndex i) { return i * stride; });
  }
  check_register_blocked_model("packed ids",
                               [](KeyIndex i) { return (i >> 6) << 32 | (i & 63) << 12; });
  check_register_blocked_model("prices",
                               [](KeyIndex i) { return hash(static_cast<double>(i) / 100); });
  check_register_blocked_model(
      "days", [](KeyIndex i) { return hash_time(static_cast<std::int64_t>(i), TimeUnit::days); });
  check_register_blocked_model("two columns",
                               [](KeyIndex i) { return hash_combine(i % 1000, i / 1000); });
}

TEST_CASE("the measured FPR follows the model from 4 to 50 bits per key") {
  constexpr KeyIndex kKeyCount = 2'000'000;
  for (const double bits_per_key : {4, 7, 10, 16, 24, 36, 50}) {
    for (const Layout layout : kLayouts) {
      check_model_fpr(Filter::for_bits_per_key(kKeyCount, bits_per_key, {.layout = layout}),
                      kKeyCount, 1e4, 0.03);
    }
  }
  for (const Options& options : kKernelOptions) {
    check_model_fpr(Filter::for_bits_per_key(kKeyCount, 14, options), kKeyCount, 1e5, 0.01);
  }
  for (const int k : kSupportedK) {
    check_model_fpr(CountingFilter::for_bits_per_key(kKeyCount, 56, {.k = k}), kKeyCount, 1e5,
                    0.01);
  }
  check_model_fpr(ParquetFilter<std::int64_t>::for_bits_per_key(kKeyCount, 14, {.any_size = true}),
                  kKeyCount, 1e5, 0.02);
}

// Too few hash bits, or probes that depend on the block, show only when there are many blocks.
TEST_CASE("tens of millions of keys match the model") {
  constexpr KeyIndex kKeyCount = 40'000'000;
  for (const double fpr : {0.05, 1e-3, 1e-4, 2e-6}) {
    check_model_fpr(Filter::for_fpr(kKeyCount, fpr), kKeyCount, 1e4, 0.01);
  }
  check_model_fpr(Filter::for_fpr(kKeyCount, 0.002, {.layout = Layout::register_blocked}),
                  kKeyCount, 1e4, 0.01);
}

TEST_CASE("a filter of a few blocks meets the FPR as a mean over key sets") {
  constexpr int kSetCount = 4000;
  for (const Layout layout : kLayouts) {
    for (const KeyIndex key_count : {1U, 30U, 55U, 170U}) {
      INFO(key_count, " keys, layout ", layout);
      const auto empty = Filter::for_fpr(key_count, 0.01, {.layout = layout});
      double mean_fpr = 0;
      for (KeyIndex set = 0; set < kSetCount; ++set) {
        Filter filter = empty;
        filter.add_batch(make_sequence(set * key_count, key_count));
        mean_fpr += filter.estimate_fpr() / kSetCount;
      }
      CHECK(mean_fpr <= 0.01);
      // The model adds the probability of 2^-32 that two keys have the same probes, which the
      // blocks cannot show.
      CHECK_NEAR(mean_fpr + static_cast<double>(key_count) * 0x1p-32,
                 Filter::model_fpr(get_shape(empty), key_count), 0.04);
    }
  }
}

TEST_CASE("a counting filter meets its FPR after 200 windows") {
  constexpr KeyIndex kWindow = 100'000;
  for (const double fpr : {0.3, 0.01, 1e-4}) {
    auto filter = CountingFilter::for_fpr(kWindow, fpr);
    filter.add_batch(make_sequence(0, kWindow));
    std::size_t removed_count = 0;
    for (KeyIndex first = 0; first < 200 * kWindow; first += 1000) {
      removed_count += filter.remove_batch(make_sequence(first, 1000));
      filter.add_batch(make_sequence(first + kWindow, 1000));
    }
    CHECK(removed_count == 200 * kWindow);
    CHECK(count_hits(filter, make_sequence(200 * kWindow, kWindow)) == kWindow);
    CHECK(measure_fpr(filter, 40'000'000) <= 1.06 * fpr);
  }
}

}  // namespace test
