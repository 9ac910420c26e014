#include "bloomline/builder.hpp"

#include "builder/hash_collector.hpp"
#include "column/chunks.hpp"

namespace bloomline {
namespace {

using detail::HashSpan;

// About 3%, which is twice the standard error of the estimate.
std::uint64_t add_margin(std::uint64_t key_count) { return key_count + key_count / 32; }

Filter make_filled_filter(const detail::HashCollector& collector, std::uint64_t key_count,
                          double fpr, const Options& options) {
  Filter filter = Filter::for_fpr(key_count, fpr, options);
  const detail::FilterData& data = detail::Access::get_data(filter);
  collector.for_each_span(
      [&](const HashSpan& hashes) { detail::get_kernels(data).add(data, hashes); });
  return filter;
}

}  // namespace

FilterBuilder::FilterBuilder(double fpr, const Options& options, std::uint64_t max_bytes)
    : fpr_(fpr), options_(options), max_bytes_(max_bytes) {
  // Invalid arguments throw here, and not after the keys have been collected.
  static_cast<void>(Filter::shape_for_fpr(0, fpr, options));
}

FilterBuilder::FilterBuilder(const FilterBuilder& other)
    : fpr_(other.fpr_), options_(other.options_), max_bytes_(other.max_bytes_) {
  merge(other);
}

FilterBuilder::FilterBuilder(FilterBuilder&& other) noexcept
    : fpr_(other.fpr_),
      options_(other.options_),
      max_bytes_(other.max_bytes_),
      collector_(std::exchange(other.collector_, nullptr)),
      has_given_up_(std::exchange(other.has_given_up_, true)) {}

FilterBuilder& FilterBuilder::operator=(const FilterBuilder& other) {
  if (this != &other) *this = FilterBuilder(other);
  return *this;
}

FilterBuilder& FilterBuilder::operator=(FilterBuilder&& other) noexcept {
  if (this == &other) return *this;
  clear();
  fpr_ = other.fpr_;
  options_ = other.options_;
  max_bytes_ = other.max_bytes_;
  collector_ = std::exchange(other.collector_, nullptr);
  has_given_up_ = std::exchange(other.has_given_up_, true);
  return *this;
}

FilterBuilder::~FilterBuilder() { clear(); }

void FilterBuilder::add_hashes(const void* hashes, std::size_t count) {
  if (has_given_up_ || count == 0) return;
  try {
    if (collector_ == nullptr) {
      collector_ =
          detail::make_allocator(options_.memory).new_object<detail::HashCollector>(options_);
    }
    if (!collector_->add({hashes, count}, max_bytes_ / detail::kMaxBytesPerKey)) give_up();
  } catch (...) {
    give_up();
    throw;
  }
}

void FilterBuilder::add_batch(const Column& keys) {
  const detail::KeyColumns columns{detail::find_column_kernels(), keys.data()};
  detail::validate_keys("add_batch", columns);
  if (has_given_up_) return;
  detail::for_each_hash_chunk(columns, detail::Repeats::ignore, [this](const HashSpan& hashes) {
    add_hashes(hashes.data, hashes.count);
  });
}

void FilterBuilder::merge(const FilterBuilder& other) {
  if (other.has_given_up_) {
    give_up();
  } else if (this != &other && other.collector_ != nullptr) {
    other.collector_->for_each_span(
        [this](const HashSpan& hashes) { add_hashes(hashes.data, hashes.count); });
  }
}

Filter FilterBuilder::build_filter() const {
  if (has_given_up_) {
    const detail::FilterData prototype = detail::describe_filter(
        detail::get_family<Kind::blocked>(), Filter::shape_for_fpr(0, fpr_, options_), options_);
    return Filter(detail::FilterStorage::make_pass_all(prototype, options_.memory));
  }
  if (collector_ == nullptr) return Filter::for_fpr(0, fpr_, options_);

  std::uint64_t key_count = collector_->estimate_count();
  if (key_count <= detail::kMaxExactCount) {
    return make_filled_filter(*collector_, key_count, fpr_, options_);
  }
  while (true) {
    key_count = add_margin(key_count);
    Filter filter = make_filled_filter(*collector_, key_count, fpr_, options_);
    if (filter.estimate_fpr() <= fpr_) return filter;
    key_count = std::max(key_count, filter.estimate_count());
  }
}

std::uint64_t FilterBuilder::estimate_count() const noexcept {
  return collector_ != nullptr ? collector_->estimate_count() : 0;
}

std::size_t FilterBuilder::get_memory_bytes() const noexcept {
  return collector_ != nullptr ? collector_->get_memory_bytes() : 0;
}

std::vector<std::uint64_t> FilterBuilder::copy_hashes() const {
  if (collector_ == nullptr) return {};
  std::vector<std::uint64_t> result;
  result.reserve(collector_->get_entry_count());
  collector_->for_each_span([&](const HashSpan& hashes) {
    result.append_range(std::span(static_cast<const std::uint64_t*>(hashes.data), hashes.count));
  });
  return result;
}

void FilterBuilder::give_up() noexcept {
  clear();
  has_given_up_ = true;
}

void FilterBuilder::clear() noexcept {
  if (collector_ != nullptr) {
    detail::make_allocator(options_.memory).delete_object(std::exchange(collector_, nullptr));
  }
  has_given_up_ = false;
}

}  // namespace bloomline
