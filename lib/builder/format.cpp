// The stored form of a FilterBuilder: its settings, and its hashes or its filter.
#include "bloomline/builder.hpp"
#include "builder/hash_collector.hpp"
#include "format/envelope.hpp"
#include "format/header.hpp"

namespace bloomline {
namespace {

using detail::KeyForm;

struct StoredSettings {
  double sizing_value;
  std::uint64_t seed;
  std::uint64_t max_bytes;
  std::uint8_t is_bits_per_key;
  std::uint8_t is_mergeable;
  std::uint8_t k;
  Layout layout;
  std::uint32_t reserved = 0;
};
static_assert(sizeof(StoredSettings) == 32);

// Zero suppression: each 64 bytes become a mask of the nonzero ones, and then those. A filter that
// has just replaced the hashes is three times their size, and this brings it back near them.
std::vector<std::byte> suppress_zeros(Bytes dense) {
  std::vector<std::byte> sparse(dense.size() + dense.size() / 8);
  std::byte* end = sparse.data();
  for (std::size_t first = 0; first < dense.size(); first += 64) {
    std::byte* const mask_address = std::exchange(end, end + sizeof(std::uint64_t));
    std::uint64_t mask = 0;
    for (std::size_t i = 0; i < 64; ++i) {
      const std::byte value = dense[first + i];
      *end = value;
      end += value != std::byte{0};
      mask |= std::uint64_t{value != std::byte{0}} << i;
    }
    detail::store_unaligned(mask, mask_address);
  }
  sparse.resize(static_cast<std::size_t>(end - sparse.data()));
  return sparse;
}

std::vector<std::byte> restore_zeros(const detail::EnvelopeReader& reader,
                                     std::span<const std::byte> sparse) {
  std::vector<std::byte> dense;
  while (!sparse.empty()) {
    reader.require(sparse.size() >= sizeof(std::uint64_t), "the filter ends inside a mask");
    auto mask = detail::load_unaligned<std::uint64_t>(sparse.data());
    std::size_t offset = sizeof mask;
    reader.require(std::cmp_less_equal(std::popcount(mask), sparse.size() - offset),
                   "the filter is truncated");
    const std::size_t first = dense.size();
    dense.resize(first + 64);
    for (; mask != 0; mask &= mask - 1) {
      dense[first + static_cast<std::size_t>(std::countr_zero(mask))] = sparse[offset++];
    }
    sparse = sparse.subspan(offset);
  }
  return dense;
}

}  // namespace

std::vector<std::byte> FilterBuilder::serialize() const {
  const auto write_envelope = [&](KeyForm form, Bytes keys) {
    const detail::KeySummary& summary = state_.summary;
    detail::EnvelopeWriter writer(detail::kBuilderKind, form, summary, options_,
                                  sizeof(StoredSettings) + sizeof summary.bounds + keys.size());
    writer.write_value(StoredSettings{sizing_.value, options_.seed, max_bytes_,
                                      sizing_.is_bits_per_key, options_.mergeable,
                                      static_cast<std::uint8_t>(options_.k), options_.layout});
    if (form != KeyForm::list) writer.write_value(summary.bounds);
    writer.write_bytes(keys);
    return std::move(writer).finish();
  };
  if (state_.is_pass_all) return write_envelope(KeyForm::bounds_only, {});
  if (state_.filter != nullptr) {
    const std::vector<std::byte> dense = state_.filter->serialize();
    const std::vector<std::byte> sparse = suppress_zeros(dense);
    return sparse.size() < dense.size() ? write_envelope(KeyForm::sparse_filter, sparse)
                                        : write_envelope(KeyForm::filter, dense);
  }
  if (state_.collector == nullptr) return write_envelope(KeyForm::list, {});
  const std::pmr::vector<std::int64_t> hashes = state_.collector->copy_sorted_hashes();
  return write_envelope(KeyForm::list, std::as_bytes(std::span(hashes)));
}

FilterBuilder FilterBuilder::deserialize(Bytes bytes, std::pmr::memory_resource* memory,
                                         KeyNormalization applied) {
  detail::EnvelopeReader reader(bytes, detail::kBuilderKind, applied);
  const auto settings = reader.read_value<StoredSettings>();
  reader.require(
      settings.is_bits_per_key <= 1 && settings.is_mergeable <= 1 && settings.reserved == 0,
      "reserved bits of the settings are set");
  Options options = reader.get_options();
  options.seed = settings.seed;
  options.k = settings.k;
  options.mergeable = settings.is_mergeable != 0;
  options.layout = settings.layout;
  options.memory = memory;
  FilterBuilder builder = [&]() -> FilterBuilder {
    try {
      return {{settings.sizing_value, settings.is_bits_per_key != 0}, options, settings.max_bytes};
    } catch (const Error& error) {
      reader.throw_corrupt(error.what());
    }
  }();

  detail::KeySummary& summary = builder.state_.summary;
  summary = reader.get_summary();
  if (reader.get_form() == KeyForm::list) {
    const Bytes hashes = reader.read_hash_list();
    builder.add_hashes(hashes.data(), hashes.size() / sizeof(std::uint64_t));
    return builder;
  }
  summary.bounds = reader.read_bounds();
  const Bytes keys = reader.read_remainder();
  const auto read_filter = [&](Bytes stored) {
    const FilterView filter = reader.open_filter(stored);
    reader.require(builder.can_use_filter(filter), "the filter does not match the settings");
    builder.merge_filter(filter);
  };
  if (reader.get_form() == KeyForm::filter) {
    read_filter(keys);
  } else if (reader.get_form() == KeyForm::sparse_filter) {
    read_filter(restore_zeros(reader, keys));
  } else {
    reader.require(reader.get_form() == KeyForm::bounds_only, "the form is unknown");
    reader.require(keys.empty(), "bytes follow the bounds");
    builder.switch_to_pass_all();
  }
  return builder;
}

}  // namespace bloomline
