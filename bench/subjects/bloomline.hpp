// Bloomline's filters as subjects.
#pragma once

#include <bloomline/filter.hpp>

#include "harness/workload.hpp"

namespace bench {

inline constexpr const char* kBloomline = "Bloomline";
inline constexpr const char* kRegisterBlocked = "Bloomline register-blocked";
inline constexpr bloomline::Options kRegisterOptions{.layout = bloomline::Layout::register_blocked};

template <class Filter = bloomline::Filter>
std::shared_ptr<Filter> make_filter(std::size_t size_bytes,
                                    const bloomline::Options& options = {}) {
  return std::make_shared<Filter>(Filter::with_bytes(size_bytes, options));
}

// Makes a subject that calls add_batch and check_batch.
template <class Key, class Filter>
Subject<Key> make_batch_subject(std::string name, std::shared_ptr<Filter> filter) {
  constexpr auto to_batch = [](std::span<const Key> keys) {
    if constexpr (std::same_as<Key, IdKey>) {
      return bloomline::Column::fixed_width(std::as_bytes(keys), sizeof(IdKey));
    } else {
      return keys;
    }
  };
  const auto add = [=](std::span<const Key> keys, std::uint8_t* /*results*/) {
    filter->add_batch(to_batch(keys));
  };
  const auto check = [=](std::span<const Key> keys, std::uint8_t* results) {
    filter->check_batch(to_batch(keys), {results, keys.size()});
  };
  return {std::move(name),
          filter->size_bytes(),
          {make_batch_call<Key>(add)},
          {make_batch_call<Key>(check)}};
}

// Makes a subject that calls add and check.
template <class Key, class Filter>
Subject<Key> make_single_key_subject(std::string name, std::shared_ptr<Filter> filter) {
  return make_loop_subject<Key>(
      std::move(name), filter->size_bytes(), filter,
      [](Filter& instance, const Key& key) { instance.add(key); },
      [](Filter& instance, const Key& key) { return instance.check(key); });
}

// Makes a batch subject of a new Filter.
template <class Key>
Subject<Key> make_bloomline_subject(std::string name, std::size_t size_bytes,
                                    const bloomline::Options& options = {});

// Returns a Filter that holds the inserted keys of `workload`, at kDefaultBitsPerKey.
template <class Key>
std::shared_ptr<bloomline::Filter> make_filled_filter(const Workload<Key>& workload);

// Makes a single-key subject of a new ClassicFilter.
template <class Key>
Subject<Key> make_classic_subject(std::size_t key_count, double bits_per_key);

// Sets the memory and the FPR of `row` to those of `filter`, which holds `key_count` keys.
void set_accuracy(Row& row, const auto& filter, std::size_t key_count) {
  row.bits_per_key = compute_ratio(8 * filter.size_bytes(), key_count);
  row.fpr = filter.estimate_fpr();
}

// Makes a row that checks, selects and adds each of `batches`, whose memory `owner` keeps alive.
// `filter` holds `key_count` keys.
Row make_column_row(std::string name, const std::shared_ptr<bloomline::Filter>& filter,
                    std::size_t key_count, const std::shared_ptr<const void>& owner,
                    const std::vector<bloomline::Column>& batches);

// Returns `make_batch(first_row)` for each whole batch of kBatchSize in `row_count` rows.
std::vector<bloomline::Column> make_batches(
    std::size_t row_count, const std::function<bloomline::Column(std::size_t)>& make_batch);

// Calls `visit(name)` with each available target active in turn.
void for_each_target(const std::function<void(const std::string&)>& visit);

// The C API, in batches and for one key at a time. Key is not TextKey.
template <class Key>
Subject<Key> make_c_api_subject(std::size_t size_bytes, int k = 8);
Subject<IntKey> make_c_api_loop_subject(std::size_t size_bytes);

// The scalar filter that the tests use as their reference. Key is IntKey or TextKey.
template <class Key>
Subject<Key> make_reference_subject(std::size_t size_bytes);

}  // namespace bench
