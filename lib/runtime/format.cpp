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

}  // namespace

std::vector<std::byte> RuntimeFilter::serialize() const {
  const detail::RuntimeFilterData& data = *data_;
  const auto write_form = [&](KeyForm form, Bytes keys) {
    const ListSettings settings{std::max(data.fpr, kMinListFpr), data.options.seed};
    return detail::write_envelope(detail::kRuntimeFilterKind, form, data.summary, data.options,
                                  {&settings, form == KeyForm::list ? sizeof settings : 0}, keys);
  };
  const auto write_list = [&](std::span<const std::int64_t> hashes) {
    return write_form(KeyForm::list, std::as_bytes(hashes));
  };
  if (data.bitmap) {
    const std::size_t key_count = data.bitmap->count_hashes();
    const Bytes bits = data.bitmap->get_bytes();
    return key_count <= detail::kMaxListedKeyCount && 8 * key_count < bits.size()
               ? write_list(data.bitmap->list_hashes())
               : write_form(KeyForm::bitmap, bits);
  }
  if (is_empty() || (!data.sorted_hashes.empty() && data.fpr >= kMinListFpr)) {
    return write_list(data.sorted_hashes);
  }
  if (!data.filter) return write_form(KeyForm::bounds_only, {});
  return write_form(KeyForm::filter, data.filter->serialize());
}

RuntimeFilter RuntimeFilter::deserialize(Bytes bytes, std::pmr::memory_resource* memory,
                                         KeyNormalization applied) {
  detail::EnvelopeReader reader(bytes, detail::kRuntimeFilterKind, applied);
  Options options = reader.get_options();
  options.memory = memory;
  if (reader.get_form() == KeyForm::list) {
    const auto settings = reader.read_value<ListSettings>();
    const Bytes hashes = reader.read_keys();
    const std::size_t hash_count = hashes.size() / sizeof(std::uint64_t);
    reader.require(hash_count <= detail::kMaxListedKeyCount, "the list has over 1,024 hashes");
    reader.require(settings.fpr >= kMinListFpr, "the FPR of a list is below 1e-15");
    options.seed = settings.seed;
    try {
      FilterBuilder builder(settings.fpr, options);
      builder.state_.summary = reader.get_summary();
      builder.add_hashes(hashes.data(), hash_count);
      return builder.build_runtime_filter();
    } catch (const Error& error) {
      reader.throw_corrupt(error.what());
    }
  }

  const Bytes keys = reader.read_keys();
  // Only a list needs the FPR. A bitmap that another writer did not store as one gets this.
  constexpr double kDefaultFpr = 0.01;
  const auto data = detail::make_runtime_data(reader.get_summary(), options, kDefaultFpr);
  if (reader.get_form() == KeyForm::bitmap) {
    data->bitmap.emplace(data->summary.bounds, memory, keys);
  } else if (reader.get_form() == KeyForm::filter) {
    try {
      data->filter.emplace(FilterView::open(keys, options.key_normalization), memory);
    } catch (const Error& error) {
      reader.throw_corrupt(error.what());
    }
  }
  return RuntimeFilter(data);
}

}  // namespace bloomline
