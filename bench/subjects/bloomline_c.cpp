#include <bloomline/bloomline.h>

#include <stdexcept>

#include "subjects/bloomline.hpp"

namespace bench {
namespace {

constexpr const char* kName = "C API";

std::shared_ptr<bloomline_filter> create_handle(std::size_t size_bytes, int k) {
  bloomline_options options{};
  options.k = k;
  bloomline_filter* handle = nullptr;
  if (bloomline_with_bytes(size_bytes, &options, &handle) != BLOOMLINE_OK) {
    throw std::runtime_error(bloomline_last_error());
  }
  return {handle, bloomline_free};
}

template <class Key>
bloomline_column make_column(std::span<const Key> keys) {
  bloomline_column column{};
  column.type = std::same_as<Key, IdKey>    ? BLOOMLINE_FIXED_WIDTH
                : std::same_as<Key, double> ? BLOOMLINE_DOUBLE
                : std::same_as<Key, IntKey> ? BLOOMLINE_UINT64
                                            : BLOOMLINE_UINT32;
  column.values = keys.data();
  column.rows = keys.size();
  column.width = sizeof(Key);
  return column;
}

}  // namespace

// The timed calls ignore their status. A failure shows as a false negative before timing starts.
template <class Key>
Subject<Key> make_c_api_subject(std::size_t size_bytes, int k) {
  const auto filter = create_handle(size_bytes, k);
  const auto add = [=](std::span<const Key> keys, std::uint8_t* /*results*/) {
    const bloomline_column column = make_column(keys);
    bloomline_add_batch(filter.get(), &column);
  };
  const auto check = [=](std::span<const Key> keys, std::uint8_t* results) {
    const bloomline_column column = make_column(keys);
    bloomline_check_batch(filter.get(), &column, results, keys.size(), nullptr);
  };
  return {kName, size_bytes, {make_batch_call<Key>(add)}, {make_batch_call<Key>(check)}};
}

template Subject<IntKey> make_c_api_subject(std::size_t, int);
template Subject<std::uint32_t> make_c_api_subject(std::size_t, int);
template Subject<double> make_c_api_subject(std::size_t, int);
template Subject<IdKey> make_c_api_subject(std::size_t, int);

Subject<IntKey> make_c_api_loop_subject(std::size_t size_bytes) {
  return make_loop_subject<IntKey>(
      kName, size_bytes, create_handle(size_bytes, 8),
      [](bloomline_filter& filter, IntKey key) { bloomline_add(&filter, key); },
      [](bloomline_filter& filter, IntKey key) { return bloomline_check(&filter, key); });
}

}  // namespace bench
