// Fuzzes the parsers of the stored format.
#include <stored_bytes.hpp>

#include "check_round_trip.hpp"

namespace test {
namespace {

void check_every_kind(Bytes bytes) {
  catch_error([&] { require(inspect(bytes).serialized_size >= kHeaderBytes); });
  check_round_trip<Filter>(bytes);
  check_round_trip<CountingFilter>(bytes);
  check_round_trip<ScalableFilter>(bytes);
  catch_error([&] {
    const auto set = deserialize_exact_set(bytes, inspect(bytes).key_normalization);
    require(std::ranges::equal(serialize_exact_set(set), bytes));
  });
  // An unverified view may have any blocks and overflow entries, and must stay within them.
  catch_error([&] {
    const auto view = CountingFilterView::open_unverified(bytes, inspect(bytes).key_normalization);
    CountingFilter filter(view);
    filter.merge(view);
    filter.remove_batch(make_sequence(0, 50));
    require(filter.serialize().size() == filter.serialized_size());
  });
}

// Without this, no mutation would get past the checksums.
void repair_all_checksums(std::span<std::byte> bytes) {
  const auto kind = read_field<Kind>(bytes, 10);
  if (kind == Kind::exact_set) {
    std::uint64_t checksum = 0;
    for (std::size_t offset = kHeaderBytes; offset + 8 <= bytes.size(); offset += 8) {
      checksum += reference::mix(read_field<std::uint64_t>(bytes, offset));
    }
    write_field(bytes, 48, checksum);
    repair_header_checksum(bytes);
    return;
  }
  if (kind != Kind::scalable) {
    repair_checksums(bytes);
    return;
  }
  repair_header_checksum(bytes);
  for (bytes = bytes.subspan(kHeaderBytes); bytes.size() >= kHeaderBytes;) {
    bytes = bytes.subspan(repair_checksums(bytes));
  }
}

}  // namespace
}  // namespace test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const bloomline::Bytes input(data, size);
  test::check_every_kind(input);
  if (size < bloomline::kHeaderBytes) return 0;
  std::vector<std::byte> repaired(input.begin(), input.end());
  test::repair_all_checksums(repaired);
  test::check_every_kind(repaired);
  return 0;
}
