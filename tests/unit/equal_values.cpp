// Equal numbers and instants are one key, whatever their width, scale or unit.
#include "support.hpp"

namespace test {
namespace {

using reference::Int128;
using reference::UInt128;

// Returns each of `values` as a little-endian integer of `width` bytes.
std::vector<std::uint8_t> encode_decimals(const std::vector<Int128>& values, std::size_t width) {
  std::vector<std::uint8_t> bytes;
  for (const Int128 value : values) {
    for (std::size_t i = 0; i < width; ++i) {
      bytes.push_back(static_cast<std::uint8_t>(value >> std::min<std::size_t>(8 * i, 127)));
    }
  }
  return bytes;
}

std::uint64_t hash_unscaled(Int128 unscaled, std::int32_t scale) {
  const std::vector<std::uint8_t> bytes = encode_decimals({unscaled}, 16);
  return hash_decimal(bytes, scale);
}

template <class To>
std::vector<To> multiply_all(const std::vector<std::int64_t>& values, To factor) {
  std::vector<To> products;
  products.reserve(values.size());
  for (const std::int64_t value : values) products.push_back(static_cast<To>(value) * factor);
  return products;
}

std::vector<std::int64_t> make_signed_values(std::uint64_t limit) {
  Random random(1);
  std::vector<std::int64_t> values(300);
  for (std::int64_t& value : values) {
    value = static_cast<std::int64_t>((random() % limit) >> random() % 20);
    if (random() % 2 == 0) value = -value;
  }
  return values;
}

void check_same_keys(const Column& left, const Column& right) {
  CHECK_BYTES_EQUAL(make_filter_with_keys(left, 4096).blocks(),
                    make_filter_with_keys(right, 4096).blocks());
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("a decimal is one key at any width and scale") {
  for_each_target([] {
    // The largest values have 18 digits, as in DECIMAL(18, 2).
    for (const std::uint64_t limit : {30'000ULL, 1'000'000'000ULL, 1'000'000'000'000'000'000ULL}) {
      const std::vector<std::int64_t> cents = make_signed_values(limit);
      const auto original = encode_decimals(multiply_all<Int128>(cents, 1), 8);
      for (const std::size_t width : {2U, 4U, 8U, 16U, 32U}) {
        const Int128 max_value = (Int128{1} << std::min<std::size_t>(8 * width - 1, 123)) - 1;
        Int128 factor = 1;
        for (int scale = 2; factor <= max_value / Int128{limit}; ++scale, factor *= 10) {
          INFO("width ", width, ", scale ", scale);
          const auto rescaled = encode_decimals(multiply_all(cents, factor), width);
          check_same_keys(Column::from_decimals(rescaled, width, scale),
                          Column::from_decimals(original, 8, 2));
        }
      }
    }
  });
}

TEST_CASE("decimals that a large scale pads with zeros match the reference") {
  for_each_target([] {
    for (const std::int32_t scale : {1, 10, 18, 22}) {
      for (const int zero_count : {1, 8, 10, 16, 19}) {
        Int128 padding = 1;
        for (int i = 0; i < zero_count; ++i) padding *= 10;
        auto values = multiply_all(make_signed_values(std::uint64_t{1} << 62), padding);
        values.back() = Int128{3} << 70;  // It has the factors of 2, but no decimal zero.
        const std::vector<std::uint8_t> bytes = encode_decimals(values, 16);
        std::vector<std::uint64_t> hashes(values.size());
        hash_batch({Column::from_decimals(bytes, 16, scale)}, hashes);
        std::vector<std::uint64_t> expected;
        expected.reserve(values.size());
        for (const Int128 value : values) {
          expected.push_back(reference::hash_decimal(encode_decimals({value}, 16), scale));
        }
        CHECK(hashes == expected);
      }
    }
  });
}

TEST_CASE("wide integers and whole decimals equal the 64-bit integer") {
  for_each_target([] {
    const std::vector<std::int64_t> integers = make_signed_values(INT64_MAX);
    check_same_keys(multiply_all<Int128>(integers, 1), integers);
    check_same_keys(
        Column::from_decimals(encode_decimals(multiply_all<Int128>(integers, 1000), 32), 32, 3),
        integers);
    const std::vector<std::int64_t> thousands = make_signed_values(1'000'000);
    check_same_keys(Column::from_decimals(std::as_bytes(std::span(thousands)), 8, -3),
                    multiply_all<std::int64_t>(thousands, 1000));
  });
  CHECK(hash(Int128{-5}) == hash(-5));
  CHECK(hash(UInt128{UINT64_MAX}) == hash(UINT64_MAX));
  CHECK(hash(UInt128{1} << 64) == hash(0x1p64));
  CHECK(hash(UInt128{1} << 127) == hash(0x1p127));
  CHECK(hash(-(Int128{3} << 100)) == hash(-0x3p100));
  CHECK(hash((UInt128{1} << 100) + 1) == hash((Int128{1} << 100) + 1));
  CHECK(hash((UInt128{1} << 64) + 1) != hash(1));
  CHECK(hash(~UInt128{0}) != hash(Int128{-1}));
}

TEST_CASE("a decimal equals the float of the same value") {
  CHECK(hash_unscaled(25, 1) == hash(2.5F));
  CHECK(hash_unscaled(-125'000, 6) == hash(-0.125));
  CHECK(hash_unscaled(1999, 2) == hash(19.99));
  CHECK(hash_unscaled(1999, 2) != hash_unscaled(1999, 3));
  CHECK(hash_unscaled(1, -22) == hash(1e22));
  CHECK(hash_unscaled(0, 77) == hash(0));
  CHECK(hash_decimal({}, 5) == hash(0));
}

TEST_CASE("hash_decimal matches the reference at any length and scale") {
  Random random(2);
  for (int round = 0; round < 600; ++round) {
    const auto unscaled =
        make_random_keys<std::uint8_t>(random, 1 + random() % (round % 10 == 0 ? 100 : 20));
    const auto scale =
        std::array{0, static_cast<int>(random() % 60) - 20, INT32_MAX, INT32_MIN}[random() % 4];
    INFO(unscaled.size(), " bytes, scale ", scale);
    CHECK(hash_decimal(unscaled, scale) == reference::hash_decimal(unscaled, scale));
  }
  // 5^n / 10^n is the double 2^-n, and 10^n is a double only up to n = 22.
  Int128 power_of_5 = 1;
  for (int exponent = 1; exponent <= 54; ++exponent) {
    CAPTURE(exponent);
    power_of_5 *= 5;
    CHECK(hash_unscaled(power_of_5, exponent) == hash(std::ldexp(1.0, -exponent)));
    CHECK(hash_unscaled(1, -exponent) == reference::hash_decimal({1}, -exponent));
    CHECK(hash_unscaled(1, exponent) == reference::hash_decimal({1}, exponent));
  }
  for (const Int128 unscaled : {999'999'999'999'999, 1'000'000'000'000'001}) {
    CHECK(hash_unscaled(unscaled, 2) == reference::hash_decimal(encode_decimals({unscaled}, 8), 2));
  }
}

TEST_CASE("an instant is one key in any unit") {
  for_each_target([] {
    const std::vector<std::int64_t> days = make_signed_values(100'000);
    const auto days32 = multiply_all<std::int32_t>(days, 1);
    std::int64_t units_per_day = 86'400;
    for (const TimeUnit unit : {TimeUnit::seconds, TimeUnit::milliseconds, TimeUnit::microseconds,
                                TimeUnit::nanoseconds}) {
      CAPTURE(unit);
      check_same_keys(Column::from_times(multiply_all(days, units_per_day), unit),
                      Column::from_times(days32, TimeUnit::days));
      CHECK(hash_time(-3 * units_per_day, unit) == hash_time(-3, TimeUnit::days));
      units_per_day *= 1000;
    }
  });
  // The year 9999 is past the range of 64-bit nanoseconds.
  CHECK(hash_time(253'402'300'799, TimeUnit::seconds) ==
        hash_time(253'402'300'799'000'000, TimeUnit::microseconds));
  CHECK(hash_time(1, TimeUnit::seconds) != hash_time(1, TimeUnit::milliseconds));
}

TEST_CASE("every half float equals the double that it widens to") {
  std::vector<std::uint16_t> bits(65536);
  std::ranges::iota(bits, std::uint16_t{0});
  std::vector<std::uint64_t> expected;
  expected.reserve(bits.size());
  for (const std::uint16_t value : bits) {
    expected.push_back(reference::hash(reference::widen_half_float(value)));
  }
  for_each_target([&] {
    std::vector<std::uint64_t> hashes(bits.size());
    hash_batch({Column::from_half_floats(bits)}, hashes);
    CHECK_RANGES_EQUAL(hashes, expected);
  });
}

TEST_SUITE_END();

}  // namespace test
