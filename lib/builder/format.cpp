// The stored form of a FilterBuilder: its settings, and its hashes or the blocks of its filter.
#include "base/errors.hpp"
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

// The form follows from the keys, and not from the state, so equal sets give equal bytes.
std::vector<std::byte> FilterBuilder::serialize() const {
  const detail::KeySummary summary = compute_summary();
  const auto write_form = [&](KeyForm form, Bytes keys) {
    const StoredSettings settings{sizing_.value,      options_.seed,
                                  max_bytes_,         sizing_.is_bits_per_key,
                                  options_.mergeable, static_cast<std::uint8_t>(options_.k),
                                  options_.layout};
    return detail::write_envelope(detail::kBuilderKind, form, summary, options_,
                                  {&settings, sizeof settings}, keys);
  };
  const auto write_list = [&](std::span<const std::int64_t> hashes) {
    return write_form(KeyForm::list, std::as_bytes(hashes));
  };
  // A count can cost as much as the sort. Far below the limit, an upper bound gives the same form.
  const std::uint64_t entry_count =
      state_.collector != nullptr ? state_.collector->get_entry_count() : 0;
  const std::optional<std::uint64_t> key_count =
      entry_count != 0 && 2 * entry_count < max_bytes_ / detail::kMaxBytesPerKey
          ? entry_count
          : count_keys_within_limit();
  if (key_count == 0U) return write_list({});
  if (state_.collector != nullptr && state_.collector->is_dense(summary.bounds, key_count)) {
    detail::RangeBitmap bitmap(summary.bounds, options_.memory);
    state_.collector->add_to(bitmap);
    // A list is faster to read, so a bitmap must halve the size.
    const Bytes bits = bitmap.get_bytes();
    return 2 * (sizeof summary.bounds + bits.size()) <= 8 * bitmap.count_hashes()
               ? write_form(KeyForm::bitmap, bits)
               : write_list(bitmap.list_hashes());
  }
  if (key_count) return write_list(state_.collector->copy_sorted_hashes());
  const std::optional<Filter> filter = build_limit_filter();
  if (!filter) return write_form(KeyForm::bounds_only, {});
  const std::vector<std::byte> sparse = suppress_zeros(filter->blocks());
  return sparse.size() < filter->size_bytes() ? write_form(KeyForm::sparse_filter, sparse)
                                              : write_form(KeyForm::filter, filter->blocks());
}

FilterBuilder FilterBuilder::deserialize(Bytes bytes, std::pmr::memory_resource* memory,
                                         KeyNormalization applied) {
  detail::EnvelopeReader reader(bytes, detail::kBuilderKind, applied);
  const auto settings = reader.read_value<StoredSettings>();
  if (settings.is_bits_per_key > 1 || settings.is_mergeable > 1 || settings.k == 0 ||
      settings.reserved != 0) {
    detail::throw_error(Error::Code::unsupported,
                        "unknown settings of a FilterBuilder: sizing call {}, mergeable {}, k = {} "
                        "and reserved field {}",
                        settings.is_bits_per_key, settings.is_mergeable, settings.k,
                        settings.reserved);
  }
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

  const Bytes keys = reader.read_keys();
  builder.state_.summary = reader.get_summary();
  const auto add_span = [&](const detail::HashSpan& hashes) {
    builder.add_hashes(hashes.data, hashes.count);
  };
  const auto add_blocks = [&](Bytes blocks) {
    reader.require(
        !blocks.empty() && blocks.size() % kBlockBytes == 0 && blocks.size() <= kMaxBytes,
        "the filter is not 1 to 520,093,696 whole blocks");
    const detail::FilterData filter =
        detail::view_blocks(detail::get_family<Kind::blocked>(), blocks, options);
    reader.require(builder.can_use_filter(filter), "the filter's size does not match the settings");
    builder.switch_to_filter(Filter(detail::FilterStorage(filter, memory)));
  };
  switch (reader.get_form()) {
    case KeyForm::list: add_span({keys.data(), keys.size() / sizeof(std::uint64_t)}); break;
    case KeyForm::bitmap:
      detail::RangeBitmap(reader.get_summary().bounds, memory, keys).for_each_span(add_span);
      break;
    case KeyForm::filter: add_blocks(keys); break;
    case KeyForm::sparse_filter: add_blocks(restore_zeros(reader, keys)); break;
    case KeyForm::bounds_only: builder.switch_to_pass_all(); break;
  }
  return builder;
}

}  // namespace bloomline
