// What a key is, and which keys are equal.
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "support.hpp"

namespace test {
namespace {

static_assert(!Key<char> && !Key<bool> && !Key<long double> && !Key<std::nullptr_t> && !Key<int*>);
static_assert(!Batch<std::string> && !Batch<std::string_view> && !Batch<std::vector<char>>);
static_assert(!ParquetKey<std::int64_t, std::int32_t> && !ParquetKey<int, std::string_view>);

// Makes the CPU read and write subnormal floats as zero, as -ffast-math does in a host.
class FlushToZeroScope {
 public:
  FlushToZeroScope() { write_control_register(original_ | kFlushToZeroBits); }
  FlushToZeroScope(const FlushToZeroScope&) = delete;
  FlushToZeroScope& operator=(const FlushToZeroScope&) = delete;
  ~FlushToZeroScope() { write_control_register(original_); }

 private:
#ifdef __x86_64__
  static constexpr std::uint64_t kFlushToZeroBits = 0x8040;  // FTZ and DAZ in MXCSR.
  static std::uint64_t read_control_register() { return _mm_getcsr(); }
  static void write_control_register(std::uint64_t bits) {
    _mm_setcsr(static_cast<unsigned>(bits));
  }
#else
  static constexpr std::uint64_t kFlushToZeroBits = 0x1080000;  // FZ and FZ16 in FPCR.
  static std::uint64_t read_control_register() {
    std::uint64_t bits = 0;  // NOLINT(misc-const-correctness)
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void write_control_register(std::uint64_t bits) {
    asm volatile("msr fpcr, %0" ::"r"(bits));
  }
#endif
  std::uint64_t original_ = read_control_register();
};

template <class F, class T>
void check_subnormal_keys(F filter, const std::vector<T>& keys) {
  F flushed_filter = filter;
  filter.add_batch(keys);
  const FlushToZeroScope scope;
  volatile T probe = keys[0];
  REQUIRE(probe * 2 == 0);
  CHECK(count_hits(filter, keys) == keys.size());
  CHECK(count_hits(filter, std::span(keys).first(5)) == 5);
  for (const T key : keys) CHECK(filter.check(key));
  flushed_filter.add(keys[0]);
  flushed_filter.add_batch(keys);
  CHECK(flushed_filter == filter);
}

}  // namespace

TEST_SUITE_BEGIN("api");

TEST_CASE("equal integers, floats and strings are one key") {
  CHECK(hash(std::int8_t{-1}) == hash(std::int64_t{-1}));
  CHECK(hash(std::int16_t{-300}) == hash(-300.0F));
  CHECK(hash(std::uint8_t{255}) == hash(255L));
  CHECK(hash(std::uint8_t{255}) != hash(std::int8_t{-1}));
  CHECK(hash(42) == hash(42.0));
  CHECK(hash(0.0) == hash(-0.0F));
  CHECK(hash(0.1F) == hash(static_cast<double>(0.1F)));
  CHECK(hash(0.1F) != hash(0.1));
  CHECK(hash(std::uint64_t{1} << 63) == hash(0x1p63));
  CHECK(hash(std::numeric_limits<std::int64_t>::min()) == hash(-0x1p63));
  CHECK(hash(std::nan("1")) == hash(-std::nanf("77")));
  const std::string text = "caf\xc3\xa9";
  CHECK(hash(text) == hash(text.c_str()));
  CHECK(hash(text) == hash(std::as_bytes(std::span(text))));
}

TEST_CASE("the empty string is a key") {
  auto filter = Filter::for_fpr(10, 1e-6);
  CHECK_FALSE(filter.check(""));
  filter.add(std::string_view());
  CHECK(filter.check(""));
}

TEST_CASE("a constant char array ends at its first zero byte, or at its bound") {
  GuardPageBuffer memory;
  const std::string_view text = "0123456789abcdef";
  const auto& unterminated =
      *reinterpret_cast<const char (*)[16]>(memory.copy_to_tail(text).data());
  CHECK(hash(unterminated) == hash(text));
  const char padded[16] = "abc";
  CHECK(hash(padded) == hash(std::string_view("abc")));

  auto filter = Filter::for_fpr(10, 1e-6);
  filter.add_batch(Column::fixed_width(text, 16));
  CHECK(filter.check(unterminated));
  auto parquet = ParquetFilter<std::string_view>::with_bytes(64);
  parquet.add(unterminated);
  CHECK(parquet.check(unterminated));
  CHECK(parquet.check(text));
}

TEST_CASE("one hash serves filters of any size and seed") {
  const std::uint64_t key_hash = hash("alice");
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    auto filter =
        Filter::for_fpr(1 + 100 * seed, 1e-3, {.seed = seed, .layout = kLayouts[seed % 2]});
    CHECK_FALSE(filter.check(key_hash));
    filter.add("alice");
    filter.prefetch(key_hash);
    CHECK(filter.check(key_hash));
  }
  const auto keys = make_sequence(0, 100);
  CHECK_FALSE(std::ranges::equal(make_filter_with_keys(keys, 640).blocks(),
                                 make_filter_with_keys(keys, 640, {.seed = 1}).blocks()));
}

TEST_CASE("subnormal floats stay the same keys when the host flushes them to zero") {
  std::vector<float> floats;
  std::vector<double> doubles;
  for (std::uint32_t i = 1; i <= 100; ++i) {
    floats.push_back(std::bit_cast<float>(i * i * i | i << 31));
    doubles.push_back(std::bit_cast<double>(std::uint64_t{i} << i % 45 | std::uint64_t{i} << 63));
  }
  for_each_target([&] {
    for (const Layout layout : kLayouts) {
      check_subnormal_keys(Filter::with_bytes(4096, {.layout = layout}), floats);
      check_subnormal_keys(Filter::with_bytes(4096, {.layout = layout}), doubles);
    }
    check_subnormal_keys(ParquetFilter<float>::with_bytes(4096), floats);
    check_subnormal_keys(ParquetFilter<double>::with_bytes(4096), floats);
    check_subnormal_keys(ParquetFilter<double>::with_bytes(4096), doubles);

    std::vector<std::uint16_t> half_floats(1023);
    std::ranges::iota(half_floats, std::uint16_t{1});
    const Filter filter = make_filter_with_keys(Column::from_half_floats(half_floats), 16384);
    const FlushToZeroScope scope;
    CHECK(count_hits(filter, Column::from_half_floats(half_floats)) == half_floats.size());
  });
}

TEST_SUITE_END();

}  // namespace test
