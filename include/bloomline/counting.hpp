// The filter that supports removal, and its view.
#pragma once

#include "bloomline/detail/filter_base.hpp"
#include "bloomline/stored_info.hpp"

namespace bloomline {

class CountingFilter;

/// Probes the bytes of a `CountingFilter` in place, at any alignment, and fastest when they start
/// on a multiple of 64. The bytes must outlive the view, and must not change during a call. Any
/// number of threads may use a view at once.
class CountingFilterView : private detail::FilterReaderBase<detail::FilterData> {
  using Base = detail::FilterReaderBase<detail::FilterData>;
  using Factory = detail::FilterFactory<Kind::counting>;

 public:
  /// Views `filter`, until it is next resized, assigned, moved or destroyed.
  CountingFilterView(const CountingFilter& filter BLOOMLINE_LIFETIME_BOUND) noexcept;

  /// Views `bytes`, which are exactly what `serialize` wrote, and reads all of them to verify the
  /// checksum. `applied` states the normalization that the caller applies to its keys. Throws
  /// `corrupt` if the bytes are incomplete or corrupt, `unsupported` for another kind of filter or
  /// an unknown version or hash, and `incompatible` if the writer applied another normalization. A
  /// temporary container does not compile.
  [[nodiscard]] static CountingFilterView open(Bytes bytes, KeyNormalization applied = {}) {
    return CountingFilterView(Factory::open(bytes, detail::Verification::all, applied));
  }
  static CountingFilterView open(detail::OwningTemporary auto&&, KeyNormalization = {}) = delete;

  /// Views `bytes` in constant time, for hosts with their own checksums. It verifies only the
  /// header and the length: corrupt blocks are not detected, and can cause false negatives.
  [[nodiscard]] static CountingFilterView open_unverified(Bytes bytes,
                                                          KeyNormalization applied = {}) {
    return CountingFilterView(Factory::open(bytes, detail::Verification::header, applied));
  }
  static CountingFilterView open_unverified(detail::OwningTemporary auto&&,
                                            KeyNormalization = {}) = delete;

  /// Views what `blocks()` returned, for hosts with their own metadata. `options` must hold that
  /// filter's `k`, `seed` and `layout`. Throws if `k` is unset or `blocks` is not whole blocks.
  [[nodiscard]] static CountingFilterView over_blocks(Bytes blocks, const Options& options) {
    return CountingFilterView(
        detail::view_blocks(detail::get_family<Kind::counting>(), blocks, options));
  }
  static CountingFilterView over_blocks(detail::OwningTemporary auto&&, const Options&) = delete;

  /// Returns false only if `key`, which may be a `PreparedKey`, was never added.
  using Base::check;

  /// Starts to load the block of `key`, which may be a `PreparedKey`, into the cache.
  using Base::prefetch;

  /// Sets bit i of `bitmap` if key i of `keys` may be present, and returns the number of hits.
  using Base::check_batch;

  /// Writes 1 to `results[i]` if key i of `keys` may be present, else 0, and returns the hit count.
  using Base::check_batch_bools;

  /// Writes the indices of the rows of `keys` that may be present to `rows`, and returns how many.
  using Base::select;

  /// Estimates the number of distinct keys, from all the blocks.
  using Base::estimate_count;

  /// Returns the probability that an absent key checks present, from all the blocks.
  using Base::estimate_fpr;

  /// Returns the key count and FPR that the filter was sized for, if they are known.
  using Base::get_sizing_target;

  /// Returns whether the FPR is above twice that of the sizing target, from a sample of the blocks.
  using Base::is_over_capacity;

  /// Returns the blocks, without a header.
  using Base::blocks;

  /// Returns the size of the blocks.
  using Base::size_bytes;

  /// Returns the number of probes per key.
  using Base::k;

  /// Returns the length of the stored form, in constant time.
  using Base::serialized_size;

  /// Writes the stored form to a new vector, a buffer or a stream.
  using Base::serialize;

  /// Passes the stored form to `write` in pieces, without a copy.
  using Base::serialize_to;

  /// Returns whether this is one full block, which passes every key.
  using Base::passes_all;

  /// Returns `Options::seed`.
  using Base::seed;

  /// Returns `Options::key_kind`.
  using Base::key_kind;

  /// Returns `Options::key_normalization`.
  using Base::get_key_normalization;

