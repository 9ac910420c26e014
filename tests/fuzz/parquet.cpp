// Fuzzes the parser of Parquet's filter header.
#include <bloomline/parquet.hpp>

#include "check_round_trip.hpp"

namespace test {
namespace {

using FuzzedFilter = ParquetFilter<std::int64_t>;

void check_parquet_bytes(Bytes bytes) {
  check_round_trip<FuzzedFilter>(bytes);
  std::size_t stored_size = 0;
  if (catch_error([&] { stored_size = parquet_stored_size(bytes); })) return;
  const auto fails_to_open = [&](std::size_t size) {
    return catch_error([&] { static_cast<void>(FuzzedFilter::View::open(bytes, size)); })
        .has_value();
  };
  require(fails_to_open(stored_size) == (stored_size > bytes.size()));
  require(fails_to_open(stored_size + 32));
}

}  // namespace
}  // namespace test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const bloomline::Bytes input(data, size);
  test::check_parquet_bytes(input);

  // The input again as further fields of a valid header, which mutation would take long to find.
  std::vector<std::byte> bytes = test::FuzzedFilter::with_bytes(32).serialize();
  bytes.insert(bytes.end() - 33, input.begin(), input.end());
  test::check_parquet_bytes(bytes);
  return 0;
}
