// The stored form of a RuntimeFilter: a list of a few keys, or else its bounds and its bits.
#include "bloomline/builder.hpp"
#include "format/envelope.hpp"
#include "format/header.hpp"
#include "runtime/runtime_data.hpp"

namespace bloomline {
namespace {

using detail::KeyForm;

// Nearer to the limit of 64-bit hashes, a few stored bytes could ask for a filter of gigabytes.
constexpr double kMinListFpr = 1e-15;

// What a reader needs to build the same filter from a list.
struct ListSettings {
  double fpr;
  std::uint64_t seed;
};

void read_bitmap(const detail::EnvelopeReader& reader, Bytes stored,
                 detail::RuntimeFilterData& data) {
  const detail::HashBounds& bounds = data.summary.bounds;
  const std::uint64_t span = bounds.get_span();
  reader.require(span <= detail::RangeBitmap::kMaxSpan && stored.size() == span / 8 + 1,
                 "the bitmap's length does not match its bounds");
  reader.require((stored.front() & std::byte{1}) != std::byte{0} &&
                     (stored.back() >> span % 8) == std::byte{1},
                 "the bitmap's first and last bits do not match its bounds");
  std::ranges::copy(stored, data.bitmap.emplace(bounds, data.options.memory).get_bytes().begin());
}

}  // namespace

std::vector<std::byte> RuntimeFilter::serialize() const {
  const detail::RuntimeFilterData& data = *data_;
  const auto write_envelope = [&](KeyForm form, const auto& fields, Bytes keys) {
    detail::EnvelopeWriter writer(detail::kRuntimeFilterKind, form, data.summary, data.options,
                                  sizeof fields + keys.size());
    writer.write_value(fields);
    writer.write_bytes(keys);
    return std::move(writer).finish();
  };
  const auto write_list = [&](std::span<const std::int64_t> hashes) {
    return write_envelope(KeyForm::list,
                          ListSettings{std::max(data.fpr, kMinListFpr), data.options.seed},
                          std::as_bytes(hashes));
  };
  if (data.bitmap) {
    const std::size_t key_count = data.bitmap->count_hashes(data.kernels);
    const Bytes bits = data.bitmap->get_bytes();
    return key_count <= detail::kMaxListedKeyCount && 8 * key_count < bits.size()
               ? write_list(data.bitmap->list_hashes())
               : write_envelope(KeyForm::bitmap, data.summary.bounds, bits);
  }
  if (is_empty() || (!data.sorted_hashes.empty() && data.fpr >= kMinListFpr)) {
    return write_list(data.sorted_hashes);
  }
  if (!data.filter) return write_envelope(KeyForm::bounds_only, data.summary.bounds, {});
  return write_envelope(KeyForm::filter, data.summary.bounds, data.filter->serialize());
}

RuntimeFilter RuntimeFilter::deserialize(Bytes bytes, std::pmr::memory_resource* memory,
                                         KeyNormalization applied) {
  detail::EnvelopeReader reader(bytes, detail::kRuntimeFilterKind, applied);
  detail::KeySummary summary = reader.get_summary();
  Options options = reader.get_options();
  options.memory = memory;
  if (reader.get_form() == KeyForm::list) {
    const auto settings = reader.read_value<ListSettings>();
    const Bytes hashes = reader.read_hash_list();
    const std::size_t hash_count = hashes.size() / sizeof(std::uint64_t);
    reader.require(hash_count <= detail::kMaxListedKeyCount, "the list has over 1,024 hashes");
    reader.require(settings.fpr >= kMinListFpr, "the FPR of a list is below 1e-15");
    options.seed = settings.seed;
    try {
      FilterBuilder builder(settings.fpr, options);
      builder.state_.summary = summary;
      builder.add_hashes(hashes.data(), hash_count);
      return builder.build_runtime_filter();
    } catch (const Error& error) {
      reader.throw_corrupt(error.what());
    }
  }

  summary.bounds = reader.read_bounds();
  const Bytes keys = reader.read_remainder();
  // Only a list needs the FPR. A bitmap that another writer did not store as one gets this.
  constexpr double kDefaultFpr = 0.01;
  const auto data = detail::make_runtime_data(summary, options, kDefaultFpr);
  if (reader.get_form() == KeyForm::bitmap) {
    read_bitmap(reader, keys, *data);
  } else if (reader.get_form() == KeyForm::filter) {
    data->filter.emplace(reader.open_filter(keys), memory);
  } else {
    reader.require(reader.get_form() == KeyForm::bounds_only, "the form is unknown");
    reader.require(keys.empty(), "bytes follow the bounds");
  }
  return RuntimeFilter(data);
}

}  // namespace bloomline