  /// Returns `Options::layout`.
  using Base::get_layout;

  /// Returns what `CountingFilter::stuck_counters` does, from all the blocks.
  [[nodiscard]] std::uint64_t stuck_counters() const noexcept {
    return detail::count_stuck_counters(data_);
  }

  /// Compares the viewed filters.
  friend bool operator==(const CountingFilterView& left, const CountingFilterView& right) noexcept {
    return detail::is_equal(left.data_, right.data_);
  }

 private:
  friend struct detail::Access;
  explicit CountingFilterView(const detail::FilterData& data) noexcept : Base(data) {}
};

/// A filter that supports removal: the default layout, with a 4-bit counter for each four bits.
///
/// Counts are exact. A key that was added n times stays until it is removed n times, and after any
/// matched adds and removes the filter equals one built from the remaining keys. Counts above 15
/// are kept in an overflow table, which adds allocate from `Options::memory`. If that allocation
/// fails, or a count passes 2^32, the counter sticks at 15, so it never causes a false negative.
///
/// Remove only keys that you added. Removing a false positive takes counts from other keys, which
/// may then check absent, and no counting filter can detect that.
///
/// It is a value, and one that was moved from passes every key. Any number of threads may make
/// const calls at once, and a non-const call needs exclusive access.
class CountingFilter : private detail::FilterWriterBase<detail::FilterStorage> {
  using Base = detail::FilterWriterBase<detail::FilterStorage>;
  using Factory = detail::FilterFactory<Kind::counting>;

 public:
  /// The class that probes this filter's bytes in place.
  using View = CountingFilterView;

  /// Makes an empty filter whose FPR is at most `fpr` once it holds `key_count` distinct keys. That
  /// is the mean over all such key sets: one filter's FPR varies around it, noticeably below about
  /// 100,000 keys. Throws unless `fpr` is in (0, 1) and reachable within `kMaxBytes`, and for
  /// invalid `options`. A `key_count` of 0 gives the smallest filter.
  [[nodiscard]] static CountingFilter for_fpr(std::uint64_t key_count, double fpr,
                                              const Options& options = {}) {
    return CountingFilter(Factory::make_for_fpr(key_count, fpr, options));
  }

  /// Makes an empty filter of about `key_count * bits_per_key` bits, with the `k` that gives the
  /// lowest FPR. Throws unless `bits_per_key` is finite and positive, and past `kMaxBytes`.
  [[nodiscard]] static CountingFilter for_bits_per_key(std::uint64_t key_count, double bits_per_key,
                                                       const Options& options = {}) {
    return CountingFilter(Factory::make_for_bits(key_count, bits_per_key, options));
  }

  /// Makes an empty filter of `size_bytes`, rounded up to whole blocks, with no sizing target. `k`
  /// defaults to 8 in the default layout. Throws past `kMaxBytes`.
  [[nodiscard]] static CountingFilter with_bytes(std::uint64_t size_bytes,
                                                 const Options& options = {}) {
    return CountingFilter(Factory::make_with_bytes(size_bytes, options));
  }

  /// Returns the shape that `for_fpr` would choose. It allocates nothing.
  [[nodiscard]] static Shape shape_for_fpr(std::uint64_t key_count, double fpr,
                                           const Options& options = {}) {
    return detail::choose_shape_for_fpr(Kind::counting, key_count, fpr, options);
  }

  /// Returns the shape that `for_bits_per_key` would choose. It allocates nothing.
  [[nodiscard]] static Shape shape_for_bits_per_key(std::uint64_t key_count, double bits_per_key,
                                                    const Options& options = {}) {
    return detail::choose_shape_for_bits(Kind::counting, key_count, bits_per_key, options);
  }

  /// Returns the FPR of `shape` with `key_count` distinct keys, as a mean over all such key sets.
  /// Throws if no filter has that shape.
  [[nodiscard]] static double model_fpr(Shape shape, std::uint64_t key_count) {
    return detail::compute_model_fpr(Kind::counting, shape, key_count);
  }

  /// Copies the stored filter in `bytes` into `memory` (see `Options::memory`). `applied`
  /// and the errors are those of `View::open`. It throws before anything is allocated.
  [[nodiscard]] static CountingFilter deserialize(Bytes bytes,
                                                  std::pmr::memory_resource* memory = nullptr,
                                                  KeyNormalization applied = {}) {
    return CountingFilter(View::open(bytes, applied), memory);
  }

