// The filter that grows.
#pragma once

#include "bloomline/detail/filter_base.hpp"
#include "bloomline/detail/scalable_calls.hpp"
#include "bloomline/stored_info.hpp"

namespace bloomline {

/// A filter that can be checked while it grows, and whose FPR stays at most the request however far
/// it grows. It is a series of stages, each a `Filter` with a share of that FPR. A key that checks
/// present is not added again, so repeats do not make it grow. As for `Filter`, the FPR is a mean
/// over key sets. The size is at most `kMaxBytes`, in at most 64 stages. Below an FPR of 0.00018 a
/// stage has at least 4 KiB, and below 1.8e-7 at least 64 KiB, which limits the variation.
///
/// A call that must grow throws `std::bad_alloc` if it cannot get the memory, and `limit_exceeded`
/// past `max_bytes`. Every key that was added before stays. A batch call has then added a prefix of
/// its rows. Among the rows that are not null, the clear bits of `check_and_add_batch`'s bitmap are
/// exactly those that it added.
///
/// It is a value, and one that was moved from passes every key. Any number of threads may make
/// const calls at once, and a non-const call needs exclusive access.
class ScalableFilter : public detail::FilterBase<detail::ScalableData> {
 public:
  /// Makes an empty filter that first grows after `initial_key_count` distinct keys, or after 64 if
  /// that is more. `size_bytes()` never exceeds `max_bytes`: the last stage is cut to fit.
  /// `options.k` and `options.mergeable` are not used. With `Layout::register_blocked`, a stage
  /// whose share of `fpr` is below 0.1% uses the default layout. Throws as `Filter::for_fpr` does,
  /// and `limit_exceeded` if the first stage is larger than `max_bytes`.
  [[nodiscard]] static ScalableFilter for_fpr(std::uint64_t initial_key_count, double fpr,
                                              const Options& options = {},
                                              std::uint64_t max_bytes = kNoByteLimit) {
    return ScalableFilter(detail::make_scalable(initial_key_count, fpr, options, max_bytes));
  }

  /// Copies the stored filter in `bytes` into `memory` (see `Options::memory`). It grows as the
  /// original would have, up to `max_bytes`, which is not stored. `applied` and the errors are
  /// those of `FilterView::open`, and `limit_exceeded` if the stages are larger than `max_bytes`.
  /// It throws before anything is allocated.
  [[nodiscard]] static ScalableFilter deserialize(Bytes bytes,
                                                  std::pmr::memory_resource* memory = nullptr,
                                                  std::uint64_t max_bytes = kNoByteLimit,
                                                  KeyNormalization applied = {}) {
    return ScalableFilter(detail::read_scalable(bytes, memory, max_bytes, applied));
  }

  /// Adds `key`, and grows if the last stage is full.
  template <Key K>
  void add(const K& key) {
    detail::check_and_add_hash(data_, hash(key));
  }
  void add(detail::MutableCharArray auto&&) = delete;

  /// Adds the rows of `keys` that are not null. The result equals that of a loop of `add`. It
  /// ignores `scratch`, as `check_batch` does.
  void add_batch(const Column& keys, [[maybe_unused]] std::span<std::byte> scratch = {}) {
    detail::add_column(data_, keys.data());
  }

  /// Adds `key`, and returns whether it checked present before.
  template <Key K>
  bool check_and_add(const K& key) {
    return detail::check_and_add_hash(data_, hash(key));
  }
  bool check_and_add(detail::MutableCharArray auto&&) = delete;

  /// Calls `check_and_add` on each row of `keys` in order, and writes the results to `bitmap`, as
  /// `Filter::check_and_add_batch` does.
  std::size_t check_and_add_batch(const Column& keys, std::span<std::uint8_t> bitmap) {
    return detail::check_and_add_column(data_, keys.data(), bitmap);
  }

  /// Removes every key, and frees all stages but the first.
  void clear() noexcept { data_.clear(); }

  /// Returns false only if `key` was never added.
  template <Key K>
  [[nodiscard]] bool check(const K& key) const noexcept {
    return detail::check_hash(data_, hash(key));
  }
  bool check(detail::MutableCharArray auto&&) const = delete;

  /// Returns the number of keys that checked absent when they were added, in constant time. False
  /// positives make it lower than the number of distinct keys, by at most the FPR.
  [[nodiscard]] std::uint64_t estimate_count() const noexcept {
    return detail::estimate_key_count(data_);
  }

  /// Returns the probability that an absent key checks present, from the blocks of all stages.
  [[nodiscard]] double estimate_fpr() const noexcept { return detail::estimate_filter_fpr(data_); }

  /// Returns the `initial_key_count` and `fpr` of the sizing call.
  [[nodiscard]] std::optional<SizingTarget> get_sizing_target() const noexcept {
    return data_.target;
  }

  /// Returns the size of the blocks of all stages.
  [[nodiscard]] std::size_t size_bytes() const noexcept { return detail::get_size_bytes(data_); }

  /// Returns the number of stages. A check probes each of them.
  [[nodiscard]] std::size_t get_stage_count() const noexcept {
    return 1 + data_.later_stages.size();
  }

  /// Returns `Options::seed`.
  [[nodiscard]] std::uint64_t seed() const noexcept { return data_.first_stage.seed; }

  /// Returns `Options::key_kind`.
  [[nodiscard]] KeyKind key_kind() const noexcept { return data_.first_stage.key_kind; }

  /// Returns `Options::key_normalization`.
  [[nodiscard]] KeyNormalization get_key_normalization() const noexcept {
    return data_.first_stage.key_normalization;
  }

  /// Returns the layout of the first stage.
  [[nodiscard]] Layout get_layout() const noexcept { return detail::get_layout(data_.first_stage); }

  /// Compares the stages, and the number of keys in the last one.
  friend bool operator==(const ScalableFilter& left, const ScalableFilter& right) noexcept {
    return detail::is_equal(left.data_, right.data_);
  }

  // For the library's own use.
  explicit ScalableFilter(detail::ScalableData data) noexcept : FilterBase(std::move(data)) {}
};

}  // namespace bloomline
