// How a FilterBuilder takes keys. It moves through three states, and never back: it holds hashes,
// then the bits of one filter of its byte limit, then only the bounds. Each switch follows from the
// set of keys, but may come late, so building and storing test both conditions again.
#include "bloomline/builder.hpp"

#include "base/errors.hpp"
#include "base/value_traits.hpp"
#include "builder/hash_collector.hpp"
#include "column/chunks.hpp"
#include "set/summary_kernels.hpp"

namespace bloomline {
namespace {

using detail::HashSpan;
using detail::KeyDomain;

constexpr detail::KeySummary kUnknownKeys = {{INT64_MIN, INT64_MAX}, KeyDomain::other, true};

KeyDomain find_key_domain(const detail::KeyColumns& keys) {
  if (keys.column_count != 1) return KeyDomain::rows;
  const detail::ValueTraits traits = detail::get_traits(keys.column.values.type);
  switch (traits.category) {
    case detail::ValueCategory::integer:
      return traits.is_signed || traits.size < 8 ? KeyDomain::signed_integers : KeyDomain::integers;
    case detail::ValueCategory::boolean:
    case detail::ValueCategory::null: return KeyDomain::signed_integers;
    default: return KeyDomain::other;
  }
}

}  // namespace

FilterBuilder::FilterBuilder(detail::BuilderSizing sizing, const Options& options,
                             std::uint64_t max_bytes)
    : sizing_(sizing), options_(options), max_bytes_(max_bytes) {
  // Invalid arguments throw here, and not after the keys have been collected.
  options_.k =
      detail::describe_filter(detail::get_family<Kind::blocked>(), choose_shape(0), options_).k;
}

FilterBuilder::FilterBuilder(const FilterBuilder& other)
    : sizing_(other.sizing_), options_(other.options_), max_bytes_(other.max_bytes_) {
  merge(other);
}

FilterBuilder::FilterBuilder(FilterBuilder&& other) noexcept
    : sizing_(other.sizing_),
      options_(other.options_),
      max_bytes_(other.max_bytes_),
      state_(std::exchange(other.state_, {.summary = kUnknownKeys, .is_pass_all = true})) {}

FilterBuilder& FilterBuilder::operator=(const FilterBuilder& other) {
  if (this != &other) *this = FilterBuilder(other);
  return *this;
}

FilterBuilder& FilterBuilder::operator=(FilterBuilder&& other) noexcept {
  if (this == &other) return *this;
  free_storage();
  sizing_ = other.sizing_;
  options_ = other.options_;
  max_bytes_ = other.max_bytes_;
  state_ = std::exchange(other.state_, {.summary = kUnknownKeys, .is_pass_all = true});
  return *this;
}

FilterBuilder::~FilterBuilder() { free_storage(); }

void FilterBuilder::add_hash(std::uint64_t hash) { add_hashes(&hash, 1); }

void FilterBuilder::add_hashes(const void* hashes, std::size_t count, bool is_sketched) try {
  if (count == 0) return;
  HashSpan pending{hashes, count};
  if (!state_.is_pass_all && state_.filter == nullptr) {
    if (state_.collector == nullptr) {
      state_.collector =
          detail::make_allocator(options_.memory)
              .new_object<detail::HashCollector>(options_, max_bytes_ / detail::kMaxBytesPerKey);
      state_.cursor = &state_.collector->get_cursor();
    }
    pending = state_.collector->add(pending, is_sketched);
    if (pending.count == 0) return;
    switch_to_filter(make_limit_filter());
  }
  state_.summary.bounds.extend(detail::find_summary_kernels().find_bounds(pending));
  if (state_.filter == nullptr) return;
  const detail::FilterData& filter = detail::Access::get_data(*state_.filter);
  detail::get_kernels(filter).add(filter, pending);
  // A test reads the whole filter, so this interval keeps it to 8 bytes for each add.
  state_.unverified_count += pending.count;
  if (state_.unverified_count >= state_.filter->size_bytes() / 8) verify_fpr();
} catch (...) {
  give_up();
  throw;
}

void FilterBuilder::add_rows(std::span<const Column> columns) {
  const char* const call = columns.size() == 1 ? "add_batch" : "add_rows";
  const auto get_column = [&](std::size_t index) { return columns[index]; };
  const detail::KeyColumns keys =
      detail::make_key_columns(call, detail::find_column_kernels(), columns, get_column);
  detail::validate_keys(call, keys);
  // Only a visit of every row tells whether one is null.
  const bool counts_rows = !state_.summary.has_null && detail::may_have_nulls(keys);
  std::size_t hash_count = 0;
  detail::for_each_hash_chunk(keys, counts_rows ? detail::Repeats::keep : detail::Repeats::ignore,
                              [&](const HashSpan& hashes) {
                                add_hashes(hashes.data, hashes.count);
                                hash_count += hashes.count;
                              });
  if (counts_rows && hash_count != columns[0].size()) state_.summary.has_null = true;
  if (hash_count != 0) widen_domain(find_key_domain(keys));
}

void FilterBuilder::merge(const FilterBuilder& other) {
  if (this == &other) return;
  if (const KeyNormalization own = options_.key_normalization,
      others = other.options_.key_normalization;
      own != others) {
    detail::throw_error(Error::Code::incompatible,
                        "merge: the builders differ in key_normalization: ignore_case {} and {}, "
                        "trim {} and {}",
                        own.ignore_case, others.ignore_case, own.trim, others.trim);
  }
  if (const KeyKind other_kind = other.key_kind(); key_kind() == KeyKind::unspecified) {
    options_.key_kind = other_kind;
  } else if (other_kind != KeyKind::unspecified && other_kind != key_kind()) {
    detail::throw_error(Error::Code::incompatible,
                        "merge: the builders differ in key_kind: 'text' and 'numbers'");
  }
  const State& source = other.state_;
  try {
    if (source.is_pass_all) {
      switch_to_pass_all();
    } else if (source.filter != nullptr) {
      merge_filter(*source.filter);
    } else if (source.collector != nullptr) {
      const bool is_sketched =
          state_.collector != nullptr && state_.collector->merge_sketch(*source.collector);
      source.collector->for_each_span(
          [&](const HashSpan& hashes) { add_hashes(hashes.data, hashes.count, is_sketched); });
    }
  } catch (...) {
    give_up();
    throw;
  }
  state_.summary.merge(source.summary);
}

void FilterBuilder::merge_filter(const FilterView& other) {
  if (state_.is_pass_all) return;
  if (!can_use_filter(detail::Access::get_data(other)) ||
      (state_.filter != nullptr && state_.filter->size_bytes() != other.size_bytes())) {
    switch_to_pass_all();
  } else if (state_.filter != nullptr) {
    state_.filter->merge(other);
    verify_fpr();
  } else {
    switch_to_filter(Filter(other, options_.memory));
  }
}

bool FilterBuilder::can_use_filter(const detail::FilterData& filter) const {
  return filter.seed == options_.seed && int{filter.k} == options_.k &&
         detail::get_layout(filter) == options_.layout &&
         filter.get_size_bytes() <= std::max<std::uint64_t>(max_bytes_, kBlockBytes) &&
         (!options_.mergeable || std::has_single_bit(filter.block_count));
}

void FilterBuilder::switch_to_filter(Filter&& filter) {
  if (state_.collector != nullptr) state_.collector->add_to(detail::Access::get_data(filter));
  state_.summary = compute_summary();
  free_storage();
  state_.filter = detail::make_allocator(options_.memory).new_object<Filter>(std::move(filter));
  verify_fpr();
}

void FilterBuilder::switch_to_pass_all() {
  state_.summary = compute_summary();
  free_storage();
  state_.is_pass_all = true;
}

void FilterBuilder::verify_fpr() {
  state_.unverified_count = 0;
  if (state_.filter->estimate_fpr() > compute_fpr()) switch_to_pass_all();
}

detail::KeySummary FilterBuilder::compute_summary() const {
  detail::KeySummary summary = state_.summary;
  if (state_.collector != nullptr) summary.bounds.extend(state_.collector->find_bounds());
  return summary;
}

std::uint64_t FilterBuilder::estimate_count() const noexcept {
  if (state_.filter != nullptr) return state_.filter->estimate_count();
  if (state_.collector == nullptr) return 0;
  try {
    return state_.collector->estimate_count();
  } catch (...) {  // An exact count takes memory, and an upper bound takes none.
    return state_.collector->get_entry_count();
  }
}

std::size_t FilterBuilder::get_memory_bytes() const noexcept {
  if (state_.filter != nullptr) return sizeof(Filter) + state_.filter->size_bytes();
  return state_.collector != nullptr ? state_.collector->get_memory_bytes() : 0;
}

void FilterBuilder::give_up() noexcept {
  free_storage();
  state_ = {.summary = kUnknownKeys, .is_pass_all = true};
}

void FilterBuilder::clear() noexcept {
  free_storage();
  state_ = {};
}

void FilterBuilder::free_storage() noexcept {
  auto allocator = detail::make_allocator(options_.memory);
  if (state_.collector != nullptr) {
    allocator.delete_object(std::exchange(state_.collector, nullptr));
  }
  if (state_.filter != nullptr) allocator.delete_object(std::exchange(state_.filter, nullptr));
  state_.cursor = nullptr;
}

}  // namespace bloomline