  /// Copies the filter that `view` shows into `memory` (see `Options::memory`).
  explicit CountingFilter(const View& view, std::pmr::memory_resource* memory = nullptr)
      : Base(detail::FilterStorage(detail::Access::get_data(view), memory)) {}

  /// Adds `key` once more.
  using Base::add;

  /// Adds each row of `keys` that is not null, repeats included.
  using Base::add_batch;

  /// Removes `key` once. Returns false, and changes nothing, if it checks absent.
  template <Key K>
  bool remove(const K& key) noexcept {
    return detail::remove_hash(data_, hash(key));
  }
  bool remove(detail::MutableCharArray auto&&) = delete;

  /// Calls `remove` on each row of `keys` that is not null, and returns how many were removed.
  std::size_t remove_batch(const Column& keys) { return detail::remove_column(data_, keys.data()); }

  /// Removes every key, frees the overflow table, and keeps the size.
  using Base::clear;

  /// Adds the counts of `other`. Throws `incompatible` for another size, seed, `k` or key
  /// normalization. The sizing target has the larger key count and the larger FPR of the two.
  void merge(const View& other) { detail::merge_counters(data_, detail::Access::get_data(other)); }

  /// Returns how many of the `2 * size_bytes()` counters are stuck at 15, from all the blocks.
  /// Counters at 15 are stuck in a filter from `over_blocks` or from stored format version 1.
  [[nodiscard]] std::uint64_t stuck_counters() const noexcept {
    return detail::count_stuck_counters(data_);
  }

  /// Returns the memory of the overflow table, which is not part of `size_bytes()`. It is at most
  /// 650 bytes for each block that has had a counter at 15, plus 200 bytes.
  [[nodiscard]] std::size_t get_overflow_bytes() const noexcept {
    return detail::get_overflow_bytes(data_);
  }

  /// Returns false only if `key` was never added.
  using Base::check;

  /// Starts to load the block of `key`, which may be a `PreparedKey`, into the cache.
  using Base::prefetch;

  /// Sets bit i of `bitmap` if key i of `keys` may be present, and returns the number of hits.
  using Base::check_batch;

  /// Writes 1 to `results[i]` if key i of `keys` may be present, else 0, and returns the hit count.
  using Base::check_batch_bools;

  /// Writes the indices of the rows of `keys` that may be present to `rows`, and returns how many.
  using Base::select;

  /// Estimates the number of distinct keys, from all the blocks.
  using Base::estimate_count;

  /// Returns the probability that an absent key checks present, from all the blocks.
  using Base::estimate_fpr;

  /// Returns the key count and FPR that the filter was sized for, if they are known.
  using Base::get_sizing_target;

  /// Returns whether the FPR is above twice that of the sizing target, from a sample of the blocks.
  using Base::is_over_capacity;

  /// Returns the blocks, without a header.
  using Base::blocks;

  /// Returns the size of the blocks.
  using Base::size_bytes;

  /// Returns the number of probes per key.
  using Base::k;

  /// Returns the length of the stored form, in constant time.
  using Base::serialized_size;

  /// Writes the stored form to a new vector, a buffer or a stream.
  using Base::serialize;

  /// Passes the stored form to `write` in pieces, without a copy.
  using Base::serialize_to;

  /// Returns whether this is one full block, which passes every key.
  using Base::passes_all;

  /// Returns `Options::seed`.
  using Base::seed;

  /// Returns `Options::key_kind`.
  using Base::key_kind;

  /// Returns `Options::key_normalization`.
  using Base::get_key_normalization;

  /// Returns `Options::layout`.
  using Base::get_layout;

  /// Compares the counts and all settings but the sizing target and the memory resource.
  friend bool operator==(const CountingFilter& left, const CountingFilter& right) noexcept {
    return detail::is_equal(left.data_, right.data_);
  }

 private:
  friend struct detail::Access;
  explicit CountingFilter(detail::FilterStorage storage) noexcept : Base(std::move(storage)) {}
};

inline CountingFilterView::CountingFilterView(const CountingFilter& filter) noexcept
    : Base(detail::Access::get_data(filter)) {}

}  // namespace bloomline
