// The conversion of float keys, and of any number for a Parquet float column.
#include <cfenv>

#include "parquet_column.hpp"

namespace test::parquet_column {

TEST_SUITE_BEGIN("api");

TEST_CASE("a float equals a Parquet decimal as it does in Filter") {
  const ParquetColumnType cents = make_decimal_type(Physical::int64, 2);
  CHECK(is_stored_as(cents, make_key(-19.99), std::int64_t{-1999}));
  CHECK(is_stored_as(cents, make_key(0.25F), std::int64_t{25}));
  CHECK(is_unrepresentable(cents, make_key(19.999)));
  CHECK(is_unrepresentable(cents, make_key(19.99F)));
  CHECK(is_stored_as(kDouble, make_decimal(-199'900, 4), -19.99));
  CHECK(is_stored_as(kDouble, make_key(Int128{3} << 100), 0x3p100));
  CHECK(is_stored_as(kDouble, make_decimal(1, -22), 1e22));
  // At scale 9, the double's exact value and the decimal that rounds to it are different values.
  CHECK(is_ambiguous(make_fixed_decimal_type(16, 9), make_key(12'345'678'901'234.1)));

  Random random(1);
  for (int i = 0; i < 300; ++i) {
    const auto unscaled = make_random_key<std::int64_t>(random);
    const auto scale = static_cast<int>(random() % 8);
    const double nearest = std::stod(std::format("{}e-{}", unscaled, scale));
    const bool is_equal = hash_decimal({&unscaled, 8}, scale) == hash(nearest);
    CAPTURE(unscaled);
    CAPTURE(scale);
    const ParquetColumnType type = make_decimal_type(Physical::int64, scale);
    if (!is_always_present(type, make_key(nearest))) {
      CHECK(check_blocks(type, make_key(nearest),
                         make_filter_with_stored_value(unscaled).blocks()) == is_equal);
    }
  }
}

TEST_CASE("a Parquet float column rounds a key to nearest, with ties to even") {
  constexpr float kFloatInfinity = std::numeric_limits<float>::infinity();
  CHECK(is_stored_as(kFloat, make_key(0x1p-149), 0x1p-149F));
  CHECK(is_stored_as(kFloat, make_key(0x1p-150), 0.0F));
  CHECK(is_stored_as(kFloat, make_key(0.1), 0.1F));
  CHECK(is_stored_as(kFloat, make_key(-kInfinity), -kFloatInfinity));
  CHECK(is_stored_as(kFloat, make_key(1e300), kFloatInfinity));
  CHECK(is_stored_as(kFloat, make_key((1 << 24) + 1), 0x1p24F));
  CHECK(is_stored_as(kFloat, make_half_float(0x0001), 0x1p-24F));
  CHECK(is_stored_as(kFloat, make_decimal(1, INT32_MAX), 0.0F));
  CHECK(is_stored_as(kFloat, make_decimal(-1, INT32_MIN), -kFloatInfinity));
  CHECK(is_stored_as(kDouble, make_key(0.1F), double{0.1F}));
  CHECK(is_stored_as(kDouble, make_key(INT64_MIN), -0x1p63));
  CHECK(is_stored_as(kDouble, make_key((std::int64_t{1} << 53) + 3), 0x1p53 + 4));
  CHECK(is_stored_as(kDouble, make_key(~detail::UInt128{0}), 0x1p128));
  CHECK(is_stored_as(kFloat16, make_half_float(0x3c00), std::uint16_t{0x3c00}));
  CHECK(is_stored_as(kFloat16, make_key(-65519), std::uint16_t{0xfbff}));
  CHECK(is_stored_as(kFloat16, make_key(65520.0F), std::uint16_t{0x7c00}));
  CHECK(is_stored_as(kFloat16, make_key(2049), std::uint16_t{0x6800}));
}

TEST_CASE("a decimal is rounded to a Parquet float as strtod rounds its text") {
  Random random(1);
  for (int i = 0; i < 1000; ++i) {
    const Int128 unscaled = Int128{make_random_key<std::int64_t>(random)} * (random() >> i % 64);
    const int scale = static_cast<int>(i % 2 == 0 ? random() % 700 - 320 : random() % 40);
    const std::string text = std::format("{}e{}", unscaled, -scale);
    CAPTURE(text);
    CHECK(is_stored_as(kDouble, make_decimal(unscaled, scale), std::strtod(text.c_str(), nullptr)));
    CHECK(is_stored_as(kFloat, make_decimal(unscaled, scale), std::strtof(text.c_str(), nullptr)));
  }
}

TEST_CASE("a FLOAT16 check tries both zeros, and a NaN always checks present at any width") {
  const auto negative_zero = make_filter_with_stored_value(std::uint16_t{0x8000});
  CHECK(check_blocks(kFloat16, make_half_float(0), negative_zero.blocks()));
  CHECK(check_blocks(kFloat16, make_key(0), negative_zero.blocks()));
  CHECK(is_stored_as(kFloat16, make_key(-0.0), std::uint16_t{0x8000}));
  const auto signaling_nan = std::bit_cast<double>(std::uint64_t{0xfff0000000000001});
  for (const ParquetColumnType& type : {kFloat16, kFloat, kDouble}) {
    CHECK(is_always_present(type, make_half_float(0x7c01)));
    CHECK(is_always_present(type, make_key(signaling_nan)));
  }
}

#ifdef __x86_64__
TEST_CASE("Parquet floats do not depend on the CPU's denormal modes") {
  auto floats = ParquetFilter<float>::with_bytes(64);
  auto doubles = ParquetFilter<double>::with_bytes(64);
  floats.add(0x1p-140F);
  doubles.add(0x1p-140);
  const auto zeros = make_filter_with_stored_value(0.0F);
  std::fenv_t environment;
  std::fegetenv(&environment);
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);  // Flush to zero, denormals are zero.
  CHECK(floats.check(0x1p-140));
  CHECK(doubles.check(0x1p-140F));
  CHECK(count_hits(floats, make_key(0x1p-140)) == 1);
  CHECK(count_hits(doubles, make_key(0x1p-140F)) == 1);
  CHECK_FALSE(check_blocks(kFloat, make_key(0x1p-140F), zeros.blocks()));
  CHECK_FALSE(hits_uniform_filter(make_decimal_type(Physical::int32, 2), make_key(5e-324), 0xff));
  std::fesetenv(&environment);
}
#endif

TEST_SUITE_END();

}  // namespace test::parquet_column
