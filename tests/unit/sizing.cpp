// The sizing calls and the FPR models.
#include "support.hpp"

namespace test {
namespace {

double compute_binomial(int n, int r) {
  double result = 1;
  for (int i = 0; i < r; ++i) result = result * (n - i) / (i + 1);
  return result;
}

// Returns the FPR, for each number of keys, of a block in which a key sets any k distinct bits.
std::vector<double> compute_ideal_block_fprs(int k) {
  const auto state_count = static_cast<std::size_t>(k) + 1;
  // State i is that i of an absent key's bits are set. One more key sets `gain` of the others.
  std::vector transitions(state_count, std::vector<double>(state_count));
  for (std::size_t state = 0; state < state_count; ++state) {
    const int clear_count = k - static_cast<int>(state);
    for (int gain = 0; gain <= clear_count; ++gain) {
      transitions[state][state + static_cast<std::size_t>(gain)] =
          compute_binomial(clear_count, gain) * compute_binomial(512 - clear_count, k - gain) /
          compute_binomial(512, k);
    }
  }
  std::vector<double> probabilities(state_count);
  probabilities[0] = 1;
  std::vector<double> fprs;
  while (fprs.size() < 250) {
    fprs.push_back(probabilities.back());
    std::vector<double> next(state_count);
    for (std::size_t from = 0; from < state_count; ++from) {
      for (std::size_t to = from; to < state_count; ++to) {
        next[to] += probabilities[from] * transitions[from][to];
      }
    }
    probabilities = next;
  }
  return fprs;
}

// Returns the mean of `values[n]` where n has a Poisson distribution.
double average_over_poisson(const std::vector<double>& values, double mean) {
  double sum = 0;
  double probability = std::exp(-mean);
  for (double count = 1; const double value : values) {
    sum += probability * value;
    probability *= mean / count++;
  }
  return sum;
}

// Returns the bits per key that the ideal block with the best k needs.
double find_optimal_bits_per_key(double fpr) {
  static const auto kBlockFprs = [] {
    std::vector<std::vector<double>> fprs;
    for (int k = 2; k <= 20; ++k) fprs.push_back(compute_ideal_block_fprs(k));
    return fprs;
  }();
  double lower_bound = 4;
  double upper_bound = 60;
  while (upper_bound - lower_bound > 1e-4) {
    const double bits = (lower_bound + upper_bound) / 2;
    const bool meets_fpr = std::ranges::any_of(kBlockFprs, [&](const std::vector<double>& fprs) {
      return average_over_poisson(fprs, 512 / bits) <= fpr;
    });
    (meets_fpr ? upper_bound : lower_bound) = bits;
  }
  return upper_bound;
}

}  // namespace

TEST_SUITE_BEGIN("accuracy");

TEST_CASE("for_fpr meets the model within 6% of the best possible block, plus one block") {
  Random random(1);
  for (int step = 0; step <= 100; ++step) {
    const double fpr = std::pow(10, -1 - step / 20.0);
    const double optimal_bits_per_key = find_optimal_bits_per_key(fpr);
    const int k = Filter::shape_for_fpr(1'000'000, fpr).k;
    for (std::uint64_t scale = 3; scale < 1'000'000'000; scale *= 5) {
      const std::uint64_t key_count = 1 + random() % scale;
      INFO(key_count, " keys, fpr ", fpr);
      const Shape shape = Filter::shape_for_fpr(key_count, fpr);
      CHECK(Filter::model_fpr(shape, key_count) <= fpr);
      CHECK(static_cast<double>(shape.size_bytes) <=
            1.06 * optimal_bits_per_key * static_cast<double>(key_count) / 8 + 64);
      CHECK(shape.k == k);
    }
  }
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("api");

TEST_CASE("the register-blocked model is that of four 16-bit lanes in a word") {
  std::vector<double> word_fprs(100);
  for (double key_count = 0; double& fpr : word_fprs) {
    fpr = std::pow(1 - std::pow(15.0 / 16, key_count++), 4);
  }
  for (const std::uint64_t bits_per_key : {4U, 8U, 10U, 16U, 32U}) {
    CHECK_NEAR(Filter::model_fpr({bits_per_key << 20, 4, Layout::register_blocked}, 8 << 20),
               average_over_poisson(word_fprs, 64.0 / static_cast<double>(bits_per_key)), 1e-4);
  }
}

TEST_CASE("register-blocked sizing meets the FPR near the minimum size") {
  Random random(2);
  for (const double fpr : {0.3, 0.05, 0.02, 0.01, 0.001}) {
    for (std::uint64_t scale = 3; scale < 1'000'000'000; scale *= 20) {
      const std::uint64_t key_count = 1 + random() % scale;
      INFO(key_count, " keys, fpr ", fpr);
      Shape shape = Filter::shape_for_fpr(key_count, fpr, {.layout = Layout::register_blocked});
      CHECK(shape == Shape{shape.size_bytes, 4, Layout::register_blocked});
      CHECK(Filter::model_fpr(shape, key_count) <= fpr);
      if (key_count < 100'000) continue;
      shape.size_bytes = shape.size_bytes / 64 * 94 / 100 * 64;
      CHECK(Filter::model_fpr(shape, key_count) > fpr);
    }
  }
}

TEST_CASE("the register-blocked layout throws invalid_argument for unsupported settings") {
  const Options options = {.layout = Layout::register_blocked};
  CHECK_ERROR(Filter::for_fpr(1000, 1e-4, options), invalid_argument, "0.001", "cache_line");
  CHECK_ERROR(Filter::with_bytes(64, {.k = 8, .layout = options.layout}), invalid_argument, "8",
              "4");
  CHECK_ERROR(Filter::model_fpr({64, 8, options.layout}, 1), invalid_argument, "8", "4");
  CHECK_ERROR(CountingFilter::with_bytes(64, options), invalid_argument, "layout");
  CHECK_ERROR(CountingFilter::for_fpr(1000, 0.01, options), invalid_argument, "layout");
  CHECK(Filter::with_bytes(64, options).k() == 4);
  CHECK(Filter::for_bits_per_key(1000, 40, options).k() == 4);
}

TEST_CASE_TEMPLATE("extreme requests give a working filter or a clear error", F, Filter,
                   CountingFilter, ParquetFilter<std::int64_t>, ClassicFilter) {
  for (const std::uint64_t key_count : {std::uint64_t{0}, std::uint64_t{1}, ~std::uint64_t{0}}) {
    CAPTURE(key_count);
    for (const double fpr : {0.0, 1.0, -0.5, std::nan("")}) {
      CHECK_ERROR(F::for_fpr(key_count, fpr), invalid_argument, "fpr", "(0, 1)");
    }
    for (const double bits_per_key : {0.0, -1.0, std::nan(""), HUGE_VAL}) {
      CHECK_ERROR(F::for_bits_per_key(key_count, bits_per_key), invalid_argument, "bits_per_key",
                  "finite");
    }
    CHECK_ERROR(F::for_fpr(key_count, 1e-30), invalid_argument, "1e-30");
    for (const double fpr : {0.99, 0.01}) {
      if (key_count > 1) {
        CHECK_ERROR(F::for_fpr(key_count, fpr), invalid_argument, std::to_string(key_count));
        continue;
      }
      F filter = F::for_fpr(key_count, fpr);
      CHECK(filter.size_bytes() <= 64);
      CHECK_FALSE(filter.check(5));
      filter.add(5);
      CHECK(filter.check(5));
    }
  }
  CHECK_ERROR(F::for_bits_per_key(std::uint64_t{1} << 40, 10), invalid_argument, "limit");
}

TEST_CASE("the caller can set k and the size") {
  CHECK(Filter::with_bytes(6400).size_bytes() == 6400);
  CHECK(Filter::with_bytes(65, {.k = 12}).size_bytes() == 128);
  CHECK(Filter::with_bytes(0, {.k = 12}).k() == 12);
  const Shape shape = Filter::shape_for_fpr(100'000, 1e-4, {.k = 4});
  CHECK(shape.k == 4);
  CHECK(Filter::model_fpr(shape, 100'000) <= 1e-4);
  CHECK_NEAR(Filter::for_bits_per_key(1'000'000, 10).size_bytes(), 1'250'000, 0.002);
  CHECK(Filter::for_bits_per_key(1000, 5).k() == 4);
  CHECK(Filter::for_bits_per_key(1000, 40).k() == 16);
  CHECK_ERROR(Filter::with_bytes(64, {.k = 7}), invalid_argument, "options.k", "7");
  CHECK_ERROR(Filter::with_bytes(kMaxBytes + 1), invalid_argument, "33285996545", "33285996544");
  CHECK_ERROR(Filter::model_fpr({100, 8}, 1), invalid_argument, "100");
}

TEST_SUITE_END();

}  // namespace test
